//! Whole values: how lanes are combined, moved and regrouped.

use super::memory::Pointer;
use super::{Effect, Encoder, Lane, Operation, Place, TooLarge};
use crate::ir::{Body, Flags, LaneOp, Node, Op, Restriction, Scalar, Size, Type};
use crate::term::{FALSE, TRUE, Term, Width};

/// A lane of a longer vector is picked by the bits of its index.
const LONGEST_CHAIN: usize = 16;

impl Encoder {
    /// The lanes of a node that is given its operands, and the condition for its UB.
    pub(super) fn operate(
        &mut self,
        body: &Body,
        node: &Node,
        args: &[Vec<Lane>],
        place: Place,
    ) -> Result<(Vec<Lane>, Term), TooLarge> {
        let count = node.ty.lane_count();
        self.spend(count + 1)?;
        let operand_type = |index: usize| &body[node.args[index]].ty;
        let mut ub = FALSE;
        let lanes = match &node.op {
            Op::Literal(_) | Op::Size(_) | Op::BigEndian | Op::Poison | Op::Undef => {
                let scalars = node.ty.scalars().into_iter().enumerate();
                scalars
                    .map(|(lane, scalar)| self.constant(&node.op, scalar, place.map(|site| site.lane(lane))))
                    .collect()
            }
            Op::Copy | Op::Aggregate => args.concat(),
            Op::Splat => vec![args[0][0]; count],
            Op::Lane(LaneOp::Select) => {
                let scalars = node.ty.scalars().into_iter().enumerate();
                scalars
                    .map(|(lane, scalar)| {
                        let operands = [0, 1, 2].map(|index| lane_of(&args[index], lane));
                        self.select(operands, node.flags, scalar, place.map(|site| site.lane(lane)))
                    })
                    .collect()
            }
            Op::Lane(op) => {
                let (from, to) = (element(operand_type(0)), element(node.ty.leaves()[0]));
                let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
                for lane in 0..args[0].len() {
                    let args: Vec<Lane> = args.iter().map(|arg| lane_of(arg, lane)).collect();
                    let operation = Operation {
                        args: &args,
                        flags: node.flags,
                        from,
                        to,
                        place: place.map(|site| site.lane(lane)),
                    };
                    let (first, second, lane_ub) = self.scalar(*op, &operation);
                    firsts.push(first);
                    seconds.extend(second);
                    ub = self.terms.or(ub, lane_ub);
                }
                [firsts, seconds].concat()
            }
            Op::Reduce(op) => {
                let (lanes, scalar) = (args.concat(), element(&node.ty));
                let operation = |args, lane| Operation {
                    args,
                    flags: node.flags,
                    from: scalar,
                    to: scalar,
                    place: place.map(|site| site.lane(lane)),
                };
                // Even a single lane is subject to the flags.
                let mut total = if node.flags.is_empty() || lanes.len() > 1 {
                    lanes[0]
                } else {
                    self.scalar(LaneOp::FCopy, &operation(&lanes, 0)).0
                };
                for (lane, &next) in lanes.iter().enumerate().skip(1) {
                    total = self.scalar(*op, &Operation { args: &[total, next], ..operation(&lanes, lane) }).0;
                }
                if node.has_open_order(lanes.len()) {
                    total.bits = self.in_any_order(&operation(&lanes, lanes.len()), total.bits);
                }
                vec![Lane { bits: self.regrouped(*op, total.bits), ..total }]
            }
            Op::Freeze => (args[0].iter().zip(node.ty.scalars()).enumerate())
                .map(|(index, (&lane, scalar))| self.freeze(lane, scalar, place.map(|site| site.lane(index))))
                .collect(),
            Op::Bitcast => self.bitcast(&args[0], &node.ty),
            Op::ExtractElement => vec![self.extract_element(&args[0], args[1][0])],
            Op::InsertElement => self.insert_element(&args[0], args[1][0], args[2][0]),
            Op::Shuffle(mask) => {
                let (both, hole) = (args.concat(), self.constant(&Op::Poison, element(&node.ty), place));
                mask.iter()
                    .cycle()
                    .take(count)
                    .map(|index| index.and_then(|index| both.get(index as usize)).copied().unwrap_or(hole))
                    .collect()
            }
            Op::ExtractValue(path) => args[0][operand_type(0).field_lanes(path)].to_vec(),
            Op::InsertValue(path) => {
                let mut lanes = args[0].clone();
                lanes[node.ty.field_lanes(path)].copy_from_slice(&args[1]);
                lanes
            }
            Op::Restrict(restriction) => args[0]
                .iter()
                .zip(node.ty.scalars())
                .map(|(&lane, scalar)| self.restrict(restriction, lane, scalar))
                .collect(),
            Op::Assume => {
                ub = self.terms.implies(args[0][0].bits, args[0][0].poison);
                Vec::new()
            }
            Op::Holds => {
                let facts: Vec<Term> = args[0].iter().map(|lane| self.terms.or(lane.poison, lane.bits)).collect();
                let undef = self.terms.any(args[0].iter().map(|lane| lane.undef));
                vec![Lane { bits: self.terms.all(facts), poison: FALSE, undef }]
            }
            Op::Apply(expansion) => return self.nested(&expansion.body, args, place),
            Op::Lanes(inner) => {
                let (mut args, mut lanes) = ([args, &[Vec::new()]].concat(), Vec::new());
                for lane in 0..count {
                    args[node.args.len()] = vec![Lane::defined(self.terms.constant(lane, Width::Fixed(64)))];
                    let (result, lane_ub) = self.nested(inner, &args, place.map(|site| site.lane(lane)))?;
                    lanes.extend(result);
                    ub = self.terms.or(ub, lane_ub);
                }
                lanes
            }
            Op::Input(_) | Op::Phi(_) | Op::NoUndef | Op::Explored | Op::Call(_) | Op::Unwound | Op::Memory(_) => {
                unreachable!("`{}` depends on the run", node.op.name())
            }
        };
        Ok((lanes, ub))
    }

    /// Evaluates each node once, so that all uses of an operand agree.
    fn nested(&mut self, body: &Body, args: &[Vec<Lane>], place: Place) -> Result<(Vec<Lane>, Term), TooLarge> {
        let (mut values, mut ub): (Vec<Vec<Lane>>, Term) = (Vec::new(), FALSE);
        for (index, node) in body.nodes.iter().enumerate() {
            if let Op::Input(input) = node.op {
                values.push(args[input].clone());
                continue;
            }
            let operands: Vec<Vec<Lane>> = node.args.iter().map(|arg| values[arg.0].clone()).collect();
            let (lanes, node_ub) = self.operate(body, node, &operands, place.map(|site| site.node(index)))?;
            values.push(lanes);
            ub = self.terms.or(ub, node_ub);
        }
        Ok((body.results().iter().flat_map(|result| values[result.0].clone()).collect(), ub))
    }

    fn constant(&mut self, op: &Op, scalar: &Scalar, place: Place) -> Lane {
        let width = self.width_of(scalar);
        match op {
            Op::Literal(value) => Lane::defined(self.terms.constant(value.clone(), width)),
            Op::Size(size) => Lane::defined(self.terms.number(size, width)),
            Op::BigEndian => Lane::defined(self.terms.constant(u8::from(self.big_endian), width)),
            Op::Undef => Lane { bits: self.any_lane(place.read, place.live, scalar), poison: FALSE, undef: TRUE },
            _ => Lane { bits: self.terms.zero(width), poison: TRUE, undef: FALSE },
        }
    }

    /// Poison in any operand reaches both results.
    fn scalar(&mut self, op: LaneOp, operation: &Operation) -> (Lane, Option<Lane>, Term) {
        let is_float = op.takes_floats() || matches!(op, LaneOp::IntToFp { .. });
        let Effect { bits, second, poison, ub } =
            if is_float { self.float(op, operation) } else { self.integer(op, operation) };
        let bits = self.chained(op, bits, operation.args);
        let first = self.tainted(Lane { bits, poison, undef: FALSE }, operation.args);
        (first, second.map(|bits| Lane { bits, ..first }), ub)
    }

    /// The arm that is not chosen has no say, in poison or in fast-math flags.
    fn select(&mut self, [condition, then, otherwise]: [Lane; 3], flags: Flags, scalar: &Scalar, place: Place) -> Lane {
        let chosen = self.pick(condition.bits, then, otherwise);
        let chosen = self.tainted(chosen, &[condition]);
        if flags.is_empty() {
            return chosen;
        }
        self.scalar(LaneOp::FCopy, &Operation { args: &[chosen], flags, from: scalar, to: scalar, place }).0
    }

    fn freeze(&mut self, lane: Lane, scalar: &Scalar, place: Place) -> Lane {
        if lane.poison == FALSE {
            return Lane::defined(lane.bits);
        }
        let any = self.any_lane(place.once, false, scalar);
        Lane::defined(self.terms.ite(lane.poison, any, lane.bits))
    }

    fn restrict(&mut self, restriction: &Restriction, lane: Lane, scalar: &Scalar) -> Lane {
        let terms = &mut self.terms;
        let address = scalar.tracked_space().map_or(lane.bits, |space| {
            let address = Pointer::of(terms, lane.bits, space).at.address;
            terms.slice(address, 0, space.index_width)
        });
        let broken = match restriction {
            Restriction::NoFloatClass(mask) => {
                terms.in_class(scalar.format().expect("`nofpclass` is on floats"), lane.bits, *mask)
            }
            Restriction::NonNull => terms.equals(address, 0),
            Restriction::Aligned(0) => FALSE,
            Restriction::Aligned(bits) => {
                let low = terms.slice(address, 0, terms.bits(address).min(*bits));
                terms.is_nonzero(low)
            }
            Restriction::Ranges(ranges) => {
                let inside: Vec<Term> = ranges
                    .iter()
                    .map(|(low, high)| {
                        let (start, length) =
                            (terms.constant_like(low.clone(), lane.bits), terms.constant_like(high - low, lane.bits));
                        let offset = terms.sub(lane.bits, start);
                        terms.ult(offset, length)
                    })
                    .collect();
                let inside = terms.any(inside);
                terms.not(inside)
            }
        };
        Lane { poison: terms.or(lane.poison, broken), ..lane }
    }

    /// A lane of the result is poison if it overlaps a poison lane of the operand.
    fn bitcast(&mut self, lanes: &[Lane], to: &Type) -> Vec<Lane> {
        let (count, size) = (to.lane_count(), element(to).width());
        let width = self.terms.intern_size(&size);
        let mut high_first: Vec<Term> = lanes.iter().map(|lane| lane.bits).collect();
        if !self.big_endian {
            high_first.reverse();
        }
        let whole = self.terms.concat_all(&high_first);
        let regrouped = (0..count).map(|index| {
            let from_low = if self.big_endian { count - 1 - index } else { index };
            let offset = self.terms.intern_size(&size.times(from_low as i64));
            let bits = self.terms.extract(whole, offset, width);
            let overlapped = index * lanes.len() / count..((index + 1) * lanes.len()).div_ceil(count);
            self.tainted(Lane::defined(bits), &lanes[overlapped])
        });
        regrouped.collect()
    }

    /// `index`, wide enough to be compared with any lane number, and whether it is past the end.
    fn lane_number(&mut self, index: Lane, count: usize) -> (Term, Lane) {
        let needed = Size::of(usize::BITS - count.leading_zeros());
        let own = self.terms.size_of(index.bits);
        let width = if self.terms.at_most(&needed, &own) { own } else { &own + &needed };
        let width = self.terms.intern_size(&width);
        let (number, end) = (self.terms.zext(index.bits, width), self.terms.constant(count, width));
        let past_end = self.terms.ule(end, number);
        (number, Lane { poison: self.terms.or(index.poison, past_end), ..index })
    }

    fn extract_element(&mut self, lanes: &[Lane], index: Lane) -> Lane {
        let (number, index) = self.lane_number(index, lanes.len());
        let known = self.terms.exact_size(number).and_then(|number| number.as_constant());
        let chosen = match known {
            Some(known) => *lanes.get(known as usize).unwrap_or(&lanes[0]),
            None if lanes.len() > LONGEST_CHAIN && self.terms.width(number).fixed().is_some() => {
                (0..self.terms.bits(number).min(lanes.len().ilog2() + 1)).fold(lanes.to_vec(), |lanes, place| {
                    let is_odd = self.terms.slice(number, place, 1);
                    lanes.chunks(2).map(|pair| self.pick(is_odd, pair[pair.len() - 1], pair[0])).collect()
                })[0]
            }
            None => lanes.iter().enumerate().skip(1).fold(lanes[0], |others, (position, &lane)| {
                let is_here = self.terms.equals(number, position);
                self.pick(is_here, lane, others)
            }),
        };
        self.tainted(chosen, &[index])
    }

    fn insert_element(&mut self, lanes: &[Lane], new: Lane, index: Lane) -> Vec<Lane> {
        let (number, index) = self.lane_number(index, lanes.len());
        let updated = lanes.iter().enumerate().map(|(position, &old)| {
            let is_here = self.terms.equals(number, position);
            let chosen = self.pick(is_here, new, old);
            self.tainted(chosen, &[index])
        });
        updated.collect()
    }
}

fn element(ty: &Type) -> &Scalar {
    ty.element().expect("the operation is on scalars or vectors")
}

/// A scalar operand serves every lane.
fn lane_of(value: &[Lane], lane: usize) -> Lane {
    value[if value.len() == 1 { 0 } else { lane }]
}
