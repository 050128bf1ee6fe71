//! How many instructions `llc` makes of a module, before and after `rewrite --target`. `docs/engine.md` has the method.

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;
use regex_lite::Regex;

/// `generic32`, with two more nodes.
const WITH_HIGH_PRODUCTS: &str = "high-products.toml";
const GENERIC32: &str = include_str!("../../data/targets/generic32.toml");

/// A target, and the machine that stands for it.
const MACHINES: [(&str, &str, &str); 5] = [
    ("generic32", "riscv32-linux-gnu", "+m"),
    (WITH_HIGH_PRODUCTS, "riscv32-linux-gnu", "+m"),
    ("riscv", "riscv64-linux-gnu", "+m,+f,+d,+zbb,+v"),
    ("aarch64", "aarch64-linux-gnu", "+neon,+fullfp16"),
    ("x86", "x86_64-linux-gnu", "+avx2"),
];

#[derive(Parser)]
struct Arguments {
    /// Modules, or C or Rust programs [default: corpus/programs]
    inputs: Vec<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// What it prints.
fn run(folder: &Path, line: &str) -> String {
    let words = shlex::split(line).expect("its quotes are closed");
    let output = Command::new(&words[0]).args(&words[1..]).current_dir(folder).output();
    let output = output.unwrap_or_else(|cause| panic!("cannot run {line}: {cause}"));
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("the output is text")
}

fn quoted(path: &Path) -> String {
    shlex::try_quote(&path.to_string_lossy()).expect("a path has no NUL").into_owned()
}

/// Its IR, without what ties that to this machine.
fn portable(folder: &Path, input: &Path) -> String {
    let path = quoted(&input.canonicalize().expect("the input is there"));
    let module = match input.extension().and_then(|it| it.to_str()) {
        Some("c") => run(folder, &format!("clang-22 -O2 -S -emit-llvm {path} -o -")),
        Some("rs") => run(folder, &format!("rustc --edition 2024 --emit=llvm-ir -Cpanic=abort -O {path} -o -")),
        _ => std::fs::read_to_string(input).expect("the module is text"),
    };
    let ties = r#"(?m)^target .*|"(target-cpu|target-features|tune-cpu|probe-stack)"="[^"]*""#;
    Regex::new(ties).expect("it is well formed").replace_all(&module, "").into_owned()
}

/// The instructions before and after, and the operations that are left illegal.
fn measure(folder: &Path, (target, triple, features): (&str, &str, &str)) -> [usize; 3] {
    run(folder, &format!("opt-22 -mtriple={triple} -S portable.ll -o before.ll"));
    let program = quoted(Path::new(env!("CARGO_BIN_EXE_foldproof")));
    let report = run(folder, &format!("{program} rewrite before.ll -o after.ll --target {target} --format json"));
    let report: serde_json::Value = serde_json::from_str(&report).expect("the report is JSON");
    let [before, after] = ["before.ll", "after.ll"].map(|module| {
        let assembly = run(folder, &format!("llc-22 -O2 -mattr={features} {module} -o -"));
        let is_instruction = |rest: &str| rest.starts_with(|it: char| it.is_ascii_lowercase());
        assembly.lines().filter(|line| line.strip_prefix('\t').is_some_and(is_instruction)).count()
    });
    [before, after, report["rewrite"]["not_legalised"].as_array().map_or(0, Vec::len)]
}

fn main() {
    let Arguments { mut inputs, .. } = Arguments::parse();
    if inputs.is_empty() {
        let programs = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/programs"));
        inputs.extend(programs.expect("the corpus is there").flatten().map(|file| file.path()));
        inputs.sort();
    }
    let (folder, mut totals) = (tempfile::tempdir().expect("a temporary folder"), [[0; 3]; MACHINES.len()]);
    let target = GENERIC32.replace("nodes = [", r#"nodes = ["mulhu", "mulhs", "#);
    std::fs::write(folder.path().join(WITH_HIGH_PRODUCTS), target).expect("it is writable");
    let show = |name: &str, row: [[usize; 3]; MACHINES.len()]| {
        let cells = row.map(|[before, after, illegal]| {
            format!("{before:>7} {after:>7} {:.2} {illegal:>2}", after as f64 / before as f64)
        });
        println!("{name:16} {}", cells.join(" |"));
    };
    println!("before, after, ratio and illegal operations, for {}", MACHINES.map(|machine| machine.0).join(", "));
    for input in &inputs {
        std::fs::write(folder.path().join("portable.ll"), portable(folder.path(), input)).expect("it is writable");
        let row = MACHINES.map(|machine| measure(folder.path(), machine));
        totals.iter_mut().flatten().zip(row.iter().flatten()).for_each(|(total, count)| *total += count);
        show(&input.file_name().unwrap_or_default().to_string_lossy(), row);
    }
    show("all", totals);
}
