//! Values as people read them, and as `run` takes them.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::names::Names;
use crate::eval::{Datum, Lane, Location, Pointer};
use crate::ir::{FloatFormat, Scalar, Type, class, ieee, word};

/// A vector with more lanes than this is shown around the one that matters.
const MOST_LANES: usize = 8;

pub fn data(lanes: &[Lane]) -> Vec<Datum> {
    lanes.iter().map(|lane| lane.bits.clone().map_or(Datum::Poison, Datum::Bits)).collect()
}

fn float(format: FloatFormat, bits: u128) -> String {
    let sign = if bits & format.sign_bit() == 0 { "" } else { "-" };
    match format.classify(bits) {
        class::SNAN => format!("{sign}snan"),
        class::QNAN => format!("{sign}nan"),
        class::NINF | class::PINF => format!("{sign}inf"),
        _ => {
            let text = ieee::print(format, bits).to_lowercase();
            if text.contains(['.', 'e']) { text } else { format!("{text}.0") }
        }
    }
}

/// Of a pointer, its address.
fn data_of(bits: &BigUint, scalar: &Scalar) -> (BigUint, u32) {
    let width = scalar.data_width().fixed();
    (word::truncate(bits.clone(), width), width)
}

pub fn hex(bits: &BigUint, scalar: &Scalar) -> String {
    let (bits, width) = data_of(bits, scalar);
    format!("0x{bits:0digits$x}", digits = width.div_ceil(4) as usize)
}

fn each(values: &[BigUint], separator: &str, show: impl Fn(&Datum) -> String) -> String {
    values.iter().map(|bits| show(&Datum::Bits(bits.clone()))).collect::<Vec<_>>().join(separator)
}

/// Integers are signed, as in LLVM IR.
pub fn short(datum: &Datum, scalar: &Scalar) -> String {
    match (datum, scalar) {
        (Datum::Undef, _) => "undef".to_owned(),
        (Datum::OneOf(values), _) => each(values, "|", |lane| short(lane, scalar)),
        (Datum::Poison, _) => "poison".to_owned(),
        (Datum::Bits(bits), Scalar::Float(format)) => {
            float(*format, bits.to_u128().expect("a float has at most 128 bits"))
        }
        (Datum::Bits(bits), _) if scalar.width().fixed() == 1 => bits.bit(0).to_string(),
        (Datum::Bits(bits), _) => {
            let (bits, width) = data_of(bits, scalar);
            word::signed(&bits, width).to_string()
        }
    }
}

/// Where a pointer with provenance points.
fn location(datum: &Datum, scalar: &Scalar) -> Option<Location> {
    let Datum::Bits(bits) = datum else { return None };
    Some(Pointer::of(bits, scalar.tracked_space()?).at)
}

/// In decimal and hexadecimal, or by name.
pub fn long(datum: &Datum, scalar: &Scalar, names: &Names) -> String {
    if let Some(at) = location(datum, scalar) {
        return names.location(at);
    }
    let (text, width) = (short(datum, scalar), scalar.width().fixed());
    match datum {
        Datum::OneOf(values) => {
            format!("partly undef: each read gives {}", each(values, " or ", |lane| long(lane, scalar, names)))
        }
        Datum::Bits(bits) if width > 128 && text.len() > 24 => hex(bits, scalar),
        Datum::Bits(bits) if width > 128 => {
            format!("{text} (0x{bits:x})").chars().take(text.len() + if bits.bits() > 128 { 0 } else { 40 }).collect()
        }
        Datum::Bits(bits) if text.starts_with('-') && scalar.format().is_none() && width <= 32 => {
            format!("{text} ({}, unsigned {bits})", hex(bits, scalar))
        }
        Datum::Bits(bits) if width > 1 => format!("{text} ({})", hex(bits, scalar)),
        _ => text,
    }
}

/// A whole value. In a vector, lane `marked` is set off, and given in hexadecimal too.
pub fn whole(lanes: &[Datum], ty: &Type, marked: Option<usize>, names: &Names) -> String {
    match ty {
        Type::Void => "void".to_owned(),
        Type::Scalar(scalar) => long(&lanes[0], scalar, names),
        Type::Vector(_, scalar) => {
            let marked = marked.filter(|_| lanes.len() > 1);
            let start = marked.unwrap_or(0).saturating_sub(MOST_LANES / 2).min(lanes.len().saturating_sub(MOST_LANES));
            let shown = if marked.is_some() { start..lanes.len().min(start + MOST_LANES) } else { 0..lanes.len() };
            let texts = shown.clone().map(|lane| {
                if marked == Some(lane) {
                    format!("[{}]", long(&lanes[lane], scalar, names))
                } else {
                    location(&lanes[lane], scalar).map_or_else(|| short(&lanes[lane], scalar), |at| names.location(at))
                }
            });
            let gap = |is_there: bool| is_there.then(|| "…".to_owned());
            let items: Vec<String> =
                gap(shown.start > 0).into_iter().chain(texts).chain(gap(shown.end < lanes.len())).collect();
            format!("<{}>", items.join(", "))
        }
        Type::Struct(_) | Type::Array(..) => {
            let fields = (0..).map_while(|index| {
                Some(whole(&lanes[ty.field(index).map(|_| ty.field_lanes(&[index]))?], ty.field(index)?, None, names))
            });
            format!("{{ {} }}", fields.collect::<Vec<_>>().join(", "))
        }
    }
}

/// As an argument of `run`: floats by their bits, and lanes joined by commas.
pub fn argument(lanes: &[Datum], ty: &Type, names: &Names) -> String {
    let mut texts: Vec<String> = lanes
        .iter()
        .zip(ty.scalars())
        .map(|(lane, scalar)| location(lane, scalar).map_or_else(|| exact(lane, scalar), |at| names.word(at)))
        .collect();
    if texts.iter().all(|text| *text == texts[0]) && matches!(ty, Type::Vector(..)) {
        texts.truncate(1);
    }
    texts.join(",")
}

fn exact(lane: &Datum, scalar: &Scalar) -> String {
    match lane {
        Datum::OneOf(values) => each(values, "|", |lane| exact(lane, scalar)),
        Datum::Bits(bits) if scalar.format().is_some() || word::signed(bits, scalar.width().fixed()).bits() > 32 => {
            hex(bits, scalar)
        }
        _ => short(lane, scalar),
    }
}
