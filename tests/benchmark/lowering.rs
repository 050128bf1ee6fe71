//! `validate` on one function's assembly, against the `llc` that printed it. `docs/benchmarks.md` has the method.

#[expect(dead_code, reason = "only times are compared")]
mod measure;

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;
use serde_json::Value;

use measure::{measure, median};

const MACHINES: [(&str, &str); 4] =
    [("riscv32", "+m"), ("riscv64", "+m,+zba,+zbb,+zbs"), ("aarch64", "+neon"), ("x86_64", "+avx2")];

#[derive(Parser)]
struct Arguments {
    /// Modules whose first line is `; llc-22 FLAGS` [default: corpus/lowered.c, for each machine]
    modules: Vec<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn run(folder: &Path, command: &str) -> f64 {
    let words = shlex::split(command).expect("its quotes are closed");
    measure(Command::new(&words[0]).args(&words[1..]).current_dir(folder)).wall_seconds
}

/// The results for `STEM.ll` and `STEM.s`, and the seconds that the whole process took.
fn validate(folder: &Path, stem: &str) -> (Vec<Value>, f64) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_foldproof"));
    command.current_dir(folder).args(["validate", "--timeout", "4", "--jobs", "1", "--format", "json"]);
    let measured = measure(command.args([format!("{stem}.ll"), format!("{stem}.s")]));
    let report: Value = serde_json::from_str(&measured.output).expect("it prints a report");
    (report["results"].as_array().expect("it has results").clone(), measured.wall_seconds)
}

/// On the functions of `all.ll`.
fn compare(title: &str, folder: &Path, llc: &str) {
    run(folder, &format!("{llc} all.ll -o all.s"));
    let (results, _) = validate(folder, "all");
    let alone = results.iter().map(|result| {
        let name = result["name"].as_str().expect("it has a name");
        run(folder, &format!("llvm-extract-22 -S --func '{name}' all.ll -o one.ll"));
        let compiling = run(folder, &format!("{llc} one.ll -o one.s"));
        let (own, checking) = validate(folder, "one");
        assert_eq!(own[0]["name"], name);
        [compiling, checking, result["seconds"].as_f64().expect("it has a time")]
    });
    let times = Vec::from_iter(alone);
    let [compiling, checking, in_module] = [0, 1, 2].map(|which| 1000.0 * median(times.iter().map(|it| it[which])));
    let proved = results.iter().filter(|result| result["verdict"] == "proved").count();
    println!("{title}: {proved} of {} proved", results.len());
    println!("  llc {compiling:.1} ms; foldproof {checking:.1} ms, or {in_module:.2} ms as one of a module");
    println!("  llc takes {:.2}x the time", compiling / checking);
}

fn main() {
    let (modules, scratch) = (Arguments::parse().modules, tempfile::tempdir().expect("a temporary folder"));
    let folder = scratch.path();
    for module in &modules {
        let text = std::fs::read_to_string(module).expect("the module is readable");
        let llc = text.lines().next().and_then(|line| line.strip_prefix("; ")).expect("it starts with its command");
        std::fs::write(folder.join("all.ll"), &text).expect("it is writable");
        compare(&module.display().to_string(), folder, llc);
    }
    for (triple, features) in MACHINES.into_iter().filter(|_| modules.is_empty()) {
        std::fs::write(folder.join("all.c"), include_str!("../../corpus/lowered.c")).expect("it is writable");
        run(folder, &format!("clang-22 --target={triple} -O1 -Xclang -disable-llvm-passes -S -emit-llvm all.c"));
        run(folder, "opt-22 -passes=sroa -S all.ll -o all.ll");
        compare(triple, folder, &format!("llc-22 -mattr={features}"));
    }
}
