//! Instructions of each form, with random registers and immediates, that the assembler accepts.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::LazyLock;

use fastrand::Rng;
use num_traits::ToPrimitive;

use super::hardware::{ARGUMENT_BYTES, Snippet};
use crate::ir::word;
use crate::machine::forms::{Action, Class, Form, Pattern, Table};
use crate::syntax::asm::Architecture::{self, *};

/// Some are refused, as a bit field that runs past its register is.
const TRIES: usize = 12;
const KEPT: usize = 3;

fn register(architecture: Architecture, class: &str, rng: &mut Rng) -> String {
    // So few that an instruction often names one twice.
    let number = rng.usize(0..4);
    match (architecture, class) {
        (X86_64, "x" | "y") => format!("{class}mm{}", [0, 1, 2, 13][number]),
        (X86_64, "r8") => ["al", "cl", "ah", "r9b"][number].to_owned(),
        (X86_64, "r16") => ["ax", "cx", "dx", "r9w"][number].to_owned(),
        (X86_64, "r32") => ["eax", "ecx", "edx", "r9d"][number].to_owned(),
        (X86_64, _) => ["rax", "rcx", "rdx", "r9"][number].to_owned(),
        (Aarch64, "w" | "x") if rng.u8(..12) == 0 => format!("{class}zr"),
        (Aarch64, "w" | "x" | "b" | "h" | "s" | "d" | "q") => format!("{class}{number}"),
        (Aarch64, _) if let Some(size) = class.strip_suffix("[]") => {
            format!("v{number}.{size}[{}]", rng.u32(..128 / architecture.shape(class).unwrap().bits))
        }
        (Aarch64, _) => format!("v{number}.{class}"),
        _ if rng.u8(..12) == 0 => "zero".to_owned(),
        _ => format!("a{number}"),
    }
}

fn memory(architecture: Architecture, bits: u32, rng: &mut Rng) -> String {
    let bytes = (bits as usize / 8).next_power_of_two();
    let offset = if rng.bool() { 0 } else { bytes * rng.usize(..(ARGUMENT_BYTES / bytes - 1).min(3)) };
    match architecture {
        X86_64 => {
            let size = ["byte", "word", "dword", "qword", "xmmword", "ymmword"][bytes.ilog2() as usize];
            format!("{size} ptr [rsp + {}]", 8 + offset)
        }
        Aarch64 if offset == 0 => "[sp]".to_owned(),
        Aarch64 => format!("[sp, {offset}]"),
        _ => format!("{offset}(sp)"),
    }
}

fn operand(architecture: Architecture, class: &Class, mnemonic: &str, rng: &mut Rng) -> Option<String> {
    let corner = |rng: &mut Rng, bits: u32| word::corner(rng, bits).to_u64().unwrap();
    Some(match class {
        Class::Register(class, _) if architecture == Aarch64 && ["ld1", "st1", "ld1r"].contains(&mnemonic) => {
            let register = register(architecture, class, rng);
            let (name, lane) = register.split_at(register.find('[').unwrap_or(register.len()));
            format!("{{{name}}}{lane}")
        }
        Class::Register(class, _) => register(architecture, class, rng),
        Class::List(count) => {
            let first = [0, 1, 31][rng.usize(..3)];
            format!(
                "{{{}}}",
                Vec::from_iter((0..*count).map(|step| format!("v{}.16b", (first + step) % 32))).join(", ")
            )
        }
        Class::Memory { bits, .. } | Class::Pair(bits) => memory(architecture, *bits, rng),
        Class::Address => format!("[rcx + {}*rdx + {}]", 1 << rng.u8(..4), rng.i32(..)),
        Class::Number(range) if mnemonic == "movi" && *range.end() == i64::MAX => {
            format!("{:#x}", u64::from_le_bytes([(); 8].map(|()| if rng.bool() { 0xff } else { 0 })))
        }
        Class::Number(range) => {
            let near_zero = rng.i64(0..70).clamp(*range.start(), *range.end());
            [*range.start(), *range.end(), near_zero, near_zero, rng.i64(range.clone()), rng.i64(range.clone())]
                [rng.usize(..6)]
            .to_string()
        }
        Class::Arithmetic => (rng.i64(-4095..4096) << (12 * rng.u8(..2))).to_string(),
        Class::Bitmask(bits) => format!("{:#x}", ((1u64 << rng.u32(1..*bits / 2)) - 1) << rng.u32(..*bits / 2)),
        Class::Wide(bits) => format!(
            "{:#x}",
            ((corner(rng, 16) << (16 * rng.u32(..*bits / 16))) ^ (u64::MAX * rng.u64(..2))) & (u64::MAX >> (64 - bits))
        ),
        Class::Float => {
            format!("{:.8}", f64::from(rng.i32(16..32) * [1, -1][rng.usize(..2)]) / f64::from(1 << rng.u8(..8)))
        }
        Class::Label => "1f".to_owned(),
        Class::Symbol(_) => return None,
    })
}

fn instruction(architecture: Architecture, mnemonic: &str, form: &Form, rng: &mut Rng) -> Option<String> {
    let mut text = mnemonic.replace("rep.", "rep ");
    let mut separator = " ";
    for pattern in &form.patterns {
        text += separator;
        separator = ", ";
        match pattern {
            Pattern::Word(word) => {
                text += word;
                let is_modifier = architecture == Aarch64 && word.starts_with(char::is_alphabetic) && word != "nzcv";
                separator = if is_modifier { " " } else { ", " };
            }
            Pattern::Slot(slot) => {
                // The stack pointer must stay one.
                let classes = slot
                    .classes
                    .iter()
                    .filter(|class| !matches!(class, Class::Register(name, _) if name.ends_with("sp")));
                text += &operand(architecture, rng.choice(Vec::from_iter(classes))?, mnemonic, rng)?;
            }
        }
    }
    Some(text)
}

/// The numbers of the lines that the assembler refuses.
fn refused(architecture: Architecture, lines: &[String]) -> BTreeSet<usize> {
    let folder = tempfile::tempdir().unwrap();
    let text = String::from_iter(lines.iter().map(|line| format!("{line}; 1:\n")));
    std::fs::write(folder.path().join("a.s"), text).unwrap();
    let flags = match architecture {
        X86_64 => "-x86-asm-syntax=intel",
        Aarch64 => "-mattr=+v8.4a",
        _ => "-mattr=+m,+zba,+zbb,+zbs,+zicond",
    };
    let mut assembler = Command::new("llvm-mc-22");
    let output = assembler.current_dir(&folder).args(["-triple", architecture.name(), flags, "a.s"]).output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    let errors = messages.lines().filter(|line| line.contains(": error: "));
    errors.map(|line| line.split(':').nth(1).unwrap().parse::<usize>().unwrap() - 1).collect()
}

/// QEMU 7.2 lacks Zicond, and lets `ctzw` count on into the upper half. QEMU 10 does neither.
pub fn has_old_qemu() -> bool {
    static IS_OLD: LazyLock<bool> = LazyLock::new(|| {
        let version =
            String::from_utf8(Command::new("qemu-riscv64").arg("--version").output().unwrap().stdout).unwrap();
        version.split([' ', '.']).nth(2).unwrap().parse::<u32>().unwrap() < 10
    });
    *IS_OLD
}

/// The mnemonic of each form, and snippets, each with the number of its form.
pub fn of_every_form(architecture: Architecture) -> (Vec<&'static str>, Vec<(usize, Snippet)>) {
    let (table, rng) = (Table::of(architecture), &mut Rng::with_seed(1));
    let mnemonics = BTreeSet::from_iter(table.mnemonics());
    let forms =
        Vec::from_iter(mnemonics.iter().flat_map(|name| table.forms(name).iter().map(move |form| (*name, form))));
    let stays =
        |form: &Form| form.actions.iter().all(|action| matches!(action, Action::Assign(..) | Action::Jump(_, Some(_))));
    let tries = forms.iter().enumerate().filter(|(_, (_, form))| stays(form)).flat_map(|(number, (name, form))| {
        let texts = BTreeSet::from_iter((0..TRIES).filter_map(|_| instruction(architecture, name, form, rng)));
        let mut texts = Vec::from_iter(texts);
        rng.shuffle(&mut texts);
        texts.into_iter().map(move |text| (number, text))
    });
    let (numbers, lines): (Vec<usize>, Vec<String>) = tries.unzip();
    let (refused, mut counts) = (refused(architecture, &lines), vec![0; forms.len()]);
    let mark = match architecture {
        X86_64 => "not rbx",
        Aarch64 => "mvn x9, x9",
        _ => "not a7, a7",
    };
    let accepted = lines.iter().zip(numbers).enumerate().filter(|(at, _)| !refused.contains(at));
    let snippets = accepted.filter_map(|(_, (line, number))| {
        counts[number] += 1;
        let line = &match line.strip_prefix("ctzw ").and_then(|operands| operands.split_once(", ")) {
            Some((_, source)) if has_old_qemu() => format!("zext.w {source}, {source}; {line}"),
            _ => line.clone(),
        };
        let skipped = if line.ends_with("1f") { mark } else { "" };
        let snippet = Snippet { text: format!("{line}\n{skipped}\n1: ret"), is_intel: architecture == X86_64 };
        (counts[number] <= KEPT).then_some((number, snippet))
    });
    (forms.iter().map(|(name, _)| *name).collect(), snippets.collect())
}
