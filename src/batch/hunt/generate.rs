//! Random functions on integers and vectors, grown from the result back, so that all of each matters.

use fastrand::Rng;

use super::case::{Case, bits_of};
use crate::ir::LaneOp::{self, *};
use crate::ir::{BlockId, Body, Exit, Flags, IntPredicate, Op, Scalar, Size, Span, Type, Value, word};
use crate::syntax::ll::{Extension, Interface, Passed};

/// The operations on two operands of the result's type, the usual ones more than once.
pub const BINARY: [LaneOp; 38] = [
    Add, Add, Add, Sub, Sub, Sub, And, And, And, Or, Or, Or, Xor, Xor, Xor, Shl, Shl, LShr, LShr, AShr, AShr, Mul, Mul,
    Mul, UDiv, SDiv, URem, SRem, SMin, SMax, UMin, UMax, SAddSat, UAddSat, SSubSat, USubSat, SShlSat, UShlSat,
];
const UNARY: [LaneOp; 6] = [Abs, Ctlz, Cttz, Ctpop, Bswap, BitReverse];
const OVERFLOWS: [LaneOp; 6] = [SAddOverflow, UAddOverflow, SSubOverflow, USubOverflow, SMulOverflow, UMulOverflow];
const REDUCTIONS: [LaneOp; 9] = [Add, Mul, And, Or, Xor, SMin, SMax, UMin, UMax];
const MOST_INSTRUCTIONS: u32 = 14;

pub struct Generator<'g> {
    pub rng: &'g mut Rng,
    pub case: Case,
    /// The values that dominate the place that is being written.
    pub available: Vec<Value>,
    /// The widths and the lane counts that the function mostly keeps to.
    pub widths: Vec<u32>,
    pub lane_counts: Vec<u32>,
    /// How many more instructions it may have.
    pub budget: u32,
    pub may_branch: bool,
}

fn at_width(ty: &Type, bits: u32) -> Type {
    ty.with_element(Scalar::Int(Size::of(bits)))
}

fn vector(lanes: u32, bits: u32) -> Type {
    Type::Vector(Size::of(lanes), Scalar::Int(Size::of(bits)))
}

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

pub fn width(rng: &mut Rng) -> u32 {
    match rng.u8(..40) {
        0..28 => pick(rng, &[8, 16, 32, 32, 64, 64]),
        28..31 => 128,
        31..37 => rng.u32(1..=64),
        37..39 => rng.u32(65..=128),
        _ => pick(rng, &[129, 160, 192, 256]),
    }
}

pub fn extension(rng: &mut Rng, ty: &Type) -> Option<Extension> {
    let may_have_one = matches!(ty, Type::Scalar(Scalar::Int(_)));
    pick(rng, &[None, None, None, Some(Extension::Sign), Some(Extension::Zero)]).filter(|_| may_have_one)
}

pub fn function(rng: &mut Rng, has_vectors: bool) -> Case {
    let (widths, lane_counts) = if has_vectors && rng.u8(..3) == 0 {
        let widths = Vec::from_iter((0..rng.u8(1..=3)).map(|_| pick(rng, &[8, 16, 32, 64])));
        let lanes = |rng: &mut Rng| (pick(rng, &[32, 64, 128, 128, 128, 256, 256]) / widths[0]).max(1);
        let lane_counts = (0..rng.u8(1..=2)).map(|_| lanes(rng)).collect();
        (widths, lane_counts)
    } else {
        ((0..rng.u8(1..=3)).map(|_| width(rng)).collect(), Vec::new())
    };
    let result = Passed { name: String::new(), ty: Type::Void, extension: None, is_noundef: false, space: None };
    let interface = Interface {
        parameters: Vec::new(),
        result,
        is_fastcc: false,
        attributes: Vec::new(),
        doubt: None,
        memory: None,
        span: Span::default(),
    };
    let budget = rng.u32(1..=MOST_INSTRUCTIONS).min(rng.u32(1..=MOST_INSTRUCTIONS));
    let case = Case { interface, body: Body::default() };
    let mut generator = Generator { rng, case, available: Vec::new(), widths, lane_counts, budget, may_branch: true };
    // Enough to push the others onto the stack.
    for _ in 0..if generator.rng.u8(..16) == 0 { generator.rng.u8(..9) } else { 0 } {
        let ty = generator.any_type();
        generator.case.parameter(&ty);
    }
    let ty = generator.any_type();
    let ty = if generator.rng.u8(..8) == 0 { at_width(&ty, 1) } else { ty };
    let value = generator.instruction(&ty);
    let Generator { mut case, rng, .. } = generator;
    case.body.end_block(Exit::Return(vec![value]), Span::default());
    case.interface.result = Passed { extension: extension(rng, &ty), ty, ..case.interface.result };
    let is_noundef = rng.bool();
    for parameter in &mut case.interface.parameters {
        (parameter.extension, parameter.is_noundef) = (extension(rng, &parameter.ty), is_noundef);
    }
    case.interface.attributes.extend((rng.u8(..8) == 0).then(|| pick(rng, &["optsize", "minsize optsize"]).to_owned()));
    case.tidied()
}

impl Generator<'_> {
    fn any_width(&mut self) -> u32 {
        if self.rng.u8(..16) == 0 && self.lane_counts.is_empty() {
            width(self.rng)
        } else {
            pick(self.rng, &self.widths)
        }
    }

    fn any_type(&mut self) -> Type {
        let bits = self.any_width();
        let is_vector = !self.lane_counts.is_empty() && self.rng.u8(..6) > 0;
        if is_vector { vector(pick(self.rng, &self.lane_counts), bits) } else { Type::int(bits) }
    }

    fn emit(&mut self, op: Op, args: Vec<Value>, ty: &Type) -> Value {
        let allowed = op.allowed_flags() - Flags::FAST;
        let value = self.case.push(op, args, ty);
        if self.rng.u8(..5) == 0 {
            self.case.body.nodes[value.0].flags = allowed & Flags::from_bits_truncate(self.rng.u16(..));
        }
        self.available.push(value);
        value
    }

    fn lane_op(&mut self, op: LaneOp, args: Vec<Value>, ty: &Type) -> Value {
        self.emit(Op::Lane(op), args, ty)
    }

    /// `below` bounds it, where a greater one would only give poison.
    pub fn constant(&mut self, ty: &Type, below: Option<u32>) -> Value {
        let mut number = |case: &mut Case, ty: &Type, is_varied: bool| {
            let number = match below {
                Some(bound) => self.rng.u32(..bound).into(),
                None if !is_varied && self.rng.u8(..4) == 0 => word::wrap(&self.rng.i32(-20..=20).into(), bits_of(ty)),
                None => word::corner(self.rng, bits_of(ty)),
            };
            (case.literal(number, ty), self.rng.u8(..3) == 0)
        };
        let (mut value, is_varied) = number(&mut self.case, ty, false);
        if is_varied && matches!(ty, Type::Vector(..)) {
            let lanes = (0..ty.lane_count()).map(|_| number(&mut self.case, &Type::int(bits_of(ty)), true).0).collect();
            value = self.case.push(Op::Aggregate, lanes, ty);
        }
        // As constant hoisting does, which keeps the generic folds from seeing it.
        if self.rng.u8(..12) == 0 { self.emit(Op::Bitcast, vec![value], ty) } else { value }
    }

    /// An earlier value, a new instruction or a parameter.
    pub fn value(&mut self, ty: &Type) -> Value {
        let earlier = Vec::from_iter(self.available.iter().copied().filter(|value| self.case.body[*value].ty == *ty));
        if !earlier.is_empty() && self.rng.u8(..if self.budget == 0 { 2 } else { 4 }) == 0 {
            pick(self.rng, &earlier)
        } else if self.budget > 0 && self.rng.u8(..6) > 0 {
            self.instruction(ty)
        } else {
            self.available.push(self.case.parameter(ty));
            self.available[self.available.len() - 1]
        }
    }

    pub fn operand(&mut self, ty: &Type) -> Value {
        if self.rng.u8(..5) < 2 { self.constant(ty, None) } else { self.value(ty) }
    }

    pub fn instruction(&mut self, ty: &Type) -> Value {
        self.budget = self.budget.saturating_sub(1);
        let made = match self.rng.u8(..40) {
            _ if bits_of(ty) == 1 && self.rng.u8(..4) > 0 => Some(self.condition(ty)),
            0..6 => self.cast(ty),
            6..10 => Some(self.select(ty)),
            10..13 => self.unary(ty),
            13..16 => Some(self.intrinsic(ty)),
            16 if self.may_branch => Some(self.branch(ty)),
            17..27 if !self.lane_counts.is_empty() => self.across_lanes(ty),
            _ => None,
        };
        made.unwrap_or_else(|| self.binary(ty))
    }

    fn binary(&mut self, ty: &Type) -> Value {
        let op = pick(self.rng, &BINARY);
        let first = if self.rng.u8(..8) == 0 { self.constant(ty, None) } else { self.value(ty) };
        let second = match op {
            Shl | LShr | AShr | SShlSat | UShlSat if self.rng.u8(..3) > 0 => self.constant(ty, Some(bits_of(ty))),
            Mul | UDiv | SDiv | URem | SRem if self.rng.bool() => self.constant(ty, None),
            _ => self.operand(ty),
        };
        self.lane_op(op, vec![first, second], ty)
    }

    fn unary(&mut self, ty: &Type) -> Option<Value> {
        let op = Some(pick(self.rng, &UNARY)).filter(|op| *op != Bswap || bits_of(ty).is_multiple_of(16))?;
        let mut args = vec![self.value(ty)];
        args.extend((op.arity() == 2).then(|| self.case.literal(self.rng.u8(..2), &Type::int(1))));
        Some(self.lane_op(op, args, ty))
    }

    fn intrinsic(&mut self, ty: &Type) -> Value {
        match self.rng.u8(..8) {
            0..3 => {
                let high = self.value(ty);
                let args = vec![high, if self.rng.bool() { high } else { self.operand(ty) }, self.operand(ty)];
                let op = pick(self.rng, &[FShl, FShr]);
                self.lane_op(op, args, ty)
            }
            3 if bits_of(ty) > 1 => {
                let (compared, op) = (at_width(ty, self.any_width()), pick(self.rng, &[SCmp, UCmp]));
                let args = vec![self.value(&compared), self.operand(&compared)];
                self.lane_op(op, args, ty)
            }
            4 => {
                let args = vec![self.value(ty)];
                self.emit(Op::Freeze, args, ty)
            }
            5 => {
                let scale = self.rng.u32(..bits_of(ty));
                let args = vec![self.value(ty), self.operand(ty), self.case.literal(scale, &Type::int(32))];
                let op = MulFix { signed: self.rng.bool(), saturating: true };
                self.lane_op(op, args, ty)
            }
            _ => self.overflow(ty, 0),
        }
    }

    /// A field of an operation on `ty` that tells of overflow.
    fn overflow(&mut self, ty: &Type, field: u32) -> Value {
        let (op, fields) = (pick(self.rng, &OVERFLOWS), vec![ty.clone(), at_width(ty, 1)]);
        let args = vec![self.value(ty), self.operand(ty)];
        let both = self.lane_op(op, args, &Type::Struct(fields.clone()));
        [0, 1].map(|index| self.emit(Op::ExtractValue(vec![index]), vec![both], &fields[index as usize]))
            [field as usize]
    }

    fn condition(&mut self, ty: &Type) -> Value {
        let compared = at_width(ty, self.any_width());
        if self.rng.u8(..6) == 0 {
            return self.overflow(&compared, 1);
        }
        let (args, predicate) =
            (vec![self.value(&compared), self.operand(&compared)], pick(self.rng, &IntPredicate::ALL));
        self.lane_op(ICmp(predicate), args, ty)
    }

    fn cast(&mut self, ty: &Type) -> Option<Value> {
        let others = [self.any_width(), self.any_width(), 1, bits_of(ty).div_ceil(2), (2 * bits_of(ty)).min(128)];
        let from = Some(pick(self.rng, &others)).filter(|from| *from != bits_of(ty))?;
        let op = if from > bits_of(ty) { Trunc } else { pick(self.rng, &[ZExt, SExt]) };
        let args = vec![self.value(&at_width(ty, from))];
        Some(self.lane_op(op, args, ty))
    }

    fn select(&mut self, ty: &Type) -> Value {
        let condition = if self.rng.u8(..4) == 0 { Type::int(1) } else { at_width(ty, 1) };
        let args = vec![self.value(&condition), self.operand(ty), self.operand(ty)];
        self.lane_op(Select, args, ty)
    }

    /// Arms that a branch or a switch chooses among, and the phi at which they meet.
    fn branch(&mut self, ty: &Type) -> Value {
        let bits = if self.rng.u8(..3) == 0 { self.any_width() } else { 1 };
        let (on, first) = (self.value(&Type::int(bits)), word::corner(self.rng, bits));
        let count = if bits < 4 { 1 } else { self.rng.u32(2..7) };
        let (head, known) = (self.case.body.blocks.len(), self.available.len());
        self.case.body.end_block(Exit::Unreachable, Span::default());
        let (mut starts, mut ends, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..=count {
            starts.push(BlockId(self.case.body.blocks.len()));
            values.push(self.operand(ty));
            ends.push(BlockId(self.case.body.blocks.len()));
            self.case.body.end_block(Exit::Unreachable, Span::default());
            self.available.truncate(known);
        }
        let blocks = &mut self.case.body.blocks;
        let join = BlockId(blocks.len());
        ends.iter().for_each(|end| blocks[end.0].exit = Exit::Jump(join));
        let cases = (0..count).map(|step| word::truncate(&first + step, bits).into()).zip(starts[1..].iter().copied());
        blocks[head].exit = Exit::Switch { on, cases: cases.collect(), default: starts[0] };
        self.emit(Op::Phi(ends), values, ty)
    }

    fn across_lanes(&mut self, ty: &Type) -> Option<Value> {
        let (bits, lanes, other_lanes) = (bits_of(ty), ty.lane_count() as u32, pick(self.rng, &self.lane_counts));
        let (other, is_vector) = (vector(other_lanes, bits), matches!(ty, Type::Vector(..)));
        let (op, args) = match self.rng.u8(..6) {
            0 => {
                let lane =
                    Some(pick(self.rng, &[1, 8, 16, 32, 64])).filter(|lane| (lanes * bits).is_multiple_of(*lane))?;
                let count = Some(lanes * bits / lane).filter(|count| *count <= 32)?;
                (Op::Bitcast, vec![self.value(&if count == 1 { Type::int(lane) } else { vector(count, lane) })])
            }
            1 if is_vector => {
                (Op::InsertElement, vec![self.operand(ty), self.operand(&Type::int(bits)), self.index(lanes)])
            }
            _ if is_vector => {
                (Op::Shuffle(self.mask(lanes, other_lanes)), vec![self.value(&other), self.operand(&other)])
            }
            1..4 => (Op::ExtractElement, vec![self.value(&other), self.index(other_lanes)]),
            _ => (Op::Reduce(pick(self.rng, &REDUCTIONS)), vec![self.value(&other)]),
        };
        Some(self.emit(op, args, ty))
    }

    fn index(&mut self, lanes: u32) -> Value {
        if self.rng.u8(..6) == 0 {
            self.value(&Type::int(32))
        } else {
            self.case.literal(self.rng.u32(..lanes), &Type::int(32))
        }
    }

    /// Mostly regular, as the masks that have instructions of their own are.
    pub fn mask(&mut self, lanes: u32, source_lanes: u32) -> Vec<Option<u32>> {
        let (kind, start, step) = (self.rng.u8(..6), self.rng.u32(..2 * source_lanes), self.rng.u32(..4));
        let has_holes = self.rng.u8(..4) == 0;
        let index = |rng: &mut Rng, lane: u32| match kind {
            0 => start + step * lane,
            1 => lane ^ start,
            2 => start + lane / 2 + lane % 2 * source_lanes,
            3 => lane + rng.u32(..2) * source_lanes,
            _ => rng.u32(..2 * source_lanes),
        };
        (0..lanes)
            .map(|lane| Some(index(self.rng, lane) % (2 * source_lanes)).filter(|_| !has_holes || self.rng.u8(..4) > 0))
            .collect()
    }
}
