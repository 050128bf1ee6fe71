//! `rewrite` against `opt -passes=instcombine`. `docs/benchmarks.md` has the method.

#[expect(dead_code, reason = "the modules go to files, so no output is read")]
mod measure;
#[path = "../cli/random_functions.rs"]
mod random_functions;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;

use measure::{Measured, measure, median};

/// About 100,000 instructions.
const FUNCTIONS: u64 = 3400;
const RUNS: usize = 5;

#[derive(Parser)]
struct Arguments {
    /// Modules to compare on [default: generated ones, at one size and at ten times that]
    modules: Vec<PathBuf>,
    #[arg(long, default_value = "opt-22")]
    opt: PathBuf,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// Line by line: a child's peak memory starts from this process's, which must stay the smaller.
fn instructions(module: &Path) -> usize {
    let lines = BufReader::new(File::open(module).expect("the module is readable")).lines().map_while(Result::ok);
    lines
        .filter(|line| {
            line.strip_prefix("  ")
                .is_some_and(|rest| rest.starts_with(|it: char| it == '%' || it.is_ascii_lowercase()))
        })
        .count()
}

/// The medians of wall seconds and of megabytes, ours and then LLVM's.
fn compare(name: &str, module: &Path, opt: &Path) -> [[f64; 2]; 2] {
    let (before, outputs) =
        (instructions(module), [0; 2].map(|_| tempfile::NamedTempFile::new().expect("a temporary file")));
    let both = |_: usize| {
        [
            measure(
                Command::new(env!("CARGO_BIN_EXE_foldproof"))
                    .args(["rewrite", "-o"])
                    .arg(outputs[0].path())
                    .arg(module),
            ),
            measure(
                Command::new(opt)
                    .args(["-S", "-passes=instcombine<no-verify-fixpoint>", "-o"])
                    .arg(outputs[1].path())
                    .arg(module),
            ),
        ]
    };
    let runs: Vec<[Measured; 2]> = (0..RUNS).map(both).collect();
    println!("{name}: {before} instructions");
    let figures = [(0, "foldproof"), (1, "opt")].map(|(tool, name)| {
        let of = |figure: fn(&Measured) -> f64| median(runs.iter().map(|run| figure(&run[tool])));
        let (seconds, megabytes, after) =
            (of(|run| run.wall_seconds), of(|run| run.peak_mb), instructions(outputs[tool].path()));
        assert!(after > 0, "{name} wrote no module");
        println!(
            "  {name:9} {seconds:.3} s, CPU {:.3} s, {megabytes:.0} MB, {} removed",
            of(|run| run.cpu_seconds),
            before as i64 - after as i64
        );
        [seconds, megabytes]
    });
    println!("  opt takes {:.2}x the time", figures[1][0] / figures[0][0]);
    figures
}

fn main() {
    let Arguments { modules, opt, .. } = Arguments::parse();
    modules.iter().for_each(|module| _ = compare(&module.display().to_string(), module, &opt));
    if modules.is_empty() {
        let file = tempfile::Builder::new().suffix(".ll").tempfile().expect("a temporary file");
        let [[small, _], [large, _]] = [FUNCTIONS, 10 * FUNCTIONS].map(|count| {
            std::fs::write(&file, random_functions::module(0..count)).expect("it is writable");
            compare(&format!("{count} random functions"), file.path(), &opt)
        });
        println!("ten times the size: {:.1}x the time, {:.1}x the memory", large[0] / small[0], large[1] / small[1]);
    }
}
