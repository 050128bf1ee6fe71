//! Prints the operations on pointers and memory that a rule can have.

use super::print::{Operand, Printed, Printer};
use crate::ir::memory::{MemoryOp, Storage};
use crate::ir::{Flags, Node, Type};

impl Printer {
    /// `pointer` plus a number of bytes.
    pub fn advanced(&mut self, pointer: Operand, bytes: i64, index_width: u32) -> Operand {
        if bytes == 0 {
            pointer
        } else {
            self.emit(&pointer.ty, format!("getelementptr i8, {pointer}, i{index_width} {bytes}"))
        }
    }

    pub fn load(&mut self, ty: &Type, pointer: &Operand, alignment: u64, register: Option<String>) -> Operand {
        self.wanted = register;
        self.emit(ty, format!("load {ty}, {pointer}, align {alignment}"))
    }

    pub fn store(&mut self, value: &Operand, pointer: &Operand, alignment: u64) -> Operand {
        self.emit(&Type::Void, format!("store {value}, {pointer}, align {alignment}"))
    }

    pub(super) fn on_memory(&mut self, op: &MemoryOp, node: &Node, args: &[Operand]) -> Printed<Operand> {
        let (ty, register) = (&node.ty, self.wanted.take());
        let instruction = match (op, args) {
            (MemoryOp::Load(access), [pointer]) if access.metadata.stated.is_empty() => {
                return Ok(self.load(ty, pointer, 1 << access.alignment_bits, register));
            }
            (MemoryOp::Store(access), [pointer, value]) if access.metadata.stated.is_empty() => {
                return Ok(self.store(value, pointer, 1 << access.alignment_bits));
            }
            (MemoryOp::Allocate(local), [size]) if local.storage == Storage::Stack => {
                format!("alloca i8, {size}, align {}", local.alignment)
            }
            (&MemoryOp::Offset { is_in_bounds }, [base, index, stride]) if matches!(index.ty, Type::Scalar(_)) => {
                let is_signed = is_in_bounds || node.flags.contains(Flags::NSW);
                let unsigned = if node.flags.contains(Flags::NUW) { "nuw " } else { "" };
                let bytes = self.scaled(index, stride, &format!("{unsigned}{}", if is_signed { "nsw " } else { "" }));
                let signed = if is_in_bounds {
                    "inbounds "
                } else if is_signed {
                    "nusw "
                } else {
                    ""
                };
                format!("getelementptr {signed}{unsigned}i8, {base}, {bytes}")
            }
            (MemoryOp::Address { exposes: true }, [pointer]) => format!("ptrtoint {pointer} to {ty}"),
            (MemoryOp::FromAddress, [address]) => format!("inttoptr {address} to {ty}"),
            (MemoryOp::Compare(predicate), [left, right]) if node.flags.is_empty() => {
                format!("icmp {} {left}, {}", predicate.name(), right.text)
            }
            _ => return Err(format!("this `{}` cannot be printed", op.name())),
        };
        self.wanted = register;
        Ok(self.emit(ty, instruction))
    }

    /// An index times its stride, at the stride's width. `flags` end with a space, if there are any.
    fn scaled(&mut self, index: &Operand, stride: &Operand, flags: &str) -> Operand {
        let ty = &stride.ty;
        let index = match index.ty.stored_bits().cmp(&ty.stored_bits()) {
            std::cmp::Ordering::Less => self.emit(ty, format!("sext {index} to {ty}")),
            std::cmp::Ordering::Equal => index.clone(),
            std::cmp::Ordering::Greater => self.emit(ty, format!("trunc {flags}{index} to {ty}")),
        };
        self.emit(ty, format!("mul {flags}{index}, {}", stride.text))
    }
}
