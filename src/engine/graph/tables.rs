//! Types and operations by number, so that nodes are small and compare at once.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::origin::LaneMap;
use crate::eval::Datum;
use crate::ir::{Body, Op, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty(u32);

/// A defined operation's code covers its whole body, so namesakes from different files differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant(u32);

/// An operation, its result's type, and for each operand its type and any constant value.
pub type Application = (Code, Ty, Vec<(Ty, Option<Constant>)>);

#[derive(Default)]
pub struct Tables {
    types: IndexSet<Type, FxBuildHasher>,
    ops: IndexSet<Rc<Op>, FxBuildHasher>,
    constants: IndexSet<Vec<Datum>, FxBuildHasher>,
    pub lane_maps: FxHashMap<Application, Option<Rc<LaneMap>>>,
}

impl Tables {
    pub fn ty(&mut self, ty: &Type) -> Ty {
        Ty(self.types.get_index_of(ty).unwrap_or_else(|| self.types.insert_full(ty.clone()).0) as u32)
    }

    pub fn code(&mut self, op: &Op) -> Code {
        let known = self.ops.get_index_of(op).unwrap_or_else(|| {
            let mut op = op.clone();
            op.nested_mut().into_iter().for_each(Body::forget_text);
            self.ops.insert_full(Rc::new(op)).0
        });
        Code(known as u32)
    }

    pub fn constant(&mut self, lanes: Vec<Datum>) -> Constant {
        Constant(self.constants.insert_full(lanes).0 as u32)
    }
}

impl std::ops::Index<Ty> for Tables {
    type Output = Type;

    fn index(&self, ty: Ty) -> &Type {
        &self.types[ty.0 as usize]
    }
}

impl std::ops::Index<Code> for Tables {
    type Output = Rc<Op>;

    fn index(&self, code: Code) -> &Rc<Op> {
        &self.ops[code.0 as usize]
    }
}

impl std::ops::Index<Constant> for Tables {
    type Output = [Datum];

    fn index(&self, constant: Constant) -> &[Datum] {
        &self.constants[constant.0 as usize]
    }
}

pub fn width(ty: &Type) -> u32 {
    ty.element().map_or(0, |scalar| scalar.width().fixed())
}
