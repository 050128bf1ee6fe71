//! Whole values: how lanes are combined, moved and regrouped.

use num_bigint::{BigInt, BigUint};
use num_traits::{One, ToPrimitive};

use super::machine::{Halt, Machine};
use super::{Failure, Freedom, Lane, Position, Scalars, float, integer};
use crate::ir::{Body, LaneOp, Node, Op, Restriction, Scalar, Type, class, word};

impl Machine<'_> {
    /// The lanes of a node that is given its operands.
    pub(super) fn operate(
        &mut self,
        body: &Body,
        node: &Node,
        args: &[Vec<Lane>],
        at: Position,
    ) -> Result<Vec<Lane>, Halt> {
        let widest = node.args.iter().map(|&arg| &body[arg].ty).chain([&node.ty]).filter_map(Type::element);
        let widest = widest.map(|scalar| scalar.width().fixed()).max().unwrap_or(1);
        self.spend(node.ty.lane_count() * widest.div_ceil(256) as usize)?;
        let widths = || node.ty.scalars().into_iter().map(|scalar| scalar.data_width().fixed());
        let number = |value: &BigInt| widths().map(|width| Lane::of(word::wrap(value, width))).collect();
        Ok(match &node.op {
            Op::Literal(value) => number(value),
            Op::Size(size) => number(&size.offset().into()),
            Op::BigEndian => number(&self.big_endian.into()),
            Op::Poison => vec![self.poison("it is the constant `poison`", false); node.ty.lane_count()],
            Op::Undef => widths().enumerate().map(|(lane, width)| self.read_undef(at.lane(lane), width)).collect(),
            Op::Copy | Op::Aggregate => args.concat(),
            Op::Splat => vec![args[0][0].clone(); node.ty.lane_count()],
            Op::Lane(LaneOp::Select) => self.select(node, args, at)?,
            Op::Lane(op) => {
                let types = (element(&body[node.args[0]].ty), element(node.ty.leaves()[0]));
                let count = args[0].len();
                let mut lanes = vec![Lane::of(0u8); node.ty.lane_count()];
                for lane in 0..count {
                    let operands: Vec<&Lane> = args.iter().map(|arg| &arg[lane % arg.len()]).collect();
                    let results = self.scalar(*op, node, &operands, types, at.lane(lane))?;
                    lanes.iter_mut().skip(lane).step_by(count).zip(results).for_each(|(place, result)| *place = result);
                }
                lanes
            }
            Op::Reduce(op) => {
                let (lanes, types) = (args.concat(), (element(&node.ty), element(&node.ty)));
                let mut total = lanes[0].clone();
                if lanes.len() == 1 && !node.flags.is_empty() {
                    [total, _] = self.scalar(LaneOp::FCopy, node, &[&total], types, at.lane(0))?;
                }
                for (lane, next) in lanes.iter().enumerate().skip(1) {
                    [total, _] = self.scalar(*op, node, &[&total, next], types, at.lane(lane))?;
                }
                if node.has_open_order(lanes.len()) && total.bits.is_some() {
                    total.bits = self.last_in_another_order(&lanes, types.0, at.lane(lanes.len())).or(total.bits);
                }
                vec![total]
            }
            Op::Freeze => {
                let lanes = args[0].iter().zip(widths()).enumerate();
                lanes
                    .map(|(index, (lane, width))| {
                        Lane::of(
                            lane.bits
                                .clone()
                                .unwrap_or_else(|| self.chooser.choose(at.lane(index).run_site, Freedom::Once, width)),
                        )
                    })
                    .collect()
            }
            Op::Bitcast => self.bitcast(&args[0], &body[node.args[0]].ty, &node.ty),
            Op::ExtractElement => {
                let index = &args[1][0];
                let lane = self
                    .lane_number(index, args[0].len())
                    .map_or(Lane { bits: None, varies: false }, |lane| args[0][lane].clone());
                vec![Lane { varies: lane.varies || index.varies, ..lane }]
            }
            Op::InsertElement => {
                let (mut lanes, index) = (args[0].clone(), &args[2][0]);
                match self.lane_number(index, lanes.len()) {
                    Some(lane) => lanes[lane] = args[1][0].clone(),
                    None => lanes.iter_mut().for_each(|lane| lane.bits = None),
                }
                lanes.into_iter().map(|lane| Lane { varies: lane.varies || index.varies, ..lane }).collect()
            }
            Op::Shuffle(mask) => {
                let picked = mask
                    .iter()
                    .cycle()
                    .take(node.ty.lane_count())
                    .map(|index| index.and_then(|index| args.iter().flatten().nth(index as usize)));
                picked
                    .map(|lane| {
                        lane.cloned().unwrap_or_else(|| self.poison("the shuffle mask makes this lane poison", false))
                    })
                    .collect()
            }
            Op::ExtractValue(path) => args[0][body[node.args[0]].ty.field_lanes(path)].to_vec(),
            Op::InsertValue(path) => {
                let mut lanes = args[0].clone();
                lanes.splice(node.ty.field_lanes(path), args[1].iter().cloned());
                lanes
            }
            Op::Restrict(restriction) => args[0]
                .iter()
                .zip(node.ty.scalars())
                .map(|(lane, scalar)| self.restrict(restriction, lane, scalar))
                .collect(),
            Op::Assume => match &args[0][0].bits {
                Some(bits) if bits.is_one() => Vec::new(),
                _ => return Err(self.undefined("the assumption does not hold")),
            },
            Op::Holds => {
                let holds = args[0].iter().all(|lane| lane.bits.as_ref().is_none_or(BigUint::is_one));
                vec![Lane { bits: Some(holds.into()), varies: args[0].iter().any(|lane| lane.varies) }]
            }
            Op::Apply(expansion) => self.nested(&expansion.body, args, at)?,
            Op::Lanes(inner) => {
                let (mut args, mut lanes) = (args.to_vec(), Vec::new());
                for lane in 0..node.ty.lane_count() {
                    args.push(vec![Lane::of(lane)]);
                    lanes.extend(self.nested(inner, &args, at.lane(lane))?);
                    args.pop();
                }
                lanes
            }
            Op::Memory(op) => self.on_pointers(body, node, op, args),
            Op::Input(_) | Op::Phi(_) | Op::NoUndef | Op::Explored | Op::Call(_) | Op::Unwound => {
                unreachable!("`{}` depends on the run", node.op.name())
            }
        })
    }

    fn nested(&mut self, body: &Body, args: &[Vec<Lane>], at: Position) -> Result<Vec<Lane>, Halt> {
        let mut values: Vec<Vec<Lane>> = Vec::new();
        for (index, node) in body.nodes.iter().enumerate() {
            let operands: Vec<Vec<Lane>> = node.args.iter().map(|arg| values[arg.0].clone()).collect();
            values.push(match node.op {
                Op::Input(input) => args[input].clone(),
                _ => self.operate(body, node, &operands, at.node(index))?,
            });
        }
        Ok(body.results().iter().flat_map(|result| values[result.0].clone()).collect())
    }

    /// Both results of one lane. An operation with one result has poison for its second.
    fn scalar(
        &mut self,
        op: LaneOp,
        node: &Node,
        args: &[&Lane],
        (from, to): (&Scalar, &Scalar),
        at: Position,
    ) -> Result<[Lane; 2], Halt> {
        let varies = args.iter().any(|arg| arg.varies);
        let bits: Vec<Option<&BigUint>> = args.iter().map(|arg| arg.bits.as_ref()).collect();
        let Some(args) = bits.iter().copied().collect::<Option<Vec<_>>>() else {
            return match integer::trap_on_poison(op, node.flags, &bits, from.width().fixed()) {
                Some(cause) => Err(self.undefined(cause)),
                None => Ok([None, None].map(|bits| Lane { bits, varies })),
            };
        };
        let (site, freedom) = at.choice(varies);
        let choose = &mut |slot: usize, width: u32| self.chooser.choose(site.slot(slot), freedom, width);
        let scalars = Scalars { args, flags: node.flags, from, to, choose };
        let is_float = from.format().or(to.format()).is_some();
        match if is_float { float::compute(op, scalars) } else { integer::compute(op, scalars) } {
            Ok((first, second)) => Ok([Some(first), second].map(|bits| Lane { bits, varies })),
            Err(Failure::Poison(cause)) => Ok([self.poison(cause, varies), Lane { bits: None, varies }]),
            Err(Failure::Undefined(cause)) => Err(self.undefined(cause)),
        }
    }

    /// The number that a reduction with a signalling NaN takes last, unless it keeps to the written order.
    fn last_in_another_order(&mut self, lanes: &[Lane], scalar: &Scalar, at: Position) -> Option<BigUint> {
        let class = |lane: &Lane| Some(scalar.format()?.classify(lane.bits.as_ref()?.to_u128()?));
        lanes.iter().find(|lane| class(lane) == Some(class::SNAN))?;
        let (site, freedom) = at.choice(lanes.iter().any(|lane| lane.varies));
        let last = lanes.get(self.chooser.choose(site.slot(0), freedom, 16).to_usize()?.checked_sub(1)?)?;
        last.bits.clone().filter(|_| class(last).is_some_and(|class| class & class::NAN == 0))
    }

    fn select(&mut self, node: &Node, args: &[Vec<Lane>], at: Position) -> Result<Vec<Lane>, Halt> {
        let mut lanes = Vec::new();
        for (lane, scalar) in node.ty.scalars().into_iter().enumerate() {
            let condition = &args[0][lane % args[0].len()];
            let mut chosen = match &condition.bits {
                Some(bits) => args[if bits.is_one() { 1 } else { 2 }][lane].clone(),
                None => condition.clone(),
            };
            chosen.varies |= condition.varies;
            if !node.flags.is_empty() {
                [chosen, _] = self.scalar(LaneOp::FCopy, node, &[&chosen], (scalar, scalar), at.lane(lane))?;
            }
            lanes.push(chosen);
        }
        Ok(lanes)
    }

    fn restrict(&mut self, restriction: &Restriction, lane: &Lane, scalar: &Scalar) -> Lane {
        let Some(bits) = &lane.bits else { return lane.clone() };
        let width = scalar.width().fixed();
        let cause =
            match restriction {
                Restriction::Ranges(ranges) => {
                    let mut ranges = ranges.iter().map(|(low, high)| (word::wrap(low, width), word::wrap(high, width)));
                    let is_inside = ranges.any(|(low, high)| {
                        if low <= high { low <= *bits && *bits < high } else { low <= *bits || *bits < high }
                    });
                    (!is_inside).then_some("the value is outside its `range`")
                }
                Restriction::NonNull => {
                    let address = word::truncate(bits.clone(), scalar.space().map_or(width, |space| space.index_width));
                    (address.bits() == 0).then_some("a `nonnull` pointer is null")
                }
                Restriction::Aligned(zeros) => {
                    let address = word::truncate(bits.clone(), scalar.data_width().fixed());
                    let is_misaligned = address.trailing_zeros().is_some_and(|own| own < u64::from(*zeros));
                    is_misaligned.then_some("the pointer lacks the alignment that `align` promises")
                }
                Restriction::NoFloatClass(mask) => {
                    let class = scalar.format().zip(bits.to_u128()).map_or(0, |(format, bits)| format.classify(bits));
                    (class & mask != 0).then_some("the value is of a class that `nofpclass` forbids")
                }
            };
        cause.map_or_else(|| lane.clone(), |cause| self.poison(cause, lane.varies))
    }

    fn lane_number(&mut self, index: &Lane, count: usize) -> Option<usize> {
        let number = index.bits.as_ref()?.to_usize().filter(|number| *number < count);
        if number.is_none() {
            self.poison("the lane index is out of range", index.varies);
        }
        number
    }

    /// As if stored and loaded again, bit by bit.
    fn bitcast(&self, lanes: &[Lane], from: &Type, to: &Type) -> Vec<Lane> {
        let (from_width, to_width) = (element(from).width().fixed() as usize, element(to).width().fixed() as usize);
        // Big-endian memory holds a lane's highest bit first.
        let significance = |place: usize, width: usize| {
            (if self.big_endian { width - 1 - place % width } else { place % width }) as u64
        };
        let mut result = vec![Lane::of(0u8); to.lane_count()];
        for place in 0..lanes.len() * from_width {
            let (old, new) = (&lanes[place / from_width], &mut result[place / to_width]);
            new.varies |= old.varies;
            match (&old.bits, &mut new.bits) {
                (Some(old), Some(new)) => {
                    new.set_bit(significance(place, to_width), old.bit(significance(place, from_width)))
                }
                _ => new.bits = None,
            }
        }
        result
    }
}

fn element(ty: &Type) -> &Scalar {
    ty.element().expect("the operation is on scalars or vectors")
}
