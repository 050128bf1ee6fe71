//! What real compilers print for `corpus/lowered.c`, and for the miscompiles that hunts have found.

use super::*;

const MACHINES: [(&str, &str); 6] = [
    ("riscv32-linux-gnu", "-march=rv32imafdc"),
    ("riscv64-linux-gnu", "-march=rv64gc_zba_zbb_zbs_zicond"),
    ("aarch64-linux-gnu", ""),
    ("x86_64-linux-gnu", ""),
    ("x86_64-linux-gnu", "-march=haswell"),
    ("x86_64-linux-gnu", "-masm=intel -fno-pic"),
];

fn expect_all_proved(folder: &Folder, compiler: &str) {
    let results = folder.results("validate a.ll a.s");
    let open =
        results.iter().filter(|it| it["verdict"] != "proved").map(|it| format!("{}: {}", it["name"], it["reason"]));
    assert_eq!(Vec::from_iter(open).join("\n"), "", "{compiler}");
    assert!(results.len() > 10);
}

/// With no lookup tables, which are memory, and no flags of the optimiser's that GCC need not honour.
fn with_module(triple: &str, flags: &str) -> Folder {
    let (folder, source) = (Folder::with(&[]), corpus("lowered.c"));
    folder.tool(&format!(
        "clang-22 --target={triple} {flags} -O1 -Xclang -disable-llvm-passes -S -emit-llvm {source} -o raw.ll"
    ));
    folder.tool("opt-22 -passes=sroa -S raw.ll -o a.ll");
    folder
}

#[test]
fn clang_is_right_at_each_level_and_with_each_selector() {
    for (triple, flags) in MACHINES.into_iter().filter(|_| has_llvm()) {
        let folder = with_module(triple, flags);
        for level in ["-O0", "-O2", "-Oz", "-O2 -g"] {
            let compiler = format!("clang-22 --target={triple} {flags} {level} -w -S a.ll -o a.s");
            folder.tool(&compiler);
            expect_all_proved(&folder, &compiler);
        }
    }
}

#[test]
fn hardened_code_and_code_without_aliases_are_read() {
    let compilers = [
        ("aarch64-linux-gnu", "-mbranch-protection=standard", ""),
        ("x86_64-linux-gnu", "-fcf-protection -fno-plt -fpatchable-function-entry=5 -mno-red-zone", "-masm=intel"),
        ("riscv64-linux-gnu", "-march=rv64gc_zba_zbb_zbs_zicond", "-mllvm -riscv-no-aliases"),
    ];
    for (triple, flags, printing) in compilers.into_iter().filter(|_| has_llvm()) {
        let folder = with_module(triple, flags);
        let compiler = format!("clang-22 --target={triple} {flags} {printing} -O2 -w -S a.ll -o a.s");
        folder.tool(&compiler);
        expect_all_proved(&folder, &compiler);
    }
}

#[test]
fn gcc_is_right_for_the_same_source() {
    for (triple, flags, own_flags) in [
        ("x86_64-linux-gnu", "", ""),
        ("x86_64-linux-gnu", "-march=haswell", "-march=haswell -masm=intel"),
        ("aarch64-linux-gnu", "", ""),
        ("riscv64-linux-gnu", "", ""),
    ] {
        let gcc = format!("{triple}-gcc");
        if has_llvm() && has_tools(&[&gcc]) {
            let folder = with_module(triple, flags);
            for level in ["-O0", "-O2", "-Os -g"] {
                let compiler = format!("{gcc} {own_flags} {level} -S {} -o a.s", corpus("lowered.c"));
                folder.tool(&compiler);
                expect_all_proved(&folder, &compiler);
            }
        }
    }
}

#[test]
fn a_corpus_takes_assembly_from_a_pass_or_from_a_file() {
    let module = "define i64 @f(i64 %x) {\n  %r = add i64 %x, 1\n  ret i64 %r\n}\n";
    let folder = Folder::with(&[("in/a.before.ll", module), ("in/a.after.s", "f:\n addi a0, a0, 2\n ret\n")]);
    assert_eq!(column(&folder.results("corpus in --triple riscv64"), "verdict"), ["refuted"]);
    let warning = "echo warning: Instruction selection used fallback path for f >&2";
    let results = folder.results(&format!(
        "corpus in --pass 'printf \"f:\\n add x0, x0, 1\\n ret\"; {warning} # -mtriple' --triple aarch64"
    ));
    assert_eq!((&results[0]["verdict"], &results[0]["findings"][0]["check"]), (&"proved".into(), &"fallback".into()));
    for flags in ["-mtriple=riscv32", "-march aarch64", "-O0"].into_iter().filter(|_| has_tools(&["llc-22"])) {
        assert_eq!(column(&folder.results(&format!("corpus in --pass 'llc-22 {flags}'")), "verdict"), ["proved"]);
    }
}

#[test]
fn each_kept_miscompile_is_refuted_and_shows_on_the_machine() {
    let can_run = has_tools(&["clang-22", "ld.lld-22", "qemu-riscv32", "qemu-riscv64", "qemu-aarch64"]);
    let (folder, listed) = (Folder::with(&[]), include_str!("../../docs/hunt.md"));
    let results = folder.results(&format!("corpus {}", corpus("miscompiles/llvm-22")));
    assert!(results.len() >= 10);
    for result in results {
        let name = result["name"].as_str().unwrap();
        assert!(result["verdict"] == "refuted" && listed.contains(&format!("| `{name}` |")), "{result}");
        if let Some(program) = result["counterexample"]["program"].as_str().filter(|_| can_run) {
            folder.write("a.sh", program);
            let output = Command::new("sh").arg("a.sh").current_dir(&folder.0).output().unwrap();
            let has_trapped = [libc::SIGFPE, libc::SIGSEGV].iter().any(|it| output.status.code() == Some(128 + it));
            assert!(output.stdout.ends_with(b"wrong\n") || has_trapped, "{name}: {output:?}");
        }
    }
}

#[test]
fn a_back_end_that_hangs_is_asked_for_its_function() {
    let script = "trap \"echo \\\"2. Running pass 'X' on function '@slow'\\\" >&2; exit 1\" XCPU\nsleep 60 &\nwait\n";
    let folder = Folder::with(&[("a.ll", "define void @slow() {\n  ret void\n}\n"), ("llc.sh", script)]);
    let results = folder.results("corpus a.ll --pass 'sh llc.sh' --timeout 0.1");
    assert_eq!(results[0]["reason"], "the pass failed: it did not end within 1s, and was at `@slow`");
}
