//! Values as they are typed on the command line.

use num_bigint::{BigInt, BigUint};
use num_traits::Num;

use super::memory_argument::{self, Place};
use crate::ir::{Scalar, Space, Type, ieee, word};

pub enum Lane {
    /// More than one value is a partly undef lane.
    OneOf(Vec<BigUint>),
    Undef,
    Poison,
    Pointer(Place, Space),
}

/// Lanes are joined by commas, with or without LLVM's brackets and types. One lane fills a vector.
pub fn value(text: &str, ty: &Type) -> Result<Vec<Lane>, String> {
    let plain = text.strip_prefix(&format!("{ty} ")).unwrap_or(text).replace(['<', '>', '{', '}', '[', ']'], " ");
    let (written, scalars): (Vec<&str>, _) = (plain.split(',').map(str::trim).collect(), ty.scalars());
    if written.len() != scalars.len() && written.len() != 1 {
        return Err(format!("it has {} lanes, not {}", written.len(), scalars.len()));
    }
    let lanes = written.iter().cycle().zip(scalars).map(|(text, scalar)| {
        match text.strip_prefix(&format!("{} ", Type::Scalar(scalar.clone()))).unwrap_or(text) {
            "undef" => Ok(Lane::Undef),
            "poison" => Ok(Lane::Poison),
            _ if let Some((place, space)) =
                memory_argument::place(text.trim_start_matches("ptr ")).zip(scalar.tracked_space()) =>
            {
                Ok(Lane::Pointer(place, space))
            }
            numbers => {
                numbers.split('|').map(|number| bits(number.trim(), scalar)).collect::<Result<_, _>>().map(Lane::OneOf)
            }
        }
    });
    lanes.collect()
}

/// Hexadecimal gives the bits, of a float too.
pub fn bits(text: &str, scalar: &Scalar) -> Result<BigUint, String> {
    let (width, unsigned) = (scalar.data_width().fixed(), text.trim_start_matches('-'));
    let value = match (text, unsigned.strip_prefix("0x"), scalar.format()) {
        ("true" | "false", ..) if width == 1 => Some((text == "true").into()),
        ("null" | "zeroinitializer", ..) => Some(BigInt::ZERO),
        (_, Some(digits), format) if format.is_none() || text == unsigned => {
            BigInt::from_str_radix(&text.replacen(unsigned, digits, 1), 16).ok()
        }
        (_, _, Some(format)) => {
            let magnitude =
                if unsigned == "nan" { Some(format.preferred_nan()) } else { ieee::parse(format, unsigned) };
            magnitude.map(|bits| (bits | if text == unsigned { 0 } else { format.sign_bit() }).into())
        }
        _ => text.parse().ok(),
    };
    let value: BigInt = value.ok_or("expected a number")?;
    word::fits(&value, width)
        .then(|| word::wrap(&value, width))
        .ok_or_else(|| format!("it does not fit in {width} bits"))
}
