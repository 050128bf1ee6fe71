//! The oddest kind of value that a counterexample rests on, and the search for one that rests on less.

use num_traits::ToPrimitive;

use super::counterexample::{Counterexample, Needs, Run};
use crate::encode::{Given, Obligation};
use crate::eval::{Datum, Difference, Ending, Lane};
use crate::ir::{Body, FloatFormat, Op, Rewrite, Scalar, Size, Type, Undef, class};
use crate::term::Term;

impl Needs {
    pub fn of(found: &Counterexample) -> Needs {
        let inputs = found.inputs.iter().zip(&found.rewrite.inputs);
        let given = inputs.flat_map(|(lanes, input)| lanes.iter().zip(input.ty.scalars()));
        let answered = found.answers.iter().map(|(datum, scalar)| (datum, scalar));
        let read = found.source.footprint.bytes.iter().chain(&found.target.footprint.bytes);
        let byte = &Scalar::Int(Size::of(8));
        let answered = answered.chain(read.filter_map(|key| Some((&found.world.bytes.get(key)?.datum, byte))));
        let runs = [(&found.rewrite.source, &found.source), (&found.rewrite.target, &found.target)];
        let computed = runs.into_iter().flat_map(|(body, run)| floats(body, run));
        let is_signalling = |(format, bits): (FloatFormat, u128)| format.classify(bits) == class::SNAN;
        let reads_undef = found.target.trace.iter().any(|(_, lanes, _)| lanes.iter().any(|lane| lane.varies));
        let needs = given.chain(answered).map(|(datum, scalar)| Needs::of_given(datum, scalar));
        let needs = needs.chain(reads_undef.then_some(Needs::Undef)).max().unwrap_or(Needs::Plain);
        match () {
            _ if needs == Needs::SignallingNan || computed.into_iter().any(is_signalling) => Needs::SignallingNan,
            _ if differs_in_payload(found) || runs.iter().any(|(body, run)| casts_a_nan(body, run)) => {
                Needs::NanPayload
            }
            _ => needs,
        }
    }

    fn of_given(datum: &Datum, scalar: &Scalar) -> Needs {
        match (datum, scalar.format()) {
            (Datum::Poison, _) => Needs::Poison,
            (Datum::Undef, _) => Needs::Undef,
            (Datum::OneOf(_), _) => Needs::PartialUndef,
            (Datum::Bits(bits), Some(format)) => match bits.to_u128().unwrap_or(0) {
                bits if format.classify(bits) == class::SNAN => Needs::SignallingNan,
                bits if format.is_nan(bits) && bits & !format.sign_bit() != format.preferred_nan() => Needs::NanPayload,
                _ => Needs::Plain,
            },
            (Datum::Bits(_), None) => Needs::Plain,
        }
    }
}

pub fn float_lanes<'l>(lanes: &'l [Lane], ty: &'l Type) -> impl Iterator<Item = (FloatFormat, u128)> + 'l {
    lanes.iter().zip(ty.scalars()).filter_map(|(lane, scalar)| Some((scalar.format()?, lane.bits.as_ref()?.to_u128()?)))
}

fn floats<'r>(body: &'r Body, run: &'r Run) -> impl Iterator<Item = (FloatFormat, u128)> + 'r {
    run.trace.iter().flat_map(|(value, lanes, _)| float_lanes(lanes, &body[*value].ty))
}

/// Whether the bits of a NaN that an operation has made are read as an integer.
fn casts_a_nan(body: &Body, run: &Run) -> bool {
    let cast = run.trace.iter().map(|(value, ..)| &body[*value]).filter(|node| node.op == Op::Bitcast);
    let cast: Vec<_> = cast.map(|node| node.args[0]).filter(|operand| body[*operand].chooses()).collect();
    let mut operands = run.trace.iter().filter(|(value, ..)| cast.contains(value));
    operands.any(|(value, lanes, _)| float_lanes(lanes, &body[*value].ty).any(|(format, bits)| format.is_nan(bits)))
}

/// Whether the lane that differs is a NaN on both sides.
fn differs_in_payload(found: &Counterexample) -> bool {
    let is_nan = |body: &Body, run: &Run| {
        let (lanes, ty, lane) = match (found.difference, &run.outcome.ending) {
            (Difference::Argument { call, argument, lane }, _) => {
                let call = run.outcome.calls.get(call)?;
                (&call.args[argument], &call.types[argument], lane)
            }
            (Difference::Result { result, lane }, Ending::Returned(values)) => {
                (&values[result], &body[body.blocks[run.last_block.0].exit.operands()[result]].ty, lane)
            }
            _ => return None,
        };
        Some(ty.scalars()[lane].format()?.is_nan(lanes[lane].bits.as_ref()?.to_u128()?))
    };
    [is_nan(&found.rewrite.source, &found.source), is_nan(&found.rewrite.target, &found.target)] == [Some(true); 2]
}

/// Makes the obligation for ever odder given values, each with the least that its counterexamples can need.
pub fn restrictions(
    rewrite: &Rewrite,
    obligation: &Obligation,
) -> impl Iterator<Item = (Needs, impl FnOnce() -> Obligation)> {
    let inputs =
        obligation.inputs.iter().zip(&rewrite.inputs).flat_map(|(lanes, input)| lanes.iter().zip(input.ty.scalars()));
    let givens = inputs.chain(obligation.answers.iter().map(|answer| (&answer.given, &answer.scalar)));
    let givens: Vec<(Given, Option<FloatFormat>)> = givens.map(|(given, scalar)| (*given, scalar.format())).collect();
    let floor = match obligation.undef {
        Undef::None => Needs::Plain,
        Undef::Lanes => Needs::Undef,
        Undef::Bits => Needs::PartialUndef,
    };
    let has_floats = givens.iter().any(|(_, format)| format.is_some());
    let steps = [(Needs::Plain, true), (Needs::Plain, false), (Needs::Poison, false)];
    let steps = steps.into_iter().filter(move |&step| has_floats || step == (Needs::Plain, false));
    steps.map(move |(allowed, bans_nans)| {
        let givens = givens.clone();
        (allowed.max(floor), move || restricted(obligation, &givens, allowed, bans_nans))
    })
}

fn restricted(
    obligation: &Obligation,
    givens: &[(Given, Option<FloatFormat>)],
    allowed: Needs,
    bans_nans: bool,
) -> Obligation {
    let mut restricted = obligation.clone();
    let terms = &mut restricted.terms;
    let mut banned: Vec<Term> =
        obligation.world.bytes.iter().filter(|_| allowed < Needs::Poison).map(|byte| byte.poison).collect();
    for &(given, format) in givens {
        banned.extend((allowed < Needs::Poison).then_some(given.poison));
        let Some(format) = format else { continue };
        let (is_nan, magnitude) = (terms.is_nan(format, given.bits), terms.float_abs(given.bits));
        let is_usual = terms.equals(magnitude, format.preferred_nan());
        banned.push(if bans_nans { is_nan } else { terms.and_not(is_nan, is_usual) });
    }
    let banned = terms.any(banned);
    restricted.applies = terms.and_not(obligation.applies, banned);
    restricted.violation = terms.and(restricted.applies, obligation.fault);
    restricted
}
