//! Written types, sizes and `For:` conditions.

use num_traits::ToPrimitive;

use super::ast::{Expr, ExprKind, TypeExpr, TypeKind};
use super::elaborator::{Elaborator, Part};
use super::value_syntax::is_constant;
use crate::ir::{Condition, Relation, Scalar, Size, SizeKind, Slot, Span, Type, limits};
use crate::syntax::diagnostic::{At, Diagnostic, Parsed};

impl<'a> Elaborator<'a, '_> {
    /// A rule's `i8` or `float` is a scalar. Its `iN`, and any such type in a definition, may be a vector too.
    pub fn type_slot(&mut self, ty: &TypeExpr<'a>) -> Parsed<Slot> {
        let (shape, element) = match &ty.kind {
            TypeKind::Void => return Ok(self.inference.exactly(&Type::Void)),
            TypeKind::Named(name) => return Ok(*self.names.types.entry(name).or_insert_with(|| self.inference.open())),
            TypeKind::Pointer(_) if self.scope.part == Part::Nested => {
                return Err(Diagnostic::unsupported(ty.span, "a pointer in a definition or a lane"));
            }
            TypeKind::Pointer(None) => return Ok(self.inference.any_pointer()),
            TypeKind::Pointer(Some(pointee)) => {
                let pointee = self.member_slot(pointee)?;
                return Ok(self.inference.pointer_to(pointee));
            }
            TypeKind::Array(length, element) => {
                let element = self.member_slot(element)?;
                return Ok(self.inference.array(*length, element));
            }
            TypeKind::Struct(fields) => {
                let fields = fields.iter().map(|field| self.member_slot(field)).collect::<Parsed<_>>()?;
                return Ok(self.inference.structure(fields));
            }
            TypeKind::Vector(lanes, element) => {
                let (lanes, inner) = (self.bounded_size(lanes, SizeKind::Lanes)?, self.type_slot(element)?);
                if matches!(element.kind, TypeKind::Vector(..)) {
                    return Err(Diagnostic::error(element.span, "a vector's element must be a scalar"));
                }
                (self.inference.vector_shape(lanes), self.inference.split(inner).at(element.span)?.1)
            }
            TypeKind::Float(format) => (self.written_shape(), self.inference.element(&Scalar::Float(*format))),
            TypeKind::Int(width) => {
                let width = self.bounded_size(width, SizeKind::Width)?;
                let shape = if width.as_constant().is_some() { self.written_shape() } else { self.inference.open() };
                let width = self.annotate(width);
                (shape, self.inference.element(&Scalar::Int(width)))
            }
        };
        Ok(self.inference.leaf(shape, element))
    }

    fn member_slot(&mut self, ty: &TypeExpr<'a>) -> Parsed<Slot> {
        if matches!(ty.kind, TypeKind::Void) {
            Err(Diagnostic::error(ty.span, "an aggregate cannot hold `void`"))
        } else {
            self.type_slot(ty)
        }
    }

    fn written_shape(&mut self) -> Slot {
        if self.expanding.is_empty() { self.inference.scalar_shape() } else { self.inference.open() }
    }

    /// Notes a width that the rule spells out and, when erasing, replaces it by a variable.
    fn annotate(&mut self, width: Size) -> Size {
        let Some(bits) = width.as_constant().filter(|bits| *bits > 1 && self.expanding.is_empty()) else {
            return width;
        };
        let name = format!("W{bits}");
        if !self.annotated.iter().any(|(known, _)| *known == name) {
            self.annotated.push((name.clone(), bits as u32));
        }
        if !self.erase {
            return width;
        }
        self.erased.entry(bits).or_insert_with(|| self.inference.size_var(Some(&name), SizeKind::Width)).clone()
    }

    fn bounded_size(&mut self, expr: &Expr<'a>, kind: SizeKind) -> Parsed<Size> {
        let size = self.size(expr, Some(kind))?;
        let (what, most) =
            if kind == SizeKind::Width { ("a width", limits::WIDTH) } else { ("a lane count", limits::LANES) };
        match size.as_constant() {
            Some(value) => crate::syntax::cursor::bounded(&value.into(), expr.span, what, 1, most).map(|_| size),
            None => Ok(size),
        }
    }

    /// With a `kind`, a name that is new declares a variable of that kind.
    fn size(&mut self, expr: &Expr<'a>, kind: Option<SizeKind>) -> Parsed<Size> {
        let fault = |message: &str| Diagnostic::error(expr.span, message);
        let size = match &expr.kind {
            ExprKind::Integer { value, .. } => Size::of(value.to_i64().unwrap_or(i64::MAX)),
            ExprKind::Name(name) if is_constant(name) => {
                return Err(fault("a symbolic constant cannot be part of a size")
                    .hint("names that start with `C` are constants"));
            }
            ExprKind::Name(name) => match (self.names.sizes.get(name).cloned(), kind) {
                (Some(size), _) => size,
                (None, Some(kind)) if name.starts_with(char::is_uppercase) => {
                    let size = self.inference.size_var(self.expanding.is_empty().then_some(*name), kind);
                    self.names.sizes.insert(name, size.clone());
                    size
                }
                _ if let Some(width) = self.declare_bare_width(name, expr.span) => width,
                _ => {
                    return Err(fault(&format!("`{name}` is not a width or lane count of this rule"))
                        .hint("a size is declared by using it in a type, as in `iN` or `<L x i8>`"));
                }
            },
            ExprKind::Function("width", args) if args.len() == 1 => self.width_of(&args[0])?,
            ExprKind::Operator(symbol @ ("+" | "-" | "*" | "/"), operands) if operands.len() == 2 => {
                let (left, right) = (self.size(&operands[0], kind)?, self.size(&operands[1], kind)?);
                match (*symbol, right.as_constant()) {
                    ("+", _) => &left + &right,
                    ("-", _) => &left - &right,
                    ("*", _) => &left * &right,
                    (_, Some(0)) => return Err(fault("this size divides by zero")),
                    (_, divisor) => match divisor.and_then(|divisor| left.divide_exactly(divisor)) {
                        Some(quotient) => quotient,
                        None => {
                            let quotient = self.inference.size_var(None, kind.unwrap_or(SizeKind::Width));
                            let is_exact = self.inference.equate(&(&quotient * &right), &left);
                            is_exact.then_some(quotient).ok_or_else(|| fault("this division of sizes is not exact"))?
                        }
                    },
                }
            }
            _ => return Err(fault("expected a size: numbers and names joined by `+`, `-`, `*` and `/`")),
        };
        size.is_modest().then_some(size).ok_or_else(|| fault("this size is too large"))
    }

    /// A rule may call its one width `N` without writing `iN`, as verdicts do.
    pub fn declare_bare_width(&mut self, name: &'a str, span: Span) -> Option<Size> {
        (name == "N" && self.expanding.is_empty()).then(|| {
            let width = self.inference.size_var(Some(name), SizeKind::Width);
            self.bare_width = Some(span);
            self.names.sizes.insert(name, width.clone());
            width
        })
    }

    /// Once all the rule's types are tied to each other.
    pub fn settle_bare_width(&mut self) -> Parsed<()> {
        let Some(span) = self.bare_width else { return Ok(()) };
        let widths = Vec::from_iter(self.computed.iter().filter_map(|&slot| self.inference.width(slot).ok()));
        let mut widths =
            Vec::from_iter(widths.iter().map(|it| self.inference.resolve(it)).filter(|it| *it != Size::of(1)));
        widths.dedup();
        match &widths[..] {
            [only] if self.inference.equate(&self.names.sizes["N"].clone(), only) => Ok(()),
            _ => Err(Diagnostic::error(span, "this rule does not have just one width, so it must say which is `N`")
                .hint("write `iN` before an operand of that width, as in `zext iN %x`")),
        }
    }

    /// Adds a `For:` condition to the domain. False if it can be seen never to hold.
    pub fn condition(&mut self, expr: &Expr<'a>) -> Parsed<bool> {
        let malformed = |span: Span| {
            Diagnostic::error(span, "expected a condition on sizes")
                .hint("for example `N >= 2`, `M > N`, `N % 8 == 0`, `isPowerOf2(N)` or `op in {add, sub}`")
        };
        let (symbols, operands) = match &expr.kind {
            ExprKind::Function("isPowerOf2", args) if args.len() == 1 => {
                let size = self.size(&args[0], None)?;
                return Ok(self.inference.require(Condition { size, relation: Relation::PowerOfTwo }));
            }
            ExprKind::Operator("&&", both) => return Ok(self.condition(&both[0])? & self.condition(&both[1])?),
            ExprKind::Chain(symbols, operands) => (symbols, operands),
            _ => return Err(malformed(expr.span)),
        };
        let mut is_possible = true;
        for (symbol, pair) in symbols.iter().zip(operands.windows(2)) {
            let right = self.size(&pair[1], None)?;
            let condition = if let ExprKind::Operator("%", parts) = &pair[0].kind {
                let divisor =
                    self.size(&parts[1], None)?.as_constant().filter(|divisor| *divisor > 0 && *symbol == "==");
                let divisor =
                    divisor.filter(|divisor| right.as_constant().is_some_and(|rest| (0..*divisor).contains(&rest)));
                Condition {
                    size: &self.size(&parts[0], None)? - &right,
                    relation: Relation::MultipleOf(divisor.ok_or_else(|| malformed(expr.span))?),
                }
            } else {
                let left = self.size(&pair[0], None)?;
                match symbol.trim_start_matches('u') {
                    "==" if self.inference.equate(&left, &right) => continue,
                    "==" => Condition::above(&left, &left),
                    "!=" => Condition { size: &left - &right, relation: Relation::NonZero },
                    "<" => Condition::above(&right, &left),
                    "<=" => Condition::at_least(&right, &left),
                    ">" => Condition::above(&left, &right),
                    _ => Condition::at_least(&left, &right),
                }
            };
            is_possible &= self.inference.require(condition);
        }
        Ok(is_possible)
    }

    /// Declares the sizes of the types written in `expr`, so that any line may use them.
    pub fn declare_sizes(&mut self, expr: &Expr<'a>) -> Parsed<()> {
        match &expr.kind {
            ExprKind::Typed(ty, _) => self.declare_sizes_of(ty)?,
            ExprKind::Instruction(instruction) => {
                instruction.result.iter().try_for_each(|ty| self.declare_sizes_of(ty))?
            }
            _ => {}
        }
        expr.children().iter().try_for_each(|child| self.declare_sizes(child))
    }

    fn declare_sizes_of(&mut self, ty: &TypeExpr<'a>) -> Parsed<()> {
        let (size, kind, members) = match &ty.kind {
            TypeKind::Int(width) => (Some(width), SizeKind::Width, [].as_slice()),
            TypeKind::Vector(lanes, element) => (Some(lanes), SizeKind::Lanes, std::slice::from_ref(&**element)),
            TypeKind::Array(_, element) => (None, SizeKind::Width, std::slice::from_ref(&**element)),
            TypeKind::Struct(fields) => (None, SizeKind::Width, fields.as_slice()),
            _ => return Ok(()),
        };
        let mut pending: Vec<&Expr> = size.into_iter().collect();
        while let Some(expr) = pending.pop() {
            match expr.kind {
                ExprKind::Name(_) => drop(self.size(expr, Some(kind))?),
                ExprKind::Operator(..) => pending.extend(expr.children().iter().rev()),
                _ => {}
            }
        }
        members.iter().try_for_each(|member| self.declare_sizes_of(member))
    }
}
