//! `corpus --lit` and `--expect`.

use super::{Folder, column, has_llvm};

const FOLD: &str = "define i8 @f(i8 %x, ptr %p) {\n%r = mul i8 %x, 2\nstore i8 %r, ptr %p\nret i8 %r\n}\n";

fn test_with(lines: &str) -> Folder {
    Folder::with(&[("a.ll", &format!("{lines}\n{FOLD}"))])
}

#[test]
fn each_run_line_is_checked_once() {
    if !has_llvm() {
        return;
    }
    let folder = test_with(
        "; Expected: the product becomes a shift.\n\
         ; RUN: opt < %s -passes=instcombine -S | FileCheck %s\n\
         ; RUN: opt -passes=instcombine %s -o %t 2>&1|FileCheck %s\n\
         ; RUN: llvm-as < %s | opt -passes='function(instcombine<no-verify-fixpoint>)' \\\n\
         ; RUN:   -debug-only=instcombine -disable-output > %t && FileCheck %s < %t\n\
         ; RUN: FileCheck %s < %t",
    );
    let results = folder.results("corpus --lit a.ll");
    assert_eq!(column(&results, "verdict"), ["proved"; 2]);
    let flags =
        Vec::from_iter(column(&results, "command").into_iter().map(|it| shlex::split(it).unwrap()[1..].join(" ")));
    assert_eq!(flags, ["-passes=instcombine -S", "-passes=function(instcombine<no-verify-fixpoint>) -S"]);
}

#[test]
fn a_back_ends_test_is_checked_against_its_assembly() {
    if !has_llvm() {
        return;
    }
    let test = "; RUN: llc -mtriple=riscv64 -verify-machineinstrs < %s \\\n; RUN:   | FileCheck %s\n\
                define i64 @f(i64 %x) {\n%r = mul i64 %x, 2\nret i64 %r\n}\n";
    assert_eq!(column(&Folder::with(&[("a.ll", test)]).results("corpus --lit a.ll"), "verdict"), ["proved"]);
}

#[test]
fn a_run_line_runs_nothing_but_the_compiler() {
    if !has_llvm() {
        return;
    }
    for (line, verdict, cause) in [
        ("touch made | opt -passes=instcombine %s", "unsupported", "does not start from the file"),
        ("tee made < %s | opt -passes=instcombine", "unsupported", "starts with `tee`"),
        ("not opt -passes=instcombine %s", "unsupported", "starts with `not`"),
        ("opt -load-pass-plugin=made.so %s", "unsupported", "needs another file or program"),
        ("opt -exec-on-ir-change=touch %s", "unsupported", "needs another file or program"),
        ("opt -pass-remarks-output=../made %s", "unsupported", "needs another file or program"),
        ("opt -passes='instcombine %s", "unsupported", "has an open quote"),
        ("llc -filetype=obj %s", "unsupported", "prints no assembly"),
        ("FileCheck %s", "unsupported", "no `RUN:` line"),
        ("opt -passes=$(touch\\ made) %s", "error", "failed"),
        ("opt -passes=instcombine -pass-remarks-output=made %s > made; touch made", "proved", ""),
    ] {
        let folder = test_with(&format!("; RUN: {line}"));
        let result = folder.results("corpus --lit a.ll").remove(0);
        assert!(result["verdict"] == verdict && result["reason"].as_str().unwrap_or("").contains(cause), "{result}");
        assert!(!folder.0.path().join("made").exists(), "{line}");
    }
}

#[test]
fn verify_suggests_lit() {
    let run = test_with("; RUN: opt < %s -passes=instcombine -S | FileCheck %s").run("verify a.ll");
    assert!(run.status == 2 && run.out.contains("corpus --lit"), "{}", run.out);
}

#[test]
fn expect_allows_verdicts_where_a_file_does_not_say() {
    let open = "define x86_fp80 @src(x86_fp80 %x) {\nret x86_fp80 %x\n}\ndefine x86_fp80 @tgt(x86_fp80 %x) {\nret x86_fp80 %x\n}\n";
    let wrong = "%r = add i8 %x, 1\n=>\n%r = %x\n";
    let folder = Folder::with(&[("a.ll", open), ("b.opt", wrong), ("c.opt", &format!("; expect: refuted\n{wrong}"))]);
    let status = |line: &str| folder.run(&format!("corpus {line}")).status;
    assert_eq!(status("a.ll"), 3);
    assert_eq!(status("a.ll c.opt --expect proved,unsupported"), 0);
    assert_eq!(status("a.ll b.opt --expect proved --expect unsupported"), 1);
    let misspelt = folder.run("corpus a.ll --expect provd");
    assert!(misspelt.status == 2 && misspelt.err.contains("`provd` is not a verdict"), "{}", misspelt.err);
}
