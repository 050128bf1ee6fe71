//! What each directive does: nothing that matters, put something in a section, or change how the rest is read.

use super::architecture::Architecture;
use super::expression::Expression;
use super::statements::{arguments, first_word, unquoted};

/// Something that a section holds.
#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    Label(&'a str),
    Instruction {
        is_intel: bool,
    },
    /// With the directive and its arguments.
    Data(&'a str, &'a str),
    /// In code it is padded with instructions that do nothing, unless it has a filler.
    Align {
        bytes: u64,
        is_certain: bool,
        has_filler: bool,
    },
    /// `.size`
    EndOfSymbol,
    /// What comes next in the text may lie anywhere.
    SectionChange,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Section {
    pub is_code: bool,
    pub is_read_only: bool,
    /// The linker may move each of its objects.
    pub is_mergeable: bool,
}

pub enum Directive<'a> {
    Idle,
    Item(Item<'a>),
    Enter(Section),
    Push(Section),
    Pop,
    Previous,
    /// These symbols may be another file's.
    Exports(Vec<&'a str>),
    /// The code at this symbol only picks the function that its callers reach.
    Indirect(&'a str),
    Set(&'a str, &'a str),
    Syntax {
        is_intel: bool,
    },
    /// One of RISC-V's attributes.
    Attribute(&'a str, &'a str),
}

/// They speak to the linker, a debugger or an unwinder, or allow more instructions.
const IDLE: &str = ".file .loc .loc_label .ident .type .local .hidden .protected .internal .comm .lcomm .addrsig \
    .addrsig_sym .cg_profile .option .arch .arch_extension .cpu .variant_pcs .variant_cc .aeabi_subsection \
    .aeabi_attribute .memtag .code64";
const DATA: &str = ".byte .2byte .4byte .8byte .short .hword .half .value .word .int .long .quad .xword .dword .octa \
    .zero .space .skip .fill .ascii .asciz .string .base64 .float .single .double .uleb128 .sleb128 .inst .insn .nops \
    .tlsdesccall .dtpreldword .dtprelword";

pub const TEXT: Section = Section { is_code: true, is_read_only: true, is_mergeable: false };

/// `None` if it is not known, and so may change the meaning of anything, as a macro does.
pub fn read<'a>(name: &'a str, rest: &'a str, architecture: Architecture) -> Option<Directive<'a>> {
    let is_in = |list: &str| list.split(' ').any(|known| known == name);
    if name.starts_with(".cfi_") {
        return Some(Directive::Idle);
    }
    Some(match (name, &arguments(rest)[..]) {
        (".size", _) => Directive::Item(Item::EndOfSymbol),
        (".type", _) if rest.contains("gnu_indirect_function") || rest.contains("STT_GNU_IFUNC") => {
            Directive::Indirect(unquoted(first_word(arguments(rest)[0]).0))
        }
        (".text", []) => Directive::Enter(TEXT),
        (".data" | ".bss", []) => Directive::Enter(Section::default()),
        (".section", [name, rest @ ..]) => Directive::Enter(section(name, rest)),
        (".pushsection", [name, rest @ ..]) => Directive::Push(section(name, rest)),
        (".popsection", []) => Directive::Pop,
        (".previous", []) => Directive::Previous,
        (".globl" | ".global" | ".weak", names) => Directive::Exports(names.iter().map(|it| unquoted(it)).collect()),
        (".set" | ".equ" | ".equiv", [name, value]) => Directive::Set(unquoted(name), value),
        (".intel_syntax", ["noprefix"]) if architecture == Architecture::X86_64 => Directive::Syntax { is_intel: true },
        (".att_syntax", [] | ["prefix"]) => Directive::Syntax { is_intel: false },
        (".attribute", [tag, value]) if architecture.is_riscv() => Directive::Attribute(tag, unquoted(value)),
        (".p2align" | ".balign" | ".align", [amount, rest @ ..]) => {
            let is_exponent = name == ".p2align" || name == ".align" && architecture != Architecture::X86_64;
            Directive::Item(alignment(amount, is_exponent, rest, architecture)?)
        }
        _ if is_in(IDLE) => Directive::Idle,
        _ if is_in(DATA) => Directive::Item(Item::Data(name, rest)),
        _ => return None,
    })
}

fn section(name: &str, rest: &[&str]) -> Section {
    let name = unquoted(name);
    let is_under = |stem: &str| name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let has = |flag: char| rest.first().is_some_and(|flags| flags.starts_with('"') && flags.contains(flag));
    let is_code = is_under(".text") || has('x');
    let is_constant = is_code || is_under(".rodata") || is_under(".srodata") || is_under(".lrodata");
    Section {
        is_code,
        // The loader protects this one once it has filled in the addresses.
        is_read_only: is_constant && !has('w') || is_under(".data.rel.ro"),
        is_mergeable: has('M') || name.contains(".cst") || name.contains(".str"),
    }
}

fn alignment<'a>(amount: &str, is_exponent: bool, rest: &[&str], architecture: Architecture) -> Option<Item<'a>> {
    const NOP: i64 = 0x90;
    let number = |text: &str| Expression::read(text)?.as_number();
    let amount = u32::try_from(number(amount)?).ok()?;
    let bytes = if is_exponent { 1u64.checked_shl(amount)? } else { u64::from(amount.max(1)) };
    let is_nop =
        |filler: &str| filler.is_empty() || architecture == Architecture::X86_64 && number(filler) == Some(NOP);
    let has_filler = rest.first().is_some_and(|filler| !is_nop(filler));
    bytes.is_power_of_two().then_some(Item::Align { bytes, is_certain: rest.len() < 2, has_filler })
}
