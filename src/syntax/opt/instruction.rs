//! Statements, instructions and functions: everything that is spelled with an operation's name.

use num_traits::{Signed, ToPrimitive};

use super::ast::{Expr, ExprKind, Instruction, Name, TypeExpr, TypeKind};
use super::elaborator::{Elaborator, Part};
use super::precondition::ANALYSES;
use super::{memory, spellings};
use crate::ir::builder::DraftOp;
use crate::ir::memory::MemoryOp;
use crate::ir::{Callee, Flags, FloatPredicate, IntPredicate, LaneOp, Op, Span, Type, Value};
use crate::syntax::cursor::check_flags;
use crate::syntax::diagnostic::{At, Diagnostic, Parsed};

const STRUCTURAL: [(&str, Op); 6] = [
    ("freeze", Op::Freeze),
    ("bitcast", Op::Bitcast),
    ("splat", Op::Splat),
    ("extractelement", Op::ExtractElement),
    ("insertelement", Op::InsertElement),
    ("assume", Op::Assume),
];
const OTHER_NAMES: [&str; 13] = [
    "setcc",
    "select_cc",
    "notUndef",
    "icmp",
    "fcmp",
    "call",
    "shufflevector",
    "extractvalue",
    "insertvalue",
    "width",
    "hasOneUse",
    "isConstant",
    "notPoison",
];

/// The operations that a target may lack, as rules and target files name them.
pub fn core_names() -> Vec<String> {
    let reductions = LaneOp::rule_names().filter_map(LaneOp::reduction_in_rules).map(|op| Op::Reduce(op).name());
    let others = ["icmp", "fcmp", "shufflevector", "extractelement", "insertelement", "bitcast"];
    LaneOp::rule_names().chain(others).map(str::to_owned).chain(reductions).collect()
}

impl<'a> Elaborator<'a, '_> {
    /// Builds `registers = value`, and returns what each register now stands for.
    pub fn assign(&mut self, registers: &[Name<'a>], expr: &Expr<'a>, span: Span) -> Parsed<Vec<(Name<'a>, Value)>> {
        let first_new = self.scope.draft.nodes.len();
        let mut value = self.value(expr)?;
        if matches!(expr.untyped().kind, ExprKind::Register(_)) || value.0 < first_new {
            value = self.core(Op::Copy, vec![value], Flags::empty(), span)?;
        }
        self.scope.draft.nodes[value.0].span = span;
        self.computed.push(self.slot(value));
        if registers.len() > 1 && self.inference.field_count(self.slot(value)) != Some(registers.len()) {
            return Err(Diagnostic::error(span, format!("this does not have {} results", registers.len())));
        }
        if registers
            .first()
            .is_some_and(|_| matches!(self.scope.draft.nodes[value.0].op.memory(), Some(MemoryOp::Store(_))))
        {
            return Err(Diagnostic::error(span, "a `store` has no result"));
        }
        let mut defined = Vec::new();
        for (index, &register) in (0..).zip(registers).filter(|(_, register)| register.text != "_") {
            if self.same_pointers.iter().flatten().any(|name| *name == register.text) {
                let message = format!("`{}` takes two of the source's inputs", memory::SAME_POINTER);
                return Err(Diagnostic::error(register.span, message));
            } else if let Some(old) = self.scope.values.get(register.text) {
                let is_input = matches!(self.scope.draft.nodes[old.0].op, DraftOp::Core(Op::Input(_)));
                let complaint = if is_input { "is used before it is defined" } else { "is defined twice" };
                return Err(Diagnostic::error(register.span, format!("`{}` {complaint}", register.text)));
            }
            let result = if registers.len() > 1 {
                self.core(Op::ExtractValue(vec![index]), vec![value], Flags::empty(), span)?
            } else {
                value
            };
            self.scope.draft.nodes[result.0].name = Some(register.text.to_owned());
            self.scope.values.insert(register.text, result);
            defined.push((register, result));
        }
        Ok(defined)
    }

    pub fn instruction(&mut self, instruction: &Instruction<'a>, span: Span) -> Parsed<Value> {
        let Instruction { opcode, flags, operands, .. } = instruction;
        let name = self.own_name(opcode.text);
        let (is_defined, mut overloads) = (self.is_defined(name), Vec::new());
        let (op, operands) = match name {
            "call" => {
                let callee =
                    instruction.callee.filter(|it| it.starts_with("llvm.") && instruction.attributes.is_empty());
                let Some((op, types)) = callee.and_then(|name| spellings::mangled_intrinsic(name, span)) else {
                    return self.call(instruction, span);
                };
                overloads = types;
                (Some(op), operands.as_slice())
            }
            _ if is_defined && instruction.alignment.is_none() && instruction.attributes.is_empty() => {
                (None, operands.as_slice())
            }
            name if memory::OPCODES.contains(&name) => return self.memory_instruction(instruction, span),
            "setcc" | "select_cc" => return self.with_condition_code(instruction, span),
            "shufflevector" => {
                (Some(Op::Shuffle(shuffle_mask(operands.get(2..).unwrap_or(&[]), span)?)), &operands[..2])
            }
            "extractvalue" => (Some(Op::ExtractValue(field_path(&operands[1..], span)?)), &operands[..1]),
            "insertvalue" => {
                (Some(Op::InsertValue(field_path(operands.get(2..).unwrap_or(&[]), span)?)), &operands[..2])
            }
            "icmp" | "fcmp" => (
                Some(Op::Lane(comparison(opcode.text, instruction.predicate.expect("the parser takes one"))?)),
                operands.as_slice(),
            ),
            name => (Some(core_op(name).ok_or_else(|| self.unknown(name, opcode.span))?), operands.as_slice()),
        };
        check_flags(*flags, op.as_ref().map_or(Flags::empty(), Op::allowed_flags), opcode.text, span)?;

        let args = operands
            .iter()
            .enumerate()
            .map(|(position, operand)| self.operand(op.as_ref(), position, operand))
            .collect::<Parsed<Vec<_>>>()?;
        if let Some(Op::Lane(LaneOp::ICmp(predicate))) = op.as_ref().filter(|_| instruction.result.is_none())
            && let Some(compared) = self.compare_pointers(*predicate, &args, span)?
        {
            self.scope.draft.nodes[compared.0].flags = *flags;
            return Ok(compared);
        }
        let written = operands
            .iter()
            .filter_map(|operand| if let ExprKind::Typed(ty, _) = &operand.kind { Some(&**ty) } else { None });
        if written.chain(&instruction.result).any(|ty| matches!(ty.kind, TypeKind::Int(_) | TypeKind::Vector(..))) {
            let literals =
                args.iter().zip(operands).filter(|(_, operand)| matches!(operand.kind, ExprKind::Integer { .. }));
            literals.for_each(|(&arg, _)| self.let_wrap(arg));
        }
        let data_operands = args.len() - usize::from(matches!(op, Some(Op::ExtractElement | Op::InsertElement)));
        let value = match op {
            Some(op) => self.core_with_defaults(op, args.clone(), *flags, span)?,
            None => self.apply(name, args.clone(), span)?,
        };
        self.overload(value, &overloads, span)?;
        let slots: Vec<_> = args[..data_operands].iter().chain([&value]).map(|&each| self.slot(each)).collect();
        self.computed.extend(slots);
        match &instruction.result {
            Some(ty) => self.type_slot(ty).and_then(|slot| self.constrain(value, slot, span)),
            None => Ok(value),
        }
    }

    /// What the rule language calls `name`. A definition keeps its own.
    pub fn own_name(&self, name: &'a str) -> &'a str {
        if self.is_defined(name) { name } else { spellings::own_name(name) }
    }

    /// Whether `name` stands for the predicate that the rule language calls `own`, and for no definition.
    pub fn is_built_in(&self, name: &'a str, own: &str) -> bool {
        self.own_name(name) == own && !self.is_defined(name)
    }

    /// Gives an intrinsic's result and operands the types that its name ends in.
    fn overload(&mut self, call: Value, types: &[TypeExpr<'a>], span: Span) -> Parsed<()> {
        if types.is_empty() {
            return Ok(());
        }
        let node = self.scope.draft.nodes[call.0].clone();
        let overloaded = match node.op {
            DraftOp::Core(Op::Lane(LaneOp::SCmp | LaneOp::UCmp | LaneOp::FpToInt { .. })) => {
                vec![node.slot, self.slot(node.args[0])]
            }
            DraftOp::Core(Op::Lane(LaneOp::Frexp)) => {
                vec![self.slot(node.args[0]), self.inference.field(node.slot, 1).at(span)?]
            }
            DraftOp::Core(Op::Reduce(_)) => vec![self.slot(node.args[node.args.len() - 1])],
            _ => vec![self.slot(node.args[0])],
        };
        if types.len() != overloaded.len() {
            return Err(Diagnostic::error(span, format!("this intrinsic's name ends in {} type(s)", overloaded.len())));
        }
        types.iter().zip(overloaded).try_for_each(|(ty, slot)| {
            let named = self.type_slot(ty)?;
            self.inference.unify(named, slot).at(span)
        })
    }

    /// `setcc a, b, code`, and `select_cc a, b, then, otherwise, code`.
    fn with_condition_code(&mut self, instruction: &Instruction<'a>, span: Span) -> Parsed<Value> {
        let (name, selects) = (instruction.opcode.text, instruction.opcode.text == "select_cc");
        let (last, operands) = instruction.operands.split_last().expect("an instruction has an operand");
        let count = if selects { 4 } else { 2 };
        let (ExprKind::Name(code), true) = (&last.kind, operands.len() == count) else {
            return Err(Diagnostic::error(
                span,
                format!("`{name}` takes {count} operands and a code, such as `setult`"),
            ));
        };
        let mut args = self.values(operands)?;
        self.computed.extend(Vec::from_iter(args.iter().map(|&arg| self.slot(arg))));
        self.constrain(args[1], self.slot(args[0]), span)?;
        let is_of_floats = spellings::condition_code(code, false).is_none();
        let on_floats = is_of_floats || self.inference.width(self.slot(args[0])).is_err();
        let op = spellings::condition_code(code, on_floats).map(Op::Lane).ok_or_else(|| {
            Diagnostic::error(last.span, format!("`{code}` is not a condition code of these operands"))
                .hint("integers have `seteq`, `setlt`, `setult` and the like; floats `setoeq`, `setueq` and the like")
        })?;
        check_flags(instruction.flags, op.allowed_flags(), name, span)?;
        let mut value = self.core(op, args.drain(..2).collect(), instruction.flags, span)?;
        if selects {
            value = self.core(Op::Lane(LaneOp::Select), vec![value, args[0], args[1]], Flags::empty(), span)?;
        }
        match &instruction.result {
            Some(ty) => self.type_slot(ty).and_then(|slot| self.constrain(value, slot, span)),
            None => Ok(value),
        }
    }

    /// Alive2's files give some conditions the type of the data, as in `select i8 %c, …` and
    /// `ctlz i8 %x, i8 false`. Where the operand is plainly an `i1`, that type is not its own.
    fn operand(&mut self, op: Option<&Op>, position: usize, operand: &Expr<'a>) -> Parsed<Value> {
        let is_condition = matches!(
            (op, position),
            (Some(Op::Lane(LaneOp::Select)), 0) | (Some(Op::Lane(LaneOp::Abs | LaneOp::Ctlz | LaneOp::Cttz)), 1)
        );
        let ExprKind::Typed(ty, inner) = &operand.kind else { return self.value(operand) };
        // An index's width says nothing of the data's, so it is kept when the annotations are erased.
        if let (Some(Op::ExtractElement), 1) | (Some(Op::InsertElement), 2) = (op, position) {
            let before = (std::mem::take(&mut self.erase), self.annotated.clone());
            let slot = self.type_slot(ty);
            (self.erase, self.annotated) = before;
            let index = self.value(inner)?;
            self.let_wrap(index);
            return self.constrain(index, slot?, operand.span);
        }
        if !is_condition
            || !matches!(&ty.kind, TypeKind::Int(Expr { kind: ExprKind::Integer { value, .. }, .. }) if *value > 1.into())
        {
            return self.value(operand);
        }
        let condition = self.value(inner)?;
        self.expect_condition(condition, operand.span).map(|()| condition)
    }

    /// `name(args)`: an analysis, a definition, or a core operation that creates no poison or UB.
    pub fn function(&mut self, name: &'a str, args: &[Expr<'a>], span: Span) -> Parsed<Value> {
        let (name, args) = match (self.own_name(name), args) {
            // ValueTracking's second argument says whether zero counts.
            ("isPowerOf2", [_, Expr { kind: ExprKind::Name(or_zero @ ("true" | "false")), .. }])
                if name == "isKnownToBeAPowerOfTwo" =>
            {
                (if *or_zero == "true" { "isPowerOf2OrZero" } else { "isPowerOf2" }, &args[..1])
            }
            same => same,
        };
        if self.is_defined(name) {
            let args = self.values(args)?;
            return self.apply(name, args, span);
        }
        match (name, args) {
            ("width", [arg]) => self.width_of(arg).and_then(|width| self.number(Op::Size(width), span)),
            (_, [arg]) if ANALYSES.contains(&name) => self.analysis(name, arg, span),
            (memory::SAME_POINTER, _) => Err(Diagnostic::error(
                span,
                format!("`{name}` takes two of the source's inputs, and stands alone in a precondition"),
            )),
            ("hasOneUse" | "isConstant" | "notPoison" | "notUndef" | "noundef", _) => {
                Err(Diagnostic::error(span, format!("`{name}` takes one register, and stands alone in a precondition")))
            }
            _ if OTHER_NAMES.contains(&name) || ANALYSES.contains(&name) => {
                Err(Diagnostic::error(span, format!("`{name}` cannot be called like this")))
            }
            _ => {
                let (op, args) = (core_op(name).ok_or_else(|| self.unknown(name, span))?, self.values(args)?);
                match op {
                    Op::Lane(op) if args.len() == op.arity() => self.lane_op(op, args, span),
                    op => self.core_with_defaults(op, args, Flags::empty(), span),
                }
            }
        }
    }

    /// `abs`, `ctlz` and `cttz` may leave out the operand that makes a corner case poison.
    fn core_with_defaults(&mut self, op: Op, mut args: Vec<Value>, flags: Flags, span: Span) -> Parsed<Value> {
        if matches!(op, Op::Lane(LaneOp::Abs | LaneOp::Ctlz | LaneOp::Cttz)) && args.len() == 1 {
            args.push(self.boolean(false, span)?);
        }
        if op == Op::Freeze && self.scope.part == Part::Nested {
            return Err(Diagnostic::error(span, "`freeze` cannot be used in a definition or a lane")
                .hint("each operand is read once there; freeze it outside"));
        }
        self.core(op, args, flags, span)
    }

    fn unknown(&self, name: &str, span: Span) -> Diagnostic {
        let core = LaneOp::rule_names()
            .chain(STRUCTURAL.iter().map(|(name, _)| *name))
            .chain(OTHER_NAMES)
            .chain(ANALYSES)
            .chain(memory::OPCODES)
            .chain(spellings::synonyms());
        let known: Vec<&str> = core.collect();
        Diagnostic::error(span, format!("there is no operation `{name}`"))
            .hint("define it with `Op:`, or name a file that does on an `Import:` line")
            .suggest(name, known.into_iter().chain(self.defined_names()))
    }

    fn call(&mut self, instruction: &Instruction<'a>, span: Span) -> Parsed<Value> {
        let name = instruction.callee.expect("the parser takes one");
        if self.scope.part == Part::Nested {
            return Err(Diagnostic::error(span, "a definition or a lane cannot make a call"));
        } else if self.scope.part == Part::Precondition {
            return Err(Diagnostic::error(span, "a condition cannot make a call"));
        }
        if let Some(bare) = name.strip_prefix("llvm.") {
            let hint = match instruction.attributes.first() {
                Some(attribute) => format!("leave out `{attribute}`"),
                None if self.is_defined(bare) => format!("write it as an operation, as in `%r = {bare} %x`"),
                None => "define its meaning with `Op:`".to_owned(),
            };
            return Err(Diagnostic::unsupported(span, format_args!("this call of `@{name}`")).hint(hint));
        }
        check_flags(instruction.flags, Flags::empty(), "call", span)?;
        let attributes = &instruction.attributes;
        if *self.call_attributes.entry(name).or_insert_with(|| attributes.clone()) != *attributes {
            return Err(Diagnostic::unsupported(span, "calling one function with different attributes in a rule"));
        }
        let (never_returns, partly_known) =
            (attributes.iter().any(|it| it == "noreturn"), attributes.iter().any(|it| it != "noreturn"));
        let callee = Callee { name: name.to_owned(), never_returns, partly_known, ..Callee::default() };
        let args = self.values(&instruction.operands)?;
        let slot = match &instruction.result {
            Some(ty) => self.type_slot(ty)?,
            None => self.inference.exactly(&Type::Void),
        };
        for slot in args.iter().map(|&arg| self.slot(arg)).chain([slot]).collect::<Vec<_>>() {
            self.computed.push(slot);
            // A function has one signature, so it cannot take every lane count.
            if !self.inference.is_vector(slot) && self.inference.split(slot).is_ok() {
                self.inference.scalar(slot).at(span)?;
            }
        }
        Ok(self.push(DraftOp::Core(Op::Call(Box::new(callee))), args, slot, span))
    }
}

fn core_op(name: &str) -> Option<Op> {
    let structural = || STRUCTURAL.iter().find(|(known, _)| *known == name).map(|(_, op)| op.clone());
    let reduction = || name.strip_prefix("reduce_").and_then(LaneOp::reduction_in_rules).map(Op::Reduce);
    LaneOp::in_rules(name).map(Op::Lane).or_else(structural).or_else(reduction).or_else(|| spellings::intrinsic(name))
}

pub fn comparison(opcode: &str, predicate: Name) -> Parsed<LaneOp> {
    let (op, known): (_, Vec<&str>) = match opcode {
        "icmp" => (
            IntPredicate::named(predicate.text).map(LaneOp::ICmp),
            IntPredicate::ALL.iter().map(|it| it.name()).collect(),
        ),
        _ => (FloatPredicate::named(predicate.text).map(LaneOp::FCmp), FloatPredicate::NAMES.to_vec()),
    };
    op.ok_or_else(|| {
        Diagnostic::error(predicate.span, format!("`{}` is not a predicate of `{opcode}`", predicate.text))
            .hint(format!("use one of: {}", known.join(", ")))
    })
}

/// Alive2 lists a mask's numbers as operands; LLVM writes a vector. A negative number is a poison lane.
fn shuffle_mask(operands: &[Expr], span: Span) -> Parsed<Vec<Option<u32>>> {
    let lanes = match operands {
        [only] if matches!(only.untyped().kind, ExprKind::Aggregate("<", _)) => only.untyped().children(),
        _ => operands,
    };
    if lanes.is_empty() {
        return Err(Diagnostic::error(span, "`shufflevector` takes two vectors and a mask"));
    }
    let lanes = lanes.iter().map(|lane| match &lane.untyped().kind {
        ExprKind::Integer { value, .. } if value.is_negative() => Ok(None),
        ExprKind::Integer { value, .. } => value
            .to_u32()
            .map(Some)
            .ok_or_else(|| Diagnostic::error(lane.span, "this lane's number does not fit in i32")),
        ExprKind::Name("poison" | "undef") => Ok(None),
        _ => Err(Diagnostic::error(lane.span, "a mask's lanes must be numbers or `poison`")
            .hint("compute a mask with `lanes i: …`")),
    });
    lanes.collect()
}

fn field_path(indices: &[Expr], span: Span) -> Parsed<Vec<u32>> {
    let path: Option<Vec<u32>> = indices
        .iter()
        .map(|index| if let ExprKind::Integer { value, .. } = &index.kind { value.to_u32() } else { None })
        .collect();
    path.filter(|path| !path.is_empty())
        .ok_or_else(|| Diagnostic::error(span, "expected the number of a field after the operands"))
}
