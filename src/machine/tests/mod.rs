//! Each form of each instruction, against a processor or an emulator.

mod hardware;
mod samples;

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::forms::{Action, Table};
use crate::syntax::Source;
use crate::syntax::asm::Architecture::{self, *};
use hardware::{Finding, Snippet};

const ALL: [Architecture; 4] = [Riscv32, Riscv64, Aarch64, X86_64];

fn can_run(architecture: Architecture) -> bool {
    let emulator = format!("qemu-{}", architecture.name());
    crate::prove::tests::has_tools(&["clang-22", "llvm-mc-22", "ld.lld-22", &emulator])
}

#[test]
fn every_meaning_is_well_formed() {
    let mut faults = Vec::new();
    for table in ALL.map(Table::of) {
        let mnemonics = Vec::from_iter(table.mnemonics());
        let is_ill_formed = |mnemonic: &&str| {
            let elaborate = || {
                for action in table.forms(mnemonic).iter().flat_map(|form| &form.actions) {
                    if let Action::Assign(_, meaning) | Action::Jump(_, Some(meaning)) = action {
                        meaning.body(&table.vocabulary);
                    }
                }
            };
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(elaborate)).is_err()
        };
        faults.par_extend(mnemonics.into_par_iter().filter(is_ill_formed));
    }
    assert!(faults.is_empty(), "{faults:?}");
}

/// The mnemonics with a form that nothing has run: control leaves by it, it names a symbol, or LLVM rejects its spelling.
fn unchecked(architecture: Architecture) -> Vec<&'static str> {
    let (mnemonics, samples) = samples::of_every_form(architecture);
    let (forms, snippets): (Vec<usize>, Vec<Snippet>) = samples.into_iter().unzip();
    let findings = hardware::compare(architecture, &snippets);
    let wrong = Vec::from_iter(
        findings.iter().filter_map(|it| if let Finding::Differs(what) = it { Some(&**what) } else { None }),
    );
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong[..wrong.len().min(40)].join("\n"));
    let agreeing = forms.iter().zip(findings).filter(|(_, finding)| matches!(finding, Finding::Agrees));
    let checked = BTreeSet::from_iter(agreeing.map(|(form, _)| *form));
    let mut unchecked =
        Vec::from_iter((0..mnemonics.len()).filter(|form| !checked.contains(form)).map(|form| mnemonics[form]));
    unchecked.retain(|mnemonic| !(mnemonic.starts_with("czero.") && samples::has_old_qemu()));
    unchecked.dedup();
    unchecked
}

#[test]
fn each_form_of_riscv_does_what_qemu_does() {
    for architecture in [Riscv32, Riscv64].into_iter().filter(|it| can_run(*it)) {
        assert_eq!(
            unchecked(architecture).join(" "),
            "add addi auipc call ebreak j jal jalr jr jump la lla lui ret tail unimp"
        );
    }
}

#[test]
fn each_form_of_aarch64_does_what_qemu_does() {
    if can_run(Aarch64) {
        assert_eq!(
            unchecked(Aarch64).join(" "),
            "add adr adrp autiasp autibsp b bl br brk hint paciasp pacibsp ret retaa retab udf"
        );
    }
}

#[test]
fn each_form_of_x86_does_what_the_processor_does() {
    if can_run(X86_64) {
        assert_eq!(unchecked(X86_64).join(" "), "call int3 jmp leave mov movsx notrack.jmp pop push rep.ret ret ud2");
    }
}

/// The ways to form an address, symbols, the stack, and the aliases and prefixes of AT&T's syntax.
#[test]
fn addresses_and_symbols_are_those_of_the_machine() {
    let table = "\n.section .rodata\n.p2align 4\n.quad 1, 2\n.LtableN: .long 1, -2, 3, 0x80000004\n.ascii \"a\\001\\\\\\n\"\n.zero 12, 7\n.text";
    let cases: [(Architecture, &[&str]); 3] = [
        (
            Riscv64,
            &[
                "lui a0, %hi(.LtableN); lw a1, %lo(.LtableN+12)(a0); addi a0, a0, %lo(.LtableN); andi a2, a2, 31; add a0, a0, a2; lbu a0, 0(a0)",
                "1: auipc a0, %pcrel_hi(.LtableN+4); lw a0, %pcrel_lo(1b)(a0); ld a1, .LtableN+16; lla a2, .LtableN; lh a2, 6(a2)",
                "addi sp, sp, -32; sd a0, 0(sp); sd a1, 8(sp); andi a2, a2, 7; or a2, a2, sp; lbu a2, 3(a2); addi sp, sp, 32",
                "beq a0, a1, 1f; jump 2f, t0; 1: j 3f; 2: li a0, 5; 3: li t0, 0",
                "c.add a0, a1; c.addw a1, a2; c.addi a2, -7; c.addiw a3, 31; c.sub a4, a0; c.subw a5, a1; c.li t0, -32; c.lui t1, 1048575; c.mv t2, a0",
                "c.and a0, a1; c.or a1, a2; c.xor a2, a3; c.andi a3, -3; c.slli a4, 33; c.srli a5, 3; c.srai s0, 40; c.nop",
                "c.addi16sp sp, -32; c.sdsp a0, 8(sp); c.swsp a1, 16(sp); c.addi4spn a2, sp, 8; c.sw a3, 12(a2); c.sd a4, 16(a2); c.lwsp a0, 12(sp); c.ldsp a1, 16(sp); c.lw a3, 20(a2); c.ld a2, 0(a2); c.addi16sp sp, 32",
                "c.beqz a0, 1f; c.bnez a1, 2f; jal zero, 3f; 1: c.li a2, 1; c.j 3f; 2: c.li a2, 2; jalr zero, 0(ra); 3:",
            ],
        ),
        (
            Aarch64,
            &[
                "adrp x0, .LtableN; ldr q0, [x0, :lo12:.LtableN]; add x0, x0, :lo12:.LtableN; and w1, w1, #3; ldr w0, [x0, w1, uxtw #2]",
                "adr x0, .LtableN + 8; sbfx w1, w1, 0, 2; ldrsh x0, [x0, w1, sxtw #1]; ldr d1, .LtableN",
                "stp x0, x1, [sp, #-32]!; str q0, [sp, 16]; and x2, x2, 3; ldr x3, [sp, x2, lsl 3]; ldp x1, x0, [sp], #32",
                "mov x4, sp; and x2, x2, 15; strb w0, [x4, x2]; ld1 {v0.16b - v1.16b}, [x4], 32; ldr w1, [x4, #-4]!; mov x4, 0",
                "add x0, sp, #16; sub x1, x0, #8; mov x2, sp; mov sp, x2; ldr x0, [x1]; mov x1, 0; mov x2, 0; b 1f; mov x0, 1; 1:",
                "paciasp; str x30, [sp, -16]!; mov x30, 0; ldr x30, [sp], 16; hint 29; hint 27; autibsp; hint 25; retaa",
            ],
        ),
        (
            X86_64,
            &[
                "andl $3, %edi; movslq .LtableN(,%rdi,4), %rax; movl $.LtableN, %ecx; movzbl 16(%rcx,%rdi), %ecx; movaps .LtableN(%rip), %xmm0",
                "pushq %rbp; movq %rsp, %rbp; pushq $-3; pushq 16(%rbp); popq %rax; movswl -8(%rbp), %ecx; leave",
                "leal -7(%rax,%rcx,8), %edx; leaq (,%rsi,2), %rdi; leaw 5(%rbx), %si; movabsq $.LtableN, %r8; movq (%r8), %r8",
                "cbtw; cwtd; movq %rdx, %rsi; cwtl; cltd; movq %rdx, %rdi; cltq; cqto; movzbl %ah, %ecx; movb %cl, %bh",
                "rep; bsfl %edi, %eax; sall %cl, %esi; shrb 8(%rsp); cmovl %esi, %edx; cmovlq %rsi, %rbx; jmp 1f; notq %rbx; 1:",
            ],
        ),
    ];
    for (architecture, texts) in cases.into_iter().filter(|(architecture, _)| can_run(*architecture)) {
        let snippet = |(number, text): (usize, &&str)| Snippet {
            text: format!("{text}\nret{table}").replace("tableN", &format!("table{number}")),
            is_intel: false,
        };
        let findings = hardware::compare(architecture, &Vec::from_iter(texts.iter().enumerate().map(snippet)));
        assert!(findings.iter().all(|finding| matches!(finding, Finding::Agrees)), "{findings:#?}");
    }
}

#[test]
fn a_meaning_that_is_another_instructions_is_caught() {
    if can_run(X86_64) {
        let snippet = |text: &str| [Snippet { text: format!("{text}\nret"), is_intel: true }];
        let finding = |real: &str| hardware::compare_with(X86_64, &snippet("add eax, 1"), &snippet(real)).remove(0);
        assert!(matches!(finding("add eax, 1"), Finding::Agrees));
        // They differ only in the carry flag.
        assert!(matches!(finding("inc eax"), Finding::Differs(_)));
    }
}

#[test]
fn damaged_assembly_panics_nowhere() {
    let (rng, mut read) = (&mut fastrand::Rng::with_seed(1), 0);
    let odd = ["", "-", "(", "[", ".", "sp", "%rsp", "1b", "0x8000000000000000", "18446744073709551615", "\u{e9}"];
    let modules = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/miscompiles/llvm-22")).unwrap();
    let paths = BTreeSet::from_iter(modules.map(|file| file.unwrap().path().display().to_string()));
    for stem in paths.iter().filter_map(|path| path.strip_suffix(".after.s")) {
        let [module, original] =
            ["before.ll", "after.s"].map(|end| std::fs::read_to_string(format!("{stem}.{end}")).unwrap());
        let module = Source::new("a.ll", &module);
        for _ in 0..100 {
            let mut words = Vec::from_iter(original.split_inclusive([' ', '\t', '\n', '(', '[', ',']));
            let (from, to) = (rng.usize(..words.len()), rng.usize(..words.len()));
            words[to] = if rng.bool() { words[from] } else { odd[rng.usize(..odd.len())] };
            let damaged = Source::new("a.s", &words.concat());
            read += super::compiled(&module, &damaged, None).iter().filter(|entry| entry.read().is_ok()).count();
        }
    }
    assert!(read > 100, "{read}");
}
