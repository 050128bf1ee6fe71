//! The typing rule of each core operation, for both readers.

use super::typeck::Deferred;
use super::{Condition, Flags, Inference, LaneOp, Mismatch, Op, Relation, Scalar, Size, Slot, Span, Type};

impl LaneOp {
    pub fn arity(self) -> usize {
        use LaneOp::*;
        match self {
            ZExt
            | SExt
            | Trunc
            | ZExtOrTrunc
            | Ctpop
            | Bswap
            | BitReverse
            | FCopy
            | FNeg
            | FAbs
            | Sqrt
            | Round(_)
            | Canonicalize
            | Frexp
            | FpExt
            | FpTrunc
            | FpToInt { .. }
            | IntToFp { .. } => 1,
            Select | FShl | FShr | MulFix { .. } | Fma | FMulAdd => 3,
            _ => 2,
        }
    }

    pub fn takes_floats(self) -> bool {
        use LaneOp::*;
        self.rounds()
            || matches!(
                self,
                FCopy
                    | FNeg
                    | FAbs
                    | CopySign
                    | FMin(_)
                    | FMax(_)
                    | Canonicalize
                    | Frexp
                    | FCmp(_)
                    | IsFpClass
                    | FpToInt { .. }
            )
    }

    /// Whether the result's type is not the operand's, and is written after `to`.
    pub fn is_cast(self) -> bool {
        use LaneOp::*;
        matches!(self, ZExt | SExt | Trunc | ZExtOrTrunc | FpExt | FpTrunc | FpToInt { .. } | IntToFp { .. })
    }
}

impl Op {
    pub fn allowed_flags(&self) -> Flags {
        use LaneOp::*;
        match self {
            Op::Lane(Add | Sub | Mul | Shl | Trunc) => Flags::NUW | Flags::NSW,
            Op::Lane(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Lane(Or) => Flags::DISJOINT,
            Op::Lane(ZExt | IntToFp { signed: false }) => Flags::NNEG,
            Op::Lane(ICmp(_)) => Flags::SAMESIGN,
            Op::Lane(FpToInt { .. } | IsFpClass) => Flags::empty(),
            Op::Lane(Select) => Flags::FAST,
            Op::Lane(op) | Op::Reduce(op) if op.takes_floats() => Flags::FAST,
            _ => Flags::empty(),
        }
    }
}

impl Inference {
    /// The type of `op` on `args`. Inputs, literals, calls and nested bodies are typed by their readers.
    pub fn result_of(&mut self, op: &Op, args: &[Slot], span: Span) -> Result<Slot, Mismatch> {
        let arity = match op {
            Op::Lane(op) => op.arity(),
            Op::Reduce(LaneOp::FAdd | LaneOp::FMul) | Op::ExtractElement | Op::Shuffle(_) | Op::InsertValue(_) => 2,
            Op::InsertElement => 3,
            _ => 1,
        };
        if args.len() != arity {
            let plural = if arity == 1 { "" } else { "s" };
            return Err(Mismatch(format!("`{}` takes {arity} operand{plural}, not {}", op.name(), args.len())));
        }
        match op {
            Op::Lane(op) => self.lane_result(*op, args, span),
            Op::Reduce(op) => {
                let scalar = self.lane_of(args[arity - 1])?;
                self.lane_result(*op, &[if arity == 2 { args[0] } else { scalar }, scalar], span)
            }
            Op::Splat => {
                self.scalar(args[0])?;
                let ((_, element), shape) = (self.split(args[0])?, self.open());
                Ok(self.leaf(shape, element))
            }
            Op::Bitcast => {
                let result = self.open();
                self.split(args[0])?;
                self.split(result)?;
                self.deferred.push((Deferred::SameBits(args[0], result), span));
                Ok(result)
            }
            Op::ExtractElement => {
                self.index(args[1])?;
                self.lane_of(args[0])
            }
            Op::InsertElement => {
                self.index(args[2])?;
                let scalar = self.lane_of(args[0])?;
                self.unify(scalar, args[1]).map(|()| args[0])
            }
            Op::Shuffle(mask) => {
                self.lanes(args[0])?;
                self.unify(args[0], args[1])?;
                let ((_, element), shape) = (self.split(args[0])?, self.vector_shape(Size::of(mask.len() as u32)));
                Ok(self.leaf(shape, element))
            }
            Op::ExtractValue(path) => path.iter().try_fold(args[0], |slot, &index| self.field(slot, index)),
            Op::InsertValue(path) => {
                let field = path.iter().try_fold(args[0], |slot, &index| self.field(slot, index))?;
                self.unify(field, args[1]).map(|()| args[0])
            }
            Op::Assume => self.is_exactly(args[0], &Type::int(1)).map(|()| self.exactly(&Type::Void)),
            Op::NoUndef => Ok(self.exactly(&Type::Void)),
            Op::Holds => self.boolean(args[0]).map(|()| self.exactly(&Type::int(1))),
            _ => Ok(args[0]),
        }
    }

    fn lane_result(&mut self, op: LaneOp, args: &[Slot], span: Span) -> Result<Slot, Mismatch> {
        use LaneOp::*;
        let first = args[0];
        if op == Select {
            self.boolean(first)?;
            self.unify(args[1], args[2])?;
            self.deferred.push((Deferred::Condition { condition: first, value: args[1] }, span));
            return Ok(args[1]);
        }
        if op.takes_floats() {
            self.float(first)?
        } else {
            drop(self.width(first)?)
        }
        let immediate = match op {
            Abs | Ctlz | Cttz => Some(1),
            MulFix { .. } | IsFpClass => Some(32),
            _ => None,
        };
        for (position, &arg) in args.iter().enumerate().skip(1) {
            match immediate {
                Some(width) if position == args.len() - 1 => self.is_exactly(arg, &Type::int(width))?,
                _ => self.unify(first, arg)?,
            }
        }

        let other = self.open();
        self.same_shape(first, other)?;
        match op {
            ICmp(_) | FCmp(_) | IsFpClass => self.boolean(other)?,
            ZExt | SExt | Trunc => {
                let (narrow, wide) = if op == Trunc { (other, first) } else { (first, other) };
                let condition = Condition::above(&self.width(wide)?, &self.width(narrow)?);
                self.require(condition);
            }
            ZExtOrTrunc | FpToInt { .. } => drop(self.width(other)?),
            SCmp | UCmp => {
                let width = self.width(other)?;
                self.require(Condition::at_least(&width, &Size::of(2)));
            }
            IntToFp { .. } => self.float(other)?,
            FpExt | FpTrunc => {
                self.float(other)?;
                let (narrow, wide) = if op == FpTrunc { (other, first) } else { (first, other) };
                self.deferred.push((Deferred::Narrower(narrow, wide), span));
            }
            SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow => {
                self.boolean(other)?;
                return Ok(self.structure(vec![first, other]));
            }
            Frexp => {
                self.has_width(other, 32)?;
                return Ok(self.structure(vec![first, other]));
            }
            Bswap => {
                let size = self.width(first)?;
                self.require(Condition { size, relation: Relation::MultipleOf(16) });
                return Ok(first);
            }
            _ => return Ok(first),
        }
        Ok(other)
    }

    /// Makes `slot` an `i1`, or a vector of them.
    pub fn boolean(&mut self, slot: Slot) -> Result<(), Mismatch> {
        self.has_width(slot, 1)
    }

    fn has_width(&mut self, slot: Slot, width: u32) -> Result<(), Mismatch> {
        let (shape, element) = (self.open(), self.element(&Scalar::Int(Size::of(width))));
        let wanted = self.leaf(shape, element);
        self.unify(wanted, slot)
    }

    fn is_exactly(&mut self, slot: Slot, ty: &Type) -> Result<(), Mismatch> {
        let wanted = self.exactly(ty);
        self.unify(wanted, slot)
    }

    fn index(&mut self, slot: Slot) -> Result<(), Mismatch> {
        self.width(slot)?;
        self.scalar(slot)
    }

    /// The scalar type of a vector's lanes.
    pub fn lane_of(&mut self, vector: Slot) -> Result<Slot, Mismatch> {
        self.lanes(vector)?;
        let ((_, element), shape) = (self.split(vector)?, self.scalar_shape());
        Ok(self.leaf(shape, element))
    }
}

impl Op {
    /// Why a node's fixed types are not ones that this operation has. Unification alone lets these through.
    pub fn misuse(&self, flags: Flags, args: &[&Type], result: &Type) -> Option<String> {
        use LaneOp::*;
        let width = |ty: &Type| ty.element()?.width().as_constant();
        let has_floats = result.leaves().iter().all(|leaf| leaf.element().is_some_and(|it| it.format().is_some()));
        match self {
            Op::Lane(Select) if !flags.is_empty() && !has_floats => {
                Some("fast-math flags need a float type".to_owned())
            }
            Op::Lane(op @ (ZExt | SExt)) if width(args[0])? >= width(result)? => {
                Some(format!("`{}` must widen, but goes from i{} to i{}", op.name(), width(args[0])?, width(result)?))
            }
            Op::Lane(Trunc) if width(args[0])? <= width(result)? => {
                Some(format!("`trunc` must narrow, but goes from i{} to i{}", width(args[0])?, width(result)?))
            }
            Op::Lane(Bswap) if width(result)? % 16 != 0 => {
                Some("`bswap` needs a width that is a multiple of 16".to_owned())
            }
            Op::Lane(op @ (SCmp | UCmp)) if width(result)? < 2 => {
                Some(format!("`{}` needs a result of at least i2", op.name()))
            }
            _ => None,
        }
    }
}
