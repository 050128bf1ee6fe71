//! Loads and stores as nodes.
//!
//! A load's operands are a state of memory, a base pointer and a constant offset. A store has its value as a fourth,
//! and is itself the next state. A state ends at whatever else may write. States and bases have the type `void`.

use std::ops::Range;

use num_traits::ToPrimitive;

use super::dag::{Args, Dag, Id, Kind, Place};
use crate::eval::Datum;
use crate::ir::memory::{Access, MemoryOp};
use crate::ir::{Flags, Op, Type};

pub const STATE: usize = 0;
pub const BASE: usize = 1;
pub const OFFSET: usize = 2;
pub const STORED: usize = 3;

/// The bytes that an access reads or writes.
pub struct Footprint {
    pub is_store: bool,
    pub base: Id,
    pub bytes: Range<i128>,
}

impl Dag {
    pub fn is_access(&self, id: Id) -> bool {
        self.op(id).is_some_and(|op| op.memory().is_some())
    }

    pub fn is_store(&self, id: Id) -> bool {
        matches!(self.op(id).and_then(Op::memory), Some(MemoryOp::Store(_)))
    }

    pub fn accessed_type(&self, id: Id) -> &Type {
        self.ty(if self.is_store(id) { self[id].args[STORED] } else { id })
    }

    /// The value of a constant `i64`.
    pub fn offset(&self, constant: Id) -> Option<i64> {
        if let [Datum::Bits(bits)] = self.lanes(constant)? { Some(bits.to_u64()? as i64) } else { None }
    }

    /// `None` if the offset is no number.
    pub fn footprint_at(&self, is_store: bool, [base, offset]: [Id; 2], ty: &Type) -> Option<Footprint> {
        let start = i128::from(self.offset(offset)?);
        Some(Footprint { is_store, base, bytes: start..start + i128::from(ty.stored_bits() / 8) })
    }

    pub fn footprint(&self, id: Id) -> Option<Footprint> {
        let args = &self[id].args;
        self.footprint_at(self.is_store(id), [args[BASE], args[OFFSET]], self.accessed_type(id))
    }

    /// A load, or with a value among `args` a store. Equal loads of one state are merged.
    pub fn access(&mut self, ty: &Type, args: Args, alignment_bits: u32, place: Place) -> Id {
        let id = if args.len() > STORED {
            let (code, void) =
                (self.tables.code(&MemoryOp::Store(Access::default()).into()), self.tables.ty(&Type::Void));
            self.add(Kind::Op(code), Flags::empty(), void, args, place)
        } else {
            let (code, ty) = (self.tables.code(&MemoryOp::Load(Access::default()).into()), self.tables.ty(ty));
            self.merged(Kind::Op(code), Flags::empty(), ty, args, place)
        };
        self[id].alignment_bits = self[id].alignment_bits.max(alignment_bits as u8);
        id
    }

    /// How many low bits of an address are zero, given that `accesses` are made.
    pub fn implied_alignment(&self, accesses: &[Id], [base, offset]: [Id; 2]) -> u32 {
        let implied = |&access: &Id| {
            let args = &self[access].args;
            let distance = self.offset(args[OFFSET])?.wrapping_sub(self.offset(offset)?);
            (args[BASE] == base).then(|| distance.trailing_zeros().min(self[access].alignment_bits.into()))
        };
        accesses.iter().filter_map(implied).max().unwrap_or(0)
    }

    /// Whether `accesses` read each byte that `wanted` reads, and write each that it writes.
    pub fn cover(&self, accesses: &[Id], wanted: &Footprint) -> bool {
        let footprints = accesses.iter().filter_map(|&access| self.footprint(access));
        let alike = Vec::from_iter(footprints.filter(|it| (it.is_store, it.base) == (wanted.is_store, wanted.base)));
        wanted.bytes.clone().all(|byte| alike.iter().any(|it| it.bytes.contains(&byte)))
    }

    /// Every live operation, each after its operands, and a store after the loads of the state that it ends.
    pub fn in_order(&self) -> Vec<Id> {
        let mut is_seen = vec![false; self.next_id().0 as usize];
        let earlier_loads = |id: Id| {
            let readers = self.is_store(id).then(|| self.users(self[id].args[STATE])).into_iter().flatten();
            readers.filter(|&user| self.is_access(user) && !self.is_store(user))
        };
        self.cone(self.live(), |id| !std::mem::replace(&mut is_seen[id.0 as usize], true), earlier_loads)
    }
}
