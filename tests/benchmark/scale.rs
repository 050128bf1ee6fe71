//! The gate with and without its cache, and a corpus at two sizes. `docs/benchmarks.md` has the method.

#[expect(dead_code, reason = "CPU time is not compared here")]
mod measure;

use std::io::Write;
use std::path::Path;
use std::process::Command;

use measure::{Measured, measure, median};

const CASES_IN_A_FILE: usize = 100;

fn passing(arguments: &[&str], folder: &Path) -> Measured {
    let run = measure(Command::new(env!("CARGO_BIN_EXE_foldproof")).args(arguments).current_dir(folder));
    assert!(run.output.lines().last().is_some_and(|line| line.starts_with("passed")), "{}", run.output);
    run
}

/// A third are wrong. Half are rules, and half are pairs of functions.
fn generate(folder: &Path, cases: usize) -> std::io::Result<()> {
    let rng = &mut fastrand::Rng::with_seed(1);
    for number in 0..cases / CASES_IN_A_FILE {
        let mut file = std::fs::File::create(folder.join(format!("{number}.{}", ["opt", "ll"][number % 2])))?;
        for case in 0..CASES_IN_A_FILE {
            let (width, [a, b]) = ([16, 32, 64, 128][rng.usize(..4)], [0; 2].map(|_| rng.u32(1..100) | 1));
            let (op, both) =
                [("add", a + b), ("mul", a * b), ("xor", a ^ b), ("and", a & b), ("or", a | b)][rng.usize(..5)];
            let (expected, both) = if case % 3 == 0 { ("refuted", both ^ 1) } else { ("proved", both) };
            let source = format!("%t = {op} i{width} %x, {a}\n%r = {op} i{width} %t, {b}");
            let target = format!("%r = {op} i{width} %x, {both}");
            let function = |side: &str, body: &str| {
                format!("define i{width} @{side}{case}(i{width} %x) {{\n{body}\nret i{width} %r\n}}\n")
            };
            match number % 2 {
                0 => writeln!(file, "; expect: {expected}\nName: case{case}\n{source}\n=>\n{target}")?,
                _ => write!(file, "; expect: {expected}\n{}{}", function("src", &source), function("tgt", &target))?,
            }
        }
    }
    Ok(())
}

fn main() -> std::io::Result<()> {
    let [small, large] = [10_000, 100_000].map(|cases| {
        let folder = tempfile::tempdir()?;
        generate(folder.path(), cases)?;
        let run = passing(&["corpus", "."], folder.path());
        println!("{cases} cases: {:.1} s, {:.0} MB", run.wall_seconds, run.peak_mb);
        std::io::Result::Ok(run.wall_seconds)
    });
    println!("ten times the cases: {:.1}x the time", large? / small?);

    let folder = tempfile::tempdir()?;
    let gate = || passing(&["gate", concat!(env!("CARGO_MANIFEST_DIR"), "/rewrites"), "--cache", "."], folder.path());
    let (cold, warm) = (gate().wall_seconds, median((0..5).map(|_| gate().wall_seconds)));
    println!("gate on the library: cold {cold:.1} s, warm {warm:.2} s, {:.0}x faster", cold / warm);
    Ok(())
}
