//! The machines whose assembly is read, and the triples that stand for them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    Riscv32,
    Riscv64,
    Aarch64,
    X86_64,
}

/// How the systems begin whose calling convention or object format is not that of ELF.
const OTHER_SYSTEMS: [&str; 17] = [
    "apple",
    "darwin",
    "macos",
    "ios",
    "tvos",
    "watchos",
    "xros",
    "bridgeos",
    "driverkit",
    "windows",
    "win32",
    "mingw",
    "cygwin",
    "msys",
    "msvc",
    "uefi",
    "pauthtest",
];
const OTHER_ENDINGS: [&str; 4] = ["macho", "coff", "x32", "ilp32"];

impl Architecture {
    pub fn of_triple(triple: &str) -> Option<Architecture> {
        let mut parts = triple.split('-');
        let architecture = match parts.next()? {
            "riscv32" => Architecture::Riscv32,
            "riscv64" => Architecture::Riscv64,
            "aarch64" | "arm64" => Architecture::Aarch64,
            "x86_64" | "amd64" => Architecture::X86_64,
            _ => return None,
        };
        let is_other = |part: &str| {
            OTHER_SYSTEMS.iter().any(|it| part.starts_with(it)) || OTHER_ENDINGS.iter().any(|it| part.ends_with(it))
        };
        (!parts.any(is_other)).then_some(architecture)
    }

    /// As a triple starts.
    pub fn name(self) -> &'static str {
        ["riscv32", "riscv64", "aarch64", "x86_64"][self as usize]
    }

    pub fn is_riscv(self) -> bool {
        matches!(self, Architecture::Riscv32 | Architecture::Riscv64)
    }

    /// The size of a general register, and of an address.
    pub fn word_bytes(self) -> usize {
        if self == Architecture::Riscv32 { 4 } else { 8 }
    }

    pub fn word_bits(self) -> u32 {
        8 * self.word_bytes() as u32
    }
}
