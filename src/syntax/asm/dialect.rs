//! What differs among the architectures in how registers and instructions are written.

use super::architecture::Architecture;
use super::operand::{Instruction, Register, Shape, View};
use super::{aarch64, riscv, x86};

impl Architecture {
    /// The ways to read an instruction, the likeliest first. There are none if an operand is not understood.
    pub fn readings(self, text: &str, is_intel: bool) -> Vec<Instruction<'_>> {
        match self {
            Architecture::X86_64 => x86::readings(text, is_intel).unwrap_or_default(),
            Architecture::Aarch64 => Vec::from_iter(aarch64::instruction(text)),
            _ => Vec::from_iter(riscv::instruction(text, self.word_bytes())),
        }
    }

    /// A register or a flag, as the instruction `mnemonic` sees it.
    pub fn view(self, name: &str, mnemonic: &str) -> Option<View> {
        if let Some(number) = self.flags().iter().position(|flag| *flag == name) {
            return Some(View { register: Register::Flag(number as u8), class: "flag", offset: 0, written: 1 });
        }
        match self {
            Architecture::X86_64 => x86::view(name, mnemonic),
            Architecture::Aarch64 => aarch64::view(name),
            _ => riscv::view(name, self.word_bytes()),
        }
    }

    /// `None` if `class` is no class of registers.
    pub fn shape(self, class: &str) -> Option<Shape> {
        match self {
            _ if class == "flag" => Some(Shape::scalar(1)),
            Architecture::X86_64 => x86::shape(class),
            Architecture::Aarch64 => aarch64::shape(class),
            _ => (class == "r").then(|| Shape::scalar(self.word_bits())),
        }
    }

    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Architecture::X86_64 => &x86::FLAGS,
            Architecture::Aarch64 => &aarch64::FLAGS,
            _ => &[],
        }
    }

    /// Every register that has a state.
    pub fn registers(self) -> impl Iterator<Item = Register> {
        let (general, vector) = match self {
            Architecture::X86_64 => (0..16, 0..16),
            Architecture::Aarch64 => (0..32, 0..32),
            _ => (1..32, 0..0),
        };
        let flags = (0..self.flags().len() as u8).map(Register::Flag);
        general.map(Register::General).chain(vector.map(Register::Vector)).chain(flags)
    }

    /// A flag is held as a byte.
    pub fn register_bytes(self, register: Register) -> usize {
        match register {
            Register::General(_) | Register::Zero => self.word_bytes(),
            Register::Vector(_) if self == Architecture::X86_64 => 32,
            Register::Vector(_) => 16,
            Register::Flag(_) => 1,
        }
    }

    /// Of the whole register, or of as much of a vector register as `bytes` need.
    pub fn register_name(self, register: Register, bytes: usize) -> String {
        match (self, register) {
            (_, Register::Flag(number)) => self.flags()[usize::from(number)].to_owned(),
            (_, Register::Zero) => "zero".to_owned(),
            (Architecture::X86_64, Register::General(number)) => x86::general_name(number),
            (Architecture::X86_64, Register::Vector(number)) if bytes > 16 => format!("ymm{number}"),
            (Architecture::X86_64, Register::Vector(number)) => format!("xmm{number}"),
            (Architecture::Aarch64, Register::General(31)) => "sp".to_owned(),
            (Architecture::Aarch64, Register::General(number)) => format!("x{number}"),
            (_, Register::General(number)) => riscv::GENERAL[usize::from(number)].to_owned(),
            (_, Register::Vector(number)) => format!("v{number}"),
        }
    }
}
