//! From values to bytes, and back.

use std::collections::BTreeMap;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::pointer::Pointer;
use super::snapshot::{Origin, Seen};
use super::state::{Caveats, Cell};
use crate::eval::machine::{Halt, Machine};
use crate::eval::{Datum, Lane, Position};
use crate::ir::memory::AllocationId;
use crate::ir::{Type, Value, word};

/// Where each bit of a scalar or vector is in memory.
struct Arrangement {
    lanes: usize,
    lane_width: usize,
    is_big_endian: bool,
}

impl Arrangement {
    fn length(&self) -> usize {
        (self.lanes * self.lane_width).div_ceil(8)
    }

    /// The byte that holds a bit of a lane, and the bit's place in it.
    fn place(&self, lane: usize, bit: usize) -> (usize, usize) {
        let significance = if self.is_big_endian { self.lanes - 1 - lane } else { lane } * self.lane_width + bit;
        (if self.is_big_endian { self.length() - 1 - significance / 8 } else { significance / 8 }, significance % 8)
    }

    fn origin(&self) -> Origin {
        let width = self.lanes * self.lane_width;
        if width.is_multiple_of(8) { Origin::Number } else { Origin::OddSized(width as u32) }
    }
}

impl Machine<'_> {
    fn arrangement(&self, ty: &Type) -> Arrangement {
        let lanes = ty.lane_count();
        Arrangement { lanes, lane_width: ty.stored_bits() as usize / lanes, is_big_endian: self.big_endian }
    }

    fn bytes_of(&mut self, lanes: &[Lane], ty: &Type) -> Vec<Seen> {
        let arrangement = self.arrangement(ty);
        let mut bytes =
            vec![Seen { bits: Some(0), origin: arrangement.origin(), ..Seen::POISON }; arrangement.length()];
        for (number, lane) in lanes.iter().enumerate() {
            for bit in 0..arrangement.lane_width {
                let (byte, place) = arrangement.place(number, bit);
                let own = lane.bits.as_ref().map(|bits| u8::from(bits.bit(bit as u64)) << place);
                bytes[byte].bits = bytes[byte].bits.zip(own).map(|(others, own)| others | own);
                bytes[byte].varies |= lane.varies;
            }
            if let Some((space, bits)) = ty.space().zip(lane.bits.as_ref()) {
                let pointer = Pointer::of(bits, space);
                bytes[number * arrangement.lane_width / 8].origin = Origin::Pointer(pointer.at.allocation, pointer.tag);
            }
        }
        let shares_bytes = lanes.len() > 1 && !arrangement.lane_width.is_multiple_of(8);
        if shares_bytes && lanes.iter().any(|lane| lane.bits.is_none()) {
            self.state().note(Caveats::READS_ODD_SIZE);
        }
        bytes
    }

    /// One read of some cells. The bits of the blank ones are yet to be chosen.
    pub(super) fn see(&mut self, cells: &[Cell], at: Position) -> Result<Vec<Seen>, Halt> {
        self.spend(cells.len())?;
        let (body, mut stored) = (self.body, BTreeMap::<Value, Vec<Seen>>::new());
        let blank = Seen { bits: Some(0), varies: true, is_blank: true, origin: Origin::Number };
        let mut see = |cell: &Cell| match cell {
            Cell::Blank => Ok(blank),
            Cell::Poison => Ok(Seen::POISON),
            Cell::Given(byte, key) => {
                self.state().footprint.bytes.insert(*key);
                Ok(match &byte.datum {
                    Datum::Bits(bits) => {
                        Seen { bits: bits.to_u8(), origin: Origin::Outside(byte.provenance), ..Seen::POISON }
                    }
                    Datum::Poison => Seen::POISON,
                    Datum::Undef | Datum::OneOf(_) => blank,
                })
            }
            Cell::Stored(store, position) => {
                if !stored.contains_key(store) {
                    let value = body[*store].args[1];
                    let lanes = self.read(value, at.use_site.stored(store.0), at.frozen)?;
                    stored.extend([(*store, self.bytes_of(&lanes, &body[value].ty))]);
                }
                Ok(stored[store][*position])
            }
        };
        cells.iter().map(&mut see).collect()
    }

    pub(super) fn value_of(&mut self, cells: &[Cell], ty: &Type, at: Position) -> Result<Vec<Lane>, Halt> {
        let (arrangement, mut bytes) = (self.arrangement(ty), self.see(cells, at)?);
        if bytes.iter().any(|byte| byte.is_blank) {
            let any = self.chooser.choose(at.use_site.blank(), at.freedom(), 8 * bytes.len() as u32);
            let last = bytes.len() - 1;
            for (position, byte) in bytes.iter_mut().enumerate().filter(|(_, byte)| byte.is_blank) {
                let significance = if self.big_endian { last - position } else { position };
                byte.bits = word::truncate(&any >> (8 * significance), 8).to_u8();
            }
        }
        for byte in bytes.iter_mut().filter(|byte| !byte.is_blank && byte.bits.is_some()) {
            match (byte.origin, arrangement.origin()) {
                (written, read) if written == read => {}
                (Origin::Outside(_), Origin::OddSized(_)) => {}
                (_, Origin::OddSized(_)) | (Origin::OddSized(_), _) => self.state().note(Caveats::READS_ODD_SIZE),
                _ if ty.space().is_none() && byte.provenance().is_some_and(|it| it != AllocationId::NONE) => {
                    self.state().note(Caveats::READS_POINTER_AS_NUMBER)
                }
                _ => {}
            }
        }
        Ok((0..arrangement.lanes).map(|lane| self.lane_of(&bytes, lane, &arrangement, ty)).collect())
    }

    fn lane_of(&mut self, bytes: &[Seen], lane: usize, arrangement: &Arrangement, ty: &Type) -> Lane {
        let (mut bits, mut varies, mut is_poison) = (BigUint::ZERO, false, false);
        for bit in 0..arrangement.lane_width {
            let (byte, place) = arrangement.place(lane, bit);
            bits.set_bit(bit as u64, bytes[byte].bits.unwrap_or(0) >> place & 1 == 1);
            varies |= bytes[byte].varies;
            is_poison |= bytes[byte].bits.is_none();
        }
        if is_poison {
            return self.poison("a byte that it reads is poison", varies);
        }
        let Some(space) = ty.space() else { return Lane { bits: Some(bits), varies } };
        let (address, first) = (bits.to_u64().expect("an address is narrow"), bytes[lane * arrangement.lane_width / 8]);
        let pointer = match first.origin {
            _ if first.is_blank => Pointer::to(AllocationId::NONE, address),
            Origin::Pointer(allocation, tag) => Pointer { tag, ..Pointer::to(allocation, address) },
            Origin::Outside(allocation) => Pointer::to(allocation, address),
            Origin::Number | Origin::OddSized(_) => self.pointer_at(address, space),
        };
        Lane { bits: Some(pointer.bits(space)), varies }
    }
}
