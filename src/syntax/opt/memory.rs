//! Pointers and memory in rules. Pointers have 64 bits, and an integer takes up what it does on x86-64.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::ast::{Expr, ExprKind, Instruction, Name, TypeExpr, TypeKind};
use super::elaborator::{Elaborator, Part};
use super::value_syntax::OFFSETS;
use crate::ir::builder::DraftOp;
use crate::ir::memory::{Access, AllocationId, Local, MemoryOp, Storage};
use crate::ir::{Callee, Flags, IntPredicate, LaneOp, Op, Slot, Span, Type, Value};
use crate::syntax::cursor::check_flags;
use crate::syntax::diagnostic::{At, Diagnostic, Parsed};

pub const OPCODES: [&str; 7] = ["alloca", "load", "store", "getelementptr", "gep", "ptrtoint", "inttoptr"];
pub const SAME_POINTER: &str = "equivalentAddressValues";
/// The rest of the function, which may use a rule's allocations, is taken for a callee of this name.
const CONTINUATION: &str = " the code after the rule";
/// Up to so many bytes, a scalar takes up a power of two. Past that it takes up a multiple of this.
const LARGEST_ALIGNMENT: i32 = 16;

impl<'a> Elaborator<'a, '_> {
    pub fn memory_instruction(&mut self, instruction: &Instruction<'a>, span: Span) -> Parsed<Value> {
        let Instruction { opcode, flags, operands, result, alignment, .. } = instruction;
        if !matches!(self.scope.part, Part::Source | Part::Target) {
            return Err(Diagnostic::error(span, format!("`{}` can only be in a source or a target", opcode.text)));
        }
        let is_offset = OFFSETS.contains(&opcode.text);
        check_flags(*flags, if is_offset { Flags::NUW } else { Flags::empty() }, opcode.text, span)?;
        let access = Access::aligned(alignment.unwrap_or(1));
        match (opcode.text, operands.as_slice()) {
            ("load", [pointer]) => {
                let (pointer, pointee) = self.pointer(pointer)?;
                let slot = result.as_ref().map_or(Ok(pointee), |ty| self.type_slot(ty))?;
                self.accessed(slot, span)?;
                Ok(self.memory_node(MemoryOp::Load(access), vec![pointer], slot, span))
            }
            ("store", [stored, pointer]) if result.is_none() => {
                let (value, (pointer, pointee)) = (self.value(stored)?, self.pointer(pointer)?);
                if !matches!(stored.kind, ExprKind::Typed(..)) {
                    self.constrain(value, pointee, stored.span)?;
                }
                self.accessed(self.slot(value), span)?;
                let void = self.inference.exactly(&Type::Void);
                Ok(self.memory_node(MemoryOp::Store(access), vec![pointer, value], void, span))
            }
            ("alloca", [] | [_]) => self.alloca(instruction, span),
            (_, [base, index]) if is_offset => self.offset(instruction, base, index, span),
            (_, [_, _, ..]) if is_offset => Err(Diagnostic::unsupported(span, "more than one index in a rule")),
            ("ptrtoint", [pointer]) => {
                let (pointer, word) = (self.pointer(pointer)?.0, self.word());
                let address = self.memory_node(MemoryOp::Address { exposes: true }, vec![pointer], word, span);
                let number = self.lane_op(LaneOp::ZExtOrTrunc, vec![address], span)?;
                self.computed.push(self.slot(number));
                self.with_written_type(number, result.as_ref(), span)
            }
            ("inttoptr", [number]) => {
                let (number, slot) = (self.count(number)?, self.inference.any_pointer());
                let address = self.resized(number, 64, span)?;
                let pointer = self.memory_node(MemoryOp::FromAddress, vec![address], slot, span);
                self.with_written_type(pointer, result.as_ref(), span)
            }
            _ => Err(Diagnostic::error(span, format!("`{}` cannot take these operands", opcode.text))
                .hint("write `load TYPE, %p`, `store %x, %p`, `alloca TYPE` or `getelementptr TYPE, %p, %i`")),
        }
    }

    /// `None` if neither operand is known to be a pointer.
    pub fn compare_pointers(&mut self, predicate: IntPredicate, args: &[Value], span: Span) -> Parsed<Option<Value>> {
        let &[left, right] = args else { return Ok(None) };
        if !args.iter().any(|&arg| self.inference.is_pointer(self.slot(arg))) {
            return Ok(None);
        }
        self.constrain(right, self.slot(left), span)?;
        let truth = self.inference.exactly(&Type::int(1));
        Ok(Some(self.memory_node(MemoryOp::Compare(predicate), vec![left, right], truth, span)))
    }

    pub fn null(&mut self, span: Span) -> Value {
        let slot = self.inference.any_pointer();
        self.push(DraftOp::Core(Op::Literal(0.into())), Vec::new(), slot, span)
    }

    fn memory_node(&mut self, op: MemoryOp, args: Vec<Value>, slot: Slot, span: Span) -> Value {
        self.push(DraftOp::Core(op.into()), args, slot, span)
    }

    fn word(&mut self) -> Slot {
        self.inference.exactly(&Type::int(64))
    }

    fn with_written_type(&mut self, value: Value, ty: Option<&TypeExpr<'a>>, span: Span) -> Parsed<Value> {
        ty.map_or(Ok(value), |ty| self.type_slot(ty).and_then(|slot| self.constrain(value, slot, span)))
    }

    /// With the type of what it is read and written as, where no other is written.
    fn pointer(&mut self, expr: &Expr<'a>) -> Parsed<(Value, Slot)> {
        let value = self.value(expr)?;
        Ok((value, self.inference.pointee(self.slot(value)).at(expr.span)?))
    }

    /// Only a vector that is written as one has lanes in memory.
    fn accessed(&mut self, slot: Slot, span: Span) -> Parsed<()> {
        self.computed.push(slot);
        if self.inference.is_vector(slot) { Ok(()) } else { self.inference.scalar(slot).at(span) }
    }

    /// A scalar integer. A bare number is an `i64`.
    fn count(&mut self, expr: &Expr<'a>) -> Parsed<Value> {
        let (value, word) = (self.value(expr)?, self.word());
        let slot = self.slot(value);
        self.computed.push(slot);
        self.inference.width(slot).and_then(|_| self.inference.scalar(slot)).at(expr.span)?;
        if matches!(expr.kind, ExprKind::Integer { .. }) { self.constrain(value, word, expr.span) } else { Ok(value) }
    }

    fn resized(&mut self, value: Value, width: u32, span: Span) -> Parsed<Value> {
        let (resized, slot) =
            (self.lane_op(LaneOp::ZExtOrTrunc, vec![value], span)?, self.inference.exactly(&Type::int(width)));
        self.constrain(resized, slot, span)
    }

    fn with_number(
        &mut self,
        op: LaneOp,
        value: Value,
        number: impl Into<num_bigint::BigInt>,
        span: Span,
    ) -> Parsed<Value> {
        let number = self.leaf(DraftOp::Integer { value: number.into(), must_fit: false }, span);
        self.lane_op(op, vec![value, number], span)
    }

    /// The bytes from one element of an array to the next, and the scalar that the element is made of.
    fn stride(&mut self, written: Option<&TypeExpr<'a>>, otherwise: Slot, span: Span) -> Parsed<(Value, Slot)> {
        if let Some(TypeExpr { kind: TypeKind::Array(length, element), .. }) = written {
            let (stride, scalar) = self.stride(Some(element), otherwise, span)?;
            return Ok((self.with_number(LaneOp::Mul, stride, *length, span)?, scalar));
        }
        let (scalar, word) = (written.map_or(Ok(otherwise), |ty| self.type_slot(ty))?, self.word());
        self.inference.scalar(scalar).at(span)?;
        self.computed.push(scalar);
        let bits = self.push(DraftOp::StoredBits(scalar), Vec::new(), word, span);
        let last_bit = self.with_number(LaneOp::Sub, bits, 1, span)?;
        let mut last_byte = self.with_number(LaneOp::LShr, last_bit, 3, span)?;
        // Fills the bits below the highest, as far as the alignment goes.
        let is_large = self.with_number(LaneOp::ICmp(IntPredicate::Uge), last_byte, LARGEST_ALIGNMENT, span)?;
        let rounded = self.with_number(LaneOp::Or, last_byte, LARGEST_ALIGNMENT - 1, span)?;
        for shift in [1, 2] {
            let lower = self.with_number(LaneOp::LShr, last_byte, shift, span)?;
            last_byte = self.lane_op(LaneOp::Or, vec![last_byte, lower], span)?;
        }
        let last_byte = self.lane_op(LaneOp::Select, vec![is_large, rounded, last_byte], span)?;
        Ok((self.with_number(LaneOp::Add, last_byte, 1, span)?, scalar))
    }

    fn alloca(&mut self, instruction: &Instruction<'a>, span: Span) -> Parsed<Value> {
        let open = self.inference.open();
        let (mut size, scalar) = self.stride(instruction.result.as_ref(), open, span)?;
        if let Some(count) = instruction.operands.first() {
            let count = self.count(count)?;
            let factors = vec![self.resized(size, 256, span)?, self.resized(count, 256, span)?];
            size = self.lane_op(LaneOp::Mul, factors, span)?;
        }
        let alignment = instruction.alignment.unwrap_or(1);
        let (local, slot) = (
            Local { id: AllocationId::FIRST_LOCAL, alignment, storage: Storage::Stack },
            self.inference.pointer_to(scalar),
        );
        Ok(self.memory_node(MemoryOp::Allocate(local), vec![size], slot, span))
    }

    fn offset(
        &mut self,
        instruction: &Instruction<'a>,
        base: &Expr<'a>,
        index: &Expr<'a>,
        span: Span,
    ) -> Parsed<Value> {
        let has = |word: &str| instruction.attributes.iter().any(|it| it == word);
        let ((base, pointee), index) = (self.pointer(base)?, self.count(index)?);
        let (stride, _) = self.stride(instruction.result.as_ref(), pointee, span)?;
        let slot = if instruction.result.is_some() { self.inference.any_pointer() } else { self.slot(base) };
        let op = MemoryOp::Offset { is_in_bounds: has("inbounds") };
        let moved = self.memory_node(op, vec![base, index, stride], slot, span);
        self.scope.draft.nodes[moved.0].flags =
            instruction.flags | if has("nusw") { Flags::NSW } else { Flags::empty() };
        Ok(moved)
    }

    /// The target's copy of a load runs where it is first used, so it must find the memory that the source's has.
    pub fn check_copied_loads(&self, value: Value, span: Span) -> Parsed<()> {
        let (source, mut pending, mut seen) = (&self.source.draft.nodes, vec![value], IndexSet::new());
        let writes =
            |op: &DraftOp| matches!(op, DraftOp::Core(Op::Call(_))) || matches!(op.memory(), Some(MemoryOp::Store(_)));
        while let Some(value) = pending.pop() {
            if self.copies.contains_key(&value) || !seen.insert(value) {
                continue;
            }
            let mut earlier = source[..value.0].iter().chain(&self.scope.draft.nodes);
            if matches!(source[value.0].op.memory(), Some(MemoryOp::Load(_))) && earlier.any(|node| writes(&node.op)) {
                return Err(Diagnostic::error(span, "this needs a load of the source, and memory may have changed")
                    .hint("write that load in the target too, where it is to run"));
            }
            pending.extend(&source[value.0].args);
        }
        Ok(())
    }

    /// Hands each pointer that other code may use to that code, and gives each allocation its number.
    pub fn finish_allocations(
        &mut self,
        registers: &[(Name<'a>, Value)],
        single_use: &[&str],
        span: Span,
    ) -> Parsed<()> {
        let mut is_local = Vec::new();
        for node in &self.source.draft.nodes {
            let is_derived =
                node.args.iter().any(|arg| is_local[arg.0]) && !matches!(node.op.memory(), Some(MemoryOp::Load(_)));
            is_local.push(is_derived || matches!(node.op.memory(), Some(MemoryOp::Allocate(_))));
        }
        if is_local.contains(&true) {
            for &(register, old) in registers {
                let is_allocation = matches!(self.source.draft.nodes[old.0].op.memory(), Some(MemoryOp::Allocate(_)));
                if let Some(&new) = self.scope.values.get(register.text).filter(|_| is_allocation) {
                    self.copies.entry(old).or_insert(new);
                }
            }
            let mut passed = [Vec::new(), Vec::new()];
            for &(register, old) in registers {
                let is_private = single_use.contains(&register.text) && self.uses.get(&(old, false)) == Some(&1);
                if is_local[old.0] && !is_private && self.inference.is_pointer(self.source.draft.nodes[old.0].slot) {
                    let redefined = self.scope.values.get(register.text).copied();
                    redefined.map_or_else(|| self.check_copied_loads(old, register.span), |_| Ok(()))?;
                    passed[0].push(redefined.unwrap_or_else(|| self.copy_from_source(old)));
                    passed[1].push(old);
                }
            }
            for args in passed {
                let void = self.inference.exactly(&Type::Void);
                let callee = Callee { name: CONTINUATION.to_owned(), ..Callee::default() };
                self.push(DraftOp::Core(Op::Call(Box::new(callee))), args, void, span);
                std::mem::swap(&mut self.scope, &mut self.source);
            }
        }
        self.number_allocations(span)
    }

    /// One of the target stands for the source's of the same name, if it is as well aligned.
    fn number_allocations(&mut self, span: Span) -> Parsed<()> {
        let (mut all, mut alignments) = (IndexSet::new(), FxHashMap::default());
        for draft in [&mut self.source.draft, &mut self.scope.draft] {
            let mut namesakes: FxHashMap<Option<String>, usize> = FxHashMap::default();
            for node in &mut draft.nodes {
                let DraftOp::Core(Op::Memory(op)) = &mut node.op else { continue };
                let MemoryOp::Allocate(local) = &mut **op else { continue };
                let earlier = namesakes.entry(node.name.clone()).or_default();
                let name = (node.name.clone(), *earlier);
                *earlier += 1;
                let is_less_aligned = local.alignment < *alignments.entry(name.clone()).or_insert(local.alignment);
                let (number, _) = all.insert_full((name, is_less_aligned));
                let id = u16::try_from(number).ok().and_then(|number| AllocationId::FIRST_LOCAL.0.checked_add(number));
                local.id =
                    AllocationId(id.ok_or_else(|| Diagnostic::error(span, "this rule has too many allocations"))?);
            }
        }
        Ok(())
    }
}

/// The pairs of registers that a precondition takes to be one pointer.
pub fn same_pointers<'a>(expr: &Expr<'a>) -> Vec<[&'a str; 2]> {
    match (&expr.kind, expr.children()) {
        (ExprKind::Operator("&&", _), both) => both.iter().flat_map(same_pointers).collect(),
        (ExprKind::Function(SAME_POINTER, _), [first, second]) => match (&first.kind, &second.kind) {
            (ExprKind::Register(first), ExprKind::Register(second)) => vec![[*first, *second]],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}
