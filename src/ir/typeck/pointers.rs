//! The types of a rule's pointers.

use super::{Inference, Known, Mismatch, Slot};
use crate::ir::Space;

impl Inference {
    pub fn pointer_to(&mut self, pointee: Slot) -> Slot {
        let (shape, element) = (self.scalar_shape(), self.add(Known::Pointer(Space::OF_RULES, pointee)));
        self.leaf(shape, element)
    }

    pub fn any_pointer(&mut self) -> Slot {
        let pointee = self.open();
        self.pointer_to(pointee)
    }

    /// Makes `slot` a pointer.
    pub fn pointee(&mut self, slot: Slot) -> Result<Slot, Mismatch> {
        let pointee = self.open();
        let pointer = self.pointer_to(pointee);
        self.unify(pointer, slot).map(|()| pointee)
    }

    pub(super) fn is_open(&self, slot: Slot) -> bool {
        matches!(self.known(slot), Known::Leaf { element, .. } if *self.known(*element) == Known::Nothing)
    }

    pub fn is_pointer(&self, slot: Slot) -> bool {
        matches!(self.known(slot), Known::Leaf { element, .. } if matches!(self.known(*element), Known::Pointer(Space::OF_RULES, _)))
    }
}
