//! Names, numbers, constants and triples are read as LLVM reads them: each odd spelling means what `opt` prints for it.

use super::*;

const FUNCTIONS: u64 = 600;

struct Local {
    /// `None` leaves it to be numbered.
    defined: Option<String>,
    used: String,
}

impl Local {
    fn written(&self, before: &str, after: &str) -> String {
        self.defined.as_ref().map_or(String::new(), |name| format!("{before}{name}{after}"))
    }
}

struct Speller(fastrand::Rng);

impl Speller {
    fn pick(&mut self, options: &[&str]) -> String {
        options[self.0.usize(..options.len())].to_owned()
    }

    fn digits(&mut self, radix: u32, count: std::ops::RangeInclusive<usize>) -> String {
        let count = self.0.usize(count);
        let is_upper = self.0.bool();
        let digits: String = (0..count).map(|_| if self.0.u8(..4) == 0 { '0' } else { self.0.digit(radix) }).collect();
        if is_upper { digits.to_uppercase() } else { digits }
    }

    /// One of the ways to write a name, without its sigil. A name of digits is not the value with that number.
    fn name(&mut self, name: &str) -> String {
        let is_bare = name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-$._".contains(&it));
        if is_bare && !name.starts_with(|it: char| it.is_ascii_digit()) && self.0.bool() {
            return name.to_owned();
        }
        let bytes = name.bytes().map(|byte| match self.0.u8(..4) {
            0 => format!("\\{byte:02x}"),
            1 if byte == b'\\' => "\\\\".to_owned(),
            _ if byte == b'\\' || byte == b'"' || !byte.is_ascii() => format!("\\{byte:02X}"),
            _ => char::from(byte).to_string(),
        });
        format!("\"{}\"", bytes.collect::<String>())
    }

    fn number(&mut self, number: usize) -> String {
        format!("{}{number}", self.pick(&["", "", "0", "00"]))
    }

    fn integer(&mut self) -> String {
        match self.0.u8(..6) {
            0 => format!("u0x{}", self.digits(16, 1..=20)),
            1 => format!("s0x{}", self.digits(16, 1..=20)),
            2 => self.pick(&["zeroinitializer", "-0", "255", "256", "-129"]),
            _ => format!("{}{}", self.pick(&["", "-"]), self.digits(10, 1..=24)),
        }
    }

    fn float(&mut self, ty: &str) -> String {
        let exact = [
            "1.",
            "+1.5",
            "-0.0",
            "002.50",
            "1.0e+3",
            "25.E-2",
            "-6.5e1",
            "zeroinitializer",
            "0x3ff8000000000000",
            "0x0",
        ];
        match (ty, self.0.u8(..3)) {
            ("fp128", _) => format!("0xL{}", self.digits(16, 1..=32)),
            (_, 0) => self.pick(&exact),
            ("half", _) => format!("0xH{}", self.digits(16, 1..=4)),
            ("bfloat", _) => format!("0xR{}", self.digits(16, 1..=4)),
            ("float", _) => format!("0x{:X}", f64::from(f32::from_bits(self.0.u32(..) & !(1 << 27))).to_bits()),
            (_, 1) => format!("0x{}", self.digits(16, 1..=16)),
            _ => format!("{}.{}e{}", self.digits(10, 1..=20), self.digits(10, 0..=20), self.0.i32(-330..310)),
        }
    }

    /// A type and a constant of it.
    fn constant(&mut self) -> (String, String) {
        let ty = self.pick(&["i1", "i7", "i8", "i33", "i64", "i128", "half", "bfloat", "float", "double", "fp128"]);
        let lane = |this: &mut Speller| if ty.starts_with('i') { this.integer() } else { this.float(&ty) };
        match self.0.u8(..6) {
            0 => (format!("<{} x {ty}>", self.number(2)), format!("<{ty} {},{ty} {}>", lane(self), lane(self))),
            1 => (format!("<3 x {ty}>"), format!("splat({ty} {})", lane(self))),
            _ => (ty.clone(), lane(self)),
        }
    }

    /// A value or a block, with the next of `names` or a number from `next` on.
    fn local(&mut self, names: &mut Vec<&str>, next: &mut usize) -> Local {
        if self.0.u8(..4) == 0 {
            let name = names.pop().unwrap();
            return Local { defined: Some(self.name(name)), used: self.name(name) };
        }
        let is_written = self.0.bool();
        let number = *next + if is_written { self.0.usize(..3) } else { 0 };
        *next = number + 1;
        Local { defined: is_written.then(|| self.number(number)), used: self.number(number) }
    }

    /// Each block passes a constant to a callee of its own.
    fn function(&mut self, seed: u64) -> String {
        let mut names = vec!["a", "A", "a.b", "-", "$x", "1", "01", "2", "a b", "a\\b", "\\61", "q\"", "é", ";", "x:"];
        self.0.shuffle(&mut names);
        let next = &mut 0;
        let [parameter, entry] = [(); 2].map(|()| self.local(&mut names, next));
        let blocks = [(); 3].map(|()| [(); 2].map(|()| self.local(&mut names, next)));
        let [first, second, default] = blocks.each_ref().map(|[block, _]| &block.used);
        let mut text = format!(
            "define i8 @f{seed}(i8 noundef {}) {{\n{}\n\
             switch i8 %{}, label %{default} [i8 1, label %{first} i8 u0x2, label %{second}]\n",
            parameter.written("%", ""),
            entry.written("", ":"),
            parameter.used,
        );
        let mut declarations = String::new();
        for (number, [block, value]) in blocks.iter().enumerate() {
            let (ty, constant) = self.constant();
            let callee = format!("{}{seed}{number}", self.pick(&["g", "", "\\", "é"]));
            declarations += &format!("declare i8 @{}({ty})\n", self.name(&callee));
            let call = format!("{}call i8 @{}({ty} {constant})", value.written("%", " = "), self.name(&callee));
            text += &format!("{}\n{call}\nret i8 %{}\n", block.written("", ":"), value.used);
        }
        text + "}\n" + &declarations
    }
}

#[test]
fn an_odd_spelling_means_what_llvm_prints_for_it() {
    if !has_llvm() {
        return;
    }
    let module: String = (0..FUNCTIONS).map(|seed| Speller(fastrand::Rng::with_seed(seed)).function(seed)).collect();
    let folder = Folder::with(&[("odd.ll", &module)]);
    folder.tool("opt-22 -S odd.ll -o plain.ll");
    for line in ["validate odd.ll plain.ll", "validate plain.ll odd.ll"] {
        let results = folder.results(line);
        let others = results.iter().filter(|it| it["verdict"] != "proved").take(3);
        let others: String =
            others.map(|it| format!("{}\n{}\n", it["reason"], it["explanation"].as_str().unwrap_or(""))).collect();
        assert!(others.is_empty() && results.len() as u64 == FUNCTIONS, "{others}");
    }
}

/// The low byte of a word is its first lane only on a little-endian machine.
const LOW_BYTE: &str = "define i8 @src() {\n%v = bitcast i16 1 to <2 x i8>\n%r = extractelement <2 x i8> %v, i32 0\nret i8 %r\n}\n\
                        define i8 @tgt() {\nret i8 1\n}\n";

#[test]
fn a_triple_has_the_byte_order_that_llvm_gives_it_or_none() {
    let architectures = "x86_64 i686 aarch64 aarch64_be arm64 arm armeb armv7 armv7eb armebv7 thumbv7m thumbeb bpfel bpfeb \
        hexagon lanai loongarch64 m68k mips mipsel mips64 mips64el mipsisa64r6 mipsisa32r6el msp430 powerpc ppc ppc32 ppcle \
        ppc64 ppc64le ppu powerpc64le riscv32 riscv64 s390x systemz sparc sparcel sparcv9 sparc64 amdgcn r600 nvptx64 \
        wasm32 ve xcore avr";
    let with_triple =
        |name: &str| Folder::with(&[("a.ll", &format!("target triple = \"{name}-unknown-unknown\"\n{LOW_BYTE}"))]);
    for name in architectures.split_whitespace().filter(|_| has_llvm()) {
        let folder = with_triple(name);
        let is_little = !folder.tool("opt-22 -S -passes=instcombine a.ll").contains("ret i8 0");
        assert_eq!(
            column(&folder.results("verify a.ll"), "verdict"),
            [if is_little { "proved" } else { "refuted" }],
            "{name}"
        );
    }
    for name in ["bpf", "z80", "armour"] {
        let result = with_triple(name).results("verify a.ll").remove(0);
        assert!(
            result["verdict"] == "unsupported" && result["reason"].as_str().unwrap().contains("byte order"),
            "{result}"
        );
    }
}
