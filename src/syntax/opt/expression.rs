//! Names, literals and operators.

use super::ast::{Expr, ExprKind, Name};
use super::elaborator::{Elaborator, Part};
use super::value_syntax::is_constant;
use crate::ir::builder::DraftOp;
use crate::ir::{Flags, InputKind, IntPredicate, LaneOp, Op, Question, Size, Slot, Span, Type, Value, limits};
use crate::syntax::diagnostic::{At, Diagnostic, Parsed};

impl<'a> Elaborator<'a, '_> {
    pub fn value(&mut self, expr: &Expr<'a>) -> Parsed<Value> {
        let span = expr.span;
        if self.node_count > limits::EXPANSION && !self.expanding.is_empty() {
            self.is_past_limit = true;
            return Err(Diagnostic::error(
                span,
                format!("the definitions expand to more than {} operations", limits::EXPANSION),
            ));
        }
        let value = stacker::maybe_grow(128 << 10, 2 << 20, || match &expr.kind {
            ExprKind::Register(name) => self.register(name, span),
            ExprKind::Name(name) => self.name(name, span),
            ExprKind::Integer { value, is_hex } => {
                let literal =
                    self.leaf(DraftOp::Integer { value: value.clone(), must_fit: self.expanding.is_empty() }, span);
                let slot = self.slot(literal);
                if *is_hex { self.inference.split(slot).map(drop) } else { self.inference.width(slot).map(drop) }
                    .at(span)?;
                Ok(literal)
            }
            ExprKind::Float(text) => {
                let literal = self.leaf(DraftOp::Float(text.clone()), span);
                self.inference.float(self.slot(literal)).at(span).map(|()| literal)
            }
            ExprKind::Typed(ty, inner) => {
                let (slot, value) = (self.type_slot(ty)?, self.value(inner)?);
                self.let_wrap(value);
                self.constrain(value, slot, span)
            }
            ExprKind::Aggregate(open, members) => self.aggregate(open, members, span),
            ExprKind::Operator(symbol, operands) => self.operator(symbol, operands, span),
            ExprKind::Chain(symbols, operands) => self.chain(symbols, operands, span),
            ExprKind::Function(name, args) => self.function(name, args, span),
            ExprKind::Instruction(instruction) => self.instruction(instruction, span),
            ExprKind::Lanes { index, lane } => self.lanes(index, lane, span),
        })?;
        self.inference.check_extent(self.slot(value)).at(span).map(|()| value)
    }

    pub fn values(&mut self, exprs: &[Expr<'a>]) -> Parsed<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    /// A bare literal whose type is spelled out wraps, rather than having to fit.
    pub fn let_wrap(&mut self, value: Value) {
        let node = &mut self.scope.draft.nodes[value.0];
        if let DraftOp::Integer { must_fit, .. } = &mut node.op {
            *must_fit &= self.erase;
        }
    }

    fn register(&mut self, name: &'a str, span: Span) -> Parsed<Value> {
        let part = self.scope.part;
        let same = self.same_pointers.iter().filter(|_| part != Part::Nested);
        let name = same.fold(name, |name, [first, second]| if name == *second { first } else { name });
        let value = match (self.scope.values.get(name), self.source.values.get(name)) {
            (Some(&value), _) => value,
            (None, Some(&value)) if part == Part::Target => {
                self.uses.entry((value, false)).or_default();
                return self.check_copied_loads(value, span).map(|()| self.copy_from_source(value));
            }
            _ if part == Part::Source => return Ok(self.input(name, InputKind::Value, span)),
            _ if self.expanding.is_empty() && self.unread_names.contains(name) => {
                return Ok(self.leaf(DraftOp::Core(Op::Poison), span));
            }
            _ => return Err(self.unbound(name, span)),
        };
        if matches!(part, Part::Source | Part::Target) {
            *self.uses.entry((value, part == Part::Target)).or_default() += 1;
        }
        Ok(value)
    }

    fn unbound(&self, name: &str, span: Span) -> Diagnostic {
        let known = self.scope.values.keys().chain(self.source.values.keys()).copied();
        let fault = Diagnostic::error(span, format!("`{name}` is not defined"));
        if self.expanding.is_empty() {
            fault.hint("only the source may introduce an input or a constant")
        } else {
            fault
        }
        .suggest(name, known)
    }

    fn input(&mut self, name: &'a str, kind: InputKind, span: Span) -> Value {
        let input = self.declare_input(name.to_owned(), kind, span);
        self.scope.values.insert(name, input);
        self.uses.insert((input, false), 1);
        input
    }

    /// To the proof it is any constant. The engine gives it the value of `expr`.
    pub fn computed_constant(&mut self, name: Name<'a>, expr: &Expr<'a>) -> Parsed<()> {
        if self.scope.values.contains_key(name.text) {
            return Err(Diagnostic::error(name.span, format!("`{}` is defined twice", name.text)));
        }
        let kind = if is_constant(name.text) { InputKind::Constant } else { InputKind::Defined };
        let (value, constant) = (self.value(expr)?, self.input(name.text, kind, name.span));
        if kind == InputKind::Constant {
            self.inference.scalar(self.slot(value)).at(expr.span)?;
        }
        self.questions.push((constant, Question::Value(value)));
        self.constrain(constant, self.slot(value), expr.span).map(drop)
    }

    pub fn declare_input(&mut self, name: String, kind: InputKind, span: Span) -> Value {
        let input = self.leaf(DraftOp::Core(Op::Input(self.inputs.len())), span);
        self.inputs.push((name, self.slot(input), kind));
        self.computed.push(self.slot(input));
        input
    }

    /// The target's own copy of a source node, and of all that the node reads.
    pub fn copy_from_source(&mut self, value: Value) -> Value {
        if let Some(&copy) = self.copies.get(&value) {
            return copy;
        }
        let mut node = self.source.draft.nodes[value.0].clone();
        stacker::maybe_grow(64 << 10, 1 << 20, || {
            node.args.iter_mut().for_each(|arg| *arg = self.copy_from_source(*arg))
        });
        self.scope.draft.nodes.push(node);
        *self.copies.entry(value).or_insert(Value(self.scope.draft.nodes.len() - 1))
    }

    fn name(&mut self, name: &'a str, span: Span) -> Parsed<Value> {
        let op = match name {
            "undef" => return Ok(self.leaf(DraftOp::Core(Op::Undef), span)),
            "poison" => return Ok(self.leaf(DraftOp::Core(Op::Poison), span)),
            "null" if self.scope.part != Part::Nested => return Ok(self.null(span)),
            "zeroinitializer" => return Ok(self.integer(0, span)),
            "true" | "false" => return self.boolean(name == "true", span),
            "be" => Op::BigEndian,
            _ if is_constant(name) => {
                let constant = self.constant(name, span)?;
                return self.core(Op::Splat, vec![constant], Flags::empty(), span);
            }
            _ => match (self.scope.values.get(name).copied(), self.names.sizes.get(name).cloned()) {
                (Some(index), _) => return Ok(index),
                (_, Some(size)) => Op::Size(size),
                _ if let Some(width) = self.declare_bare_width(name, span) => Op::Size(width),
                _ if self.unread_names.contains(name) && name.starts_with(char::is_uppercase) => Op::Poison,
                _ => {
                    let fault = Diagnostic::error(span, format!("`{name}` is not a value"));
                    return Err(fault
                        .hint("registers start with `%`, symbolic constants with `C`, and a type such as `iM` names a width")
                        .suggest(name, ["undef", "poison", "true", "false"]));
                }
            },
        };
        self.number(op, span)
    }

    pub fn number(&mut self, op: Op, span: Span) -> Parsed<Value> {
        let number = self.leaf(DraftOp::Core(op), span);
        self.inference.width(self.slot(number)).at(span).map(|_| number)
    }

    pub fn boolean(&mut self, truth: bool, span: Span) -> Parsed<Value> {
        let literal = self.integer(truth.into(), span);
        self.inference.boolean(self.slot(literal)).at(span).map(|()| literal)
    }

    /// The scalar that a symbolic constant has in every lane.
    fn constant(&mut self, name: &'a str, span: Span) -> Parsed<Value> {
        if self.scope.part == Part::Source && !self.scope.values.contains_key(name) {
            return Ok(self.input(name, InputKind::Constant, span));
        }
        self.register(name, span)
    }

    /// The width of an expression's type. A register is not read for it.
    pub fn width_of(&mut self, expr: &Expr<'a>) -> Parsed<Size> {
        let known = match expr.kind {
            ExprKind::Register(name) | ExprKind::Name(name) => {
                let outer = (self.scope.part == Part::Target).then_some(&self.source);
                [Some(&self.scope), outer]
                    .into_iter()
                    .flatten()
                    .find_map(|scope| Some(scope.draft.nodes[scope.values.get(name)?.0].slot))
            }
            _ => None,
        };
        let slot = match known {
            Some(slot) => slot,
            None => self.value(expr).map(|value| self.slot(value))?,
        };
        self.inference.width(slot).at(expr.span)
    }

    fn aggregate(&mut self, open: &str, members: &[Expr<'a>], span: Span) -> Parsed<Value> {
        let values = self.values(members)?;
        let slots: Vec<Slot> = values.iter().map(|&value| self.slot(value)).collect();
        self.computed.extend(&slots);
        let slot = match (open, slots.first()) {
            ("{", _) => self.inference.structure(slots),
            (_, None) => return Err(Diagnostic::error(span, "this constant has no elements")),
            (_, Some(&first)) => {
                slots
                    .iter()
                    .zip(members)
                    .try_for_each(|(&slot, member)| self.inference.unify(first, slot).at(member.span))?;
                if open == "[" {
                    self.inference.array(slots.len() as u32, first)
                } else {
                    self.inference.scalar(first).at(span)?;
                    let (shape, (_, element)) = (
                        self.inference.vector_shape(Size::of(slots.len() as u32)),
                        self.inference.split(first).at(span)?,
                    );
                    self.inference.leaf(shape, element)
                }
            }
        };
        Ok(self.push(DraftOp::Core(Op::Aggregate), values, slot, span))
    }

    pub fn lane_op(&mut self, op: LaneOp, args: Vec<Value>, span: Span) -> Parsed<Value> {
        use LaneOp::*;
        let is_partial = matches!(op, UDiv | SDiv | URem | SRem | Shl | LShr | AShr);
        self.core(Op::Lane(op), args, if is_partial { Flags::TOTAL } else { Flags::empty() }, span)
    }

    fn operator(&mut self, symbol: &str, operands: &[Expr<'a>], span: Span) -> Parsed<Value> {
        use LaneOp::*;
        let mut args = self.values(operands)?;
        // No width is below 1, so this needs no room for a sign.
        if let ("-", [size, Expr { kind: ExprKind::Integer { value, .. }, .. }]) = (symbol, operands)
            && *value == 1.into()
            && matches!(size.kind, ExprKind::Name(name) if self.is_size(name))
        {
            self.scope.draft.nodes[args[1].0].op = DraftOp::Integer { value: value.clone(), must_fit: false };
        }
        if matches!(symbol, "!" | "&&" | "||") {
            args.iter().zip(operands).try_for_each(|(&arg, operand)| self.expect_condition(arg, operand.span))?;
        }
        let op = match (symbol, args.len()) {
            ("[", _) if self.is_lane_number(&operands[1]) => {
                let index = self.inference.exactly(&Type::int(64));
                self.constrain(args[1], index, span)?;
                return self.core(Op::ExtractElement, args, Flags::empty(), span);
            }
            ("[", _) => return self.core(Op::ExtractElement, args, Flags::empty(), span),
            ("-", 1) => {
                args.insert(0, self.integer(0, span));
                Sub
            }
            ("~" | "!", _) => {
                args.push(self.integer(-1, span));
                Xor
            }
            ("?", _) => Select,
            ("|" | "||", _) => Or,
            ("&" | "&&", _) => And,
            ("^", _) => Xor,
            ("<<", _) => Shl,
            (">>", _) => AShr,
            ("u>>", _) => LShr,
            ("+", _) => Add,
            ("-", _) => Sub,
            ("*", _) => Mul,
            ("/", _) => SDiv,
            ("%", _) => SRem,
            ("/u", _) => UDiv,
            _ => URem,
        };
        self.lane_op(op, args, span)
    }

    /// A number or a size that is known to fit the `i64` of a lane's index.
    fn is_lane_number(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Integer { value, .. } => u32::try_from(value).is_ok(),
            ExprKind::Name(name) => self.is_size(name),
            _ => false,
        }
    }

    fn is_size(&self, name: &str) -> bool {
        self.names.sizes.contains_key(name) && !self.scope.values.contains_key(name)
    }

    /// Inference would make a number `i1`, and so quietly narrow the rule.
    pub fn expect_condition(&mut self, value: Value, span: Span) -> Parsed<()> {
        match self.inference.width(self.slot(value)) {
            Ok(width) if width == Size::of(1) => Ok(()),
            _ => {
                Err(Diagnostic::error(span, "expected a condition, found a number").hint("compare it, as in `… != 0`"))
            }
        }
    }

    fn chain(&mut self, symbols: &[&str], operands: &[Expr<'a>], span: Span) -> Parsed<Value> {
        use IntPredicate::*;
        let (values, mut all) = (self.values(operands)?, None);
        for (symbol, pair) in symbols.iter().zip(values.windows(2)) {
            let predicates = [
                ("==", Eq),
                ("!=", Ne),
                ("<", Slt),
                ("<=", Sle),
                (">", Sgt),
                (">=", Sge),
                ("u<", Ult),
                ("u<=", Ule),
                ("u>", Ugt),
            ];
            let predicate =
                predicates.iter().find(|(known, _)| known == symbol).map_or(Uge, |(_, predicate)| *predicate);
            let comparison = self.lane_op(LaneOp::ICmp(predicate), pair.to_vec(), span)?;
            all = Some(match all {
                Some(earlier) => self.lane_op(LaneOp::And, vec![earlier, comparison], span)?,
                None => comparison,
            });
        }
        Ok(all.expect("a chain has a comparison"))
    }

    /// The registers and constants that a lane mentions become the operands of one node.
    fn lanes(&mut self, index: &'a str, lane: &Expr<'a>, span: Span) -> Parsed<Value> {
        let (mut args, mut inputs): (Vec<Value>, Vec<(&str, Slot)>) = (Vec::new(), Vec::new());
        let mut pending = vec![lane];
        while let Some(expr) = pending.pop() {
            pending.extend(expr.children().iter().rev());
            let (ExprKind::Register(name) | ExprKind::Name(name)) = expr.kind else { continue };
            let value = match name {
                _ if name == index || inputs.iter().any(|(known, _)| *known == name) => continue,
                _ if is_constant(name) => self.constant(name, expr.span)?,
                _ if name.starts_with('%') || self.scope.values.contains_key(name) => self.register(name, expr.span)?,
                _ => continue,
            };
            args.push(value);
            inputs.push((name, self.slot(value)));
        }
        inputs.push((index, self.inference.exactly(&Type::int(64))));
        let draft = self.nest(&inputs, span, |elaborator| Ok(vec![elaborator.value(lane)?]))?;
        let vector = self.inference.open();
        let scalar = self.inference.lane_of(vector).at(span)?;
        self.inference.unify(scalar, draft.nodes[draft.results[0].0].slot).at(lane.span)?;
        self.computed.push(vector);
        Ok(self.push(DraftOp::Lanes(draft), args, vector, span))
    }
}
