//! A shell script that builds a function into a program of its own, and runs it on the processor or under QEMU.

use std::collections::BTreeSet;

use num_bigint::BigUint;

use super::run::Run;
use crate::machine::abi::Location;
use crate::machine::lift::{Breach, Contents, STACK};
use crate::syntax::asm::{Architecture, Item, Register};

/// Where the processor keeps a flag.
pub fn flag_bit(architecture: Architecture, flag: u8) -> u32 {
    if architecture == Architecture::X86_64 { [0, 11, 6, 7, 2][usize::from(flag)] } else { 31 - u32::from(flag) }
}

/// `main` is C that follows `machine.h`. No line of `assembly` is a bare word, so none can end its here-document.
pub fn script(architecture: Architecture, assembly: &str, main: &str) -> String {
    let (entry, extensions) = match architecture {
        Architecture::X86_64 => (include_str!("enter_x86_64.S"), ""),
        Architecture::Aarch64 => (include_str!("enter_aarch64.S"), "\t.arch armv8.4-a\n"),
        _ => (include_str!("enter_riscv.S"), "\t.option arch, +zba, +zbb, +zbs, +zicond\n"),
    };
    let files = [
        ("function.s", format!("{extensions}{assembly}")),
        ("main.c", format!("{}\n{main}", include_str!("machine.h"))),
        ("enter.S", entry.to_owned()),
    ];
    let files: String = files.iter().map(|(name, text)| format!("cat > {name} <<'END'\n{text}END\n")).collect();
    include_str!("program.sh").replace("MACHINE", architecture.name()).replacen("FILES\n", &files, 1)
}

/// It prints what differs from the IR, and exits with 1 if anything does.
pub fn showing(run: &Run) -> String {
    let lifter = &run.lifted.lifter;
    let buffers = run.lifted.layout.buffers.iter().enumerate().map(|(number, buffer)| {
        format!("_Alignas({}) static byte buffer{number}[{}];\n", buffer.alignment, buffer.bytes)
    });
    let indented = |lines: Vec<String>| String::from_iter(lines.iter().map(|line| format!("    {line}\n")));
    let main = format!(
        "{}{}\n{}\nvoid start(void) {{\n{}    enter(function);\n}}\n\nvoid landed(void) {{\n{}    finish();\n}}\n",
        include_str!("compare.h"),
        if lifter.calls_runtime { concat!("\n", include_str!("runtime.h")) } else { "" },
        String::from_iter(buffers),
        indented(setting(run)),
        indented(expecting(run)),
    );
    script(lifter.architecture, &function(run), &main)
}

/// The instructions that can run, their labels, and the constants that they read.
fn function(run: &Run) -> String {
    let (lifter, assembly) = (&run.lifted.lifter, run.lifted.lifter.assembly);
    let is_instruction = |position: &usize| matches!(assembly.statements[*position].item, Item::Instruction { .. });
    let mut code: BTreeSet<usize> = lifter.reachable.iter().copied().chain([run.lifted.start]).collect();
    let (first, last) = (code.first().copied().unwrap_or(0), code.last().copied().unwrap_or(0));
    let is_label = |position: &usize| {
        assembly.statements.get(*position).is_some_and(|it| it.section.is_code && matches!(it.item, Item::Label(_)))
    };
    code.extend((0..first).rev().take_while(is_label).chain((first..last).filter(is_label)));
    code.extend((last + 1..).take_while(is_label));
    let line = |position: usize| {
        format!(
            "{}{}\n",
            if matches!(assembly.statements[position].item, Item::Label(_)) { "" } else { "\t" },
            assembly.text(assembly.statements[position].span)
        )
    };
    let mut text = String::from("\t.text\n\t.globl function\n");
    let is_intel =
        |position: &usize| matches!(assembly.statements[*position].item, Item::Instruction { is_intel: true });
    text += if code.iter().copied().filter(is_instruction).any(|it| is_intel(&it)) {
        "\t.intel_syntax noprefix\n"
    } else {
        ""
    };
    for &position in &code {
        text += &if position == run.lifted.start { "function:\n".to_owned() } else { line(position) };
    }
    let objects = lifter
        .regions
        .iter()
        .filter_map(|region| if let Contents::Label(object) = &region.contents { Some(object) } else { None });
    let mut objects = Vec::from_iter(objects.filter(|object| !object.cells.is_empty()));
    objects.sort_by_key(|object| object.statements.start);
    for object in objects {
        if !code.contains(&object.statements.start) {
            // No better aligned than it is sure to be.
            text += &format!("\t.section .rodata\n\t.balign {}\n\t.zero {}\n", 2 * object.alignment, object.alignment);
            text.extend(object.statements.clone().filter(|position| code.insert(*position)).map(line));
        }
    }
    let defined = Vec::from_iter(code.iter().filter(|&&at| at != run.lifted.start).filter_map(|&at| {
        match assembly.statements[at].item {
            Item::Label(name) => Some(name),
            _ => None,
        }
    }));
    text.extend(assembly.aliases_of(&defined).into_iter().map(|(name, value)| format!("\t.set \"{name}\", {value}\n")));
    text
}

/// As C, in the state `before` or `after`.
fn place(run: &Run, state: &str, location: Location) -> String {
    match location {
        Location::Register(Register::General(number)) => format!("{state}.general[{number}]"),
        Location::Register(Register::Vector(number)) => format!("{state}.vector[{number}]"),
        Location::Register(_) => format!("{state}.flags"),
        Location::Stack(offset) => format!("stack_base + {}", run.lifted.lifter.entry_offset + offset),
        Location::Buffer(number, offset) => format!("buffer{number} + {offset}"),
    }
}

fn digits(number: &BigUint, bytes: usize) -> String {
    format!("\"{number:0count$x}\"", count = 2 * bytes)
}

fn setting(run: &Run) -> Vec<String> {
    let (lifter, entry) = (&run.lifted.lifter, &run.lifted.entry);
    let mut flags = BigUint::ZERO;
    let mut held: Vec<(Location, BigUint, usize)> = Vec::new();
    for (&register, bytes) in &entry.registers {
        match register {
            Register::Flag(flag) => flags |= run.number(bytes) << flag_bit(lifter.architecture, flag),
            _ => held.push((Location::Register(register), run.number(bytes), bytes.len())),
        }
    }
    held.push((Location::Register(Register::Flag(0)), flags, 4));
    let mut memory = entry.memory.clone();
    memory.extend(lifter.unwritten.iter().filter(|(_, byte)| run.number(&[*byte]) != BigUint::ZERO).copied());
    let memory = Vec::from_iter(memory);
    for run_of_bytes in memory.chunk_by(|((region, offset), _), (next, _)| *next == (*region, offset + 1)) {
        let ((region, offset), bytes) = (run_of_bytes[0].0, Vec::from_iter(run_of_bytes.iter().map(|(_, byte)| *byte)));
        let location = if region == STACK {
            Location::Stack(offset - lifter.entry_offset)
        } else {
            Location::Buffer(region - STACK - 1, offset)
        };
        held.push((location, run.number(&bytes), bytes.len()));
    }
    held.retain(|(_, number, _)| *number != BigUint::ZERO);
    let set = held.iter().map(|(location, number, bytes)| {
        format!("set({}, {});", place(run, "before", *location), digits(number, *bytes))
    });
    let stack =
        (Location::Register(lifter.convention.stack_pointer), Location::Stack(lifter.convention.pushed_bytes()));
    let buffers =
        run.lifted.layout.buffers.iter().enumerate().map(|(number, it)| (it.pointer, Location::Buffer(number, 0)));
    let pointers = buffers
        .chain([stack])
        .map(|(pointer, to)| format!("point({}, {});", place(run, "before", pointer), place(run, "", to)));
    set.chain(pointers).collect()
}

fn expecting(run: &Run) -> Vec<String> {
    let lifter = &run.lifted.lifter;
    let results = run.expectations.iter().map(|it| {
        let (name, [bits, mask]) = (
            run.location_name(it.location, it.bytes.len()),
            [&it.bits, &it.mask].map(|number| digits(number, it.bytes.len())),
        );
        format!("expect(\"{name}\", {}, {bits}, {mask});", place(run, "after", it.location))
    });
    let kept = lifter.checks.iter().filter(|check| !run.holds(check.holds)).filter_map(|check| {
        let Breach::Differs([now, before], [value, _]) = check.breach else { return None };
        let [actual, expected] =
            [("after", now), ("before", before)].map(|(state, it)| place(run, state, Location::Register(it)));
        let name = lifter.architecture.register_name(now, 0);
        Some(format!("expect_same(\"{name}\", {actual}, {expected}, {});", lifter.graph.bits(value) / 8))
    });
    results.chain(kept).collect()
}
