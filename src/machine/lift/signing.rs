//! AArch64's pointer authentication of the return address, as `-mbranch-protection` asks for.

use super::lifter::{Breach, Lifter};
use crate::ir::{IntPredicate, Value};
use crate::syntax::Parsed;
use crate::syntax::asm::Register;

impl Lifter<'_, '_> {
    pub fn sign_return_address(&mut self, key: char) -> Parsed<()> {
        let is_callers = self.link_equals(self.return_address);
        self.check(is_callers, || Breach::Unmodelled("the assembly signs an address other than the caller's"));
        let signed = self.signed_return_address(key)?;
        self.write_link(signed);
        Ok(())
    }

    pub fn authenticate_return_address(&mut self, key: char) -> Parsed<()> {
        let signed = self.signed_return_address(key)?;
        let is_authentic = self.link_equals(signed);
        self.check(is_authentic, || {
            Breach::Does("fails, as the return address was not signed with this key and stack pointer".to_owned())
        });
        self.write_link(self.return_address);
        Ok(())
    }

    /// Any value at all, so a proof also holds on a processor that ignores these instructions.
    fn signed_return_address(&mut self, key: char) -> Parsed<Value> {
        let (modifier, word) = (self.stack_offset()?, self.word());
        let signed = self.signed_addresses.entry((key, modifier));
        Ok(*signed.or_insert_with(|| self.graph.input("the signed return address", word)))
    }

    fn link(&self) -> Register {
        self.convention.link.expect("only AArch64 signs")
    }

    fn link_equals(&mut self, address: Value) -> Value {
        let held = self.get(self.link());
        self.graph.compare(IntPredicate::Eq, held, address)
    }

    fn write_link(&mut self, address: Value) {
        self.note(self.architecture.register_name(self.link(), 0), address);
        self.set(self.link(), address);
    }
}
