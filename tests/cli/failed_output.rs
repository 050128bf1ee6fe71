//! Output that cannot be written gives a message, never a panic or a pass.

use std::process::Stdio;

use super::*;

const MODULE: &str = "define i8 @f(i8 %x) {\nret i8 %x\n}\n";

#[test]
fn a_closed_pipe_or_a_full_disk_is_reported() {
    let folder = Folder::with(&[("a.opt", RIGHT), ("a.ll", MODULE)]);
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    let full = || Stdio::from(std::fs::File::create("/dev/full").unwrap());
    let checks = ["verify a.opt", "verify a.opt --format json", "validate a.ll a.ll", "gate a.opt", "corpus a.opt"];
    for line in checks.into_iter().chain(["list", "export a.opt", "run a.ll f 1", "rewrite a.ll", "completions zsh"]) {
        for sink in [closed(), full()] {
            let output = folder.command(line).stdout(sink).output().unwrap();
            let message = String::from_utf8(output.stderr).unwrap();
            assert!(output.status.code() == Some(2) && message.contains("cannot write"), "{line}: {message}");
        }
    }
    for line in ["rewrite a.ll -o /dev/full", "verify a.opt --report sarif=/dev/full", "corpus a.opt --out a.ll/out"] {
        let run = folder.run(line);
        assert!(run.status == 2 && run.err.contains("cannot write"), "{line}: {}", run.err);
    }
}
