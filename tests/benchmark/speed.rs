//! foldproof against `alive-tv`, or against Z3 alone. `docs/benchmarks.md` has the method.

mod measure;

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;
use rayon::prelude::*;
use serde::Deserialize;

use measure::{Measured, measure, median};

#[derive(Parser)]
struct Arguments {
    /// Files or folders, of .opt rules and of NAME.before.ll and NAME.after.ll pairs
    #[arg(default_value = "rewrites")]
    paths: Vec<PathBuf>,
    /// An alive-tv to compare with, on the pairs [default: Z3 alone, at each width]
    #[arg(long)]
    peer: Option<PathBuf>,
    /// Seconds for each rule or function, and for each of the peer's queries
    #[arg(long, default_value_t = 2)]
    timeout: u32,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    verdict: String,
    seconds: f64,
}

impl Case {
    fn is_decided(&self) -> bool {
        ["proved", "refuted", "vacuous"].contains(&self.verdict.as_str())
    }
}

fn after(path: &Path) -> Option<String> {
    Some(format!("{}.after.ll", path.to_str()?.strip_suffix(".before.ll")?))
}

fn foldproof(path: &Path, timeout: u32, flags: &[&str]) -> Measured {
    let mut command = Command::new(env!("CARGO_BIN_EXE_foldproof"));
    command.arg(if after(path).is_some() { "validate" } else { "verify" }).arg(path).args(after(path));
    // The peer, and Z3 alone, have undef only in whole lanes.
    measure(command.args(["--format=json", "--undef=lanes", &format!("--timeout={timeout}")]).args(flags))
}

fn cases(run: &Measured) -> Vec<Case> {
    let mut report: serde_json::Value = serde_json::from_str(&run.output).expect("the report is JSON");
    serde_json::from_value(report["results"].take()).expect("the report has results")
}

/// One process for each function, less the time that it takes to start and to read the files.
fn by_peer(peer: &Path, path: &Path, timeout: u32, ours: &[Case]) -> Vec<Case> {
    let run = |name: &str| {
        let flags = [format!("--func={name}"), format!("--smt-to={timeout}000")];
        measure(Command::new(peer).arg(path).args(after(path)).args(flags))
    };
    let start_up = median((0..5).map(|_| run("no function has this name").cpu_seconds));
    let check = |case: &Case| {
        let run = run(&case.name);
        let verdicts = [(" 1 correct transformations", "proved"), (" 1 incorrect transformations", "refuted")];
        let verdict = verdicts.into_iter().find(|(line, _)| run.output.contains(line)).map_or("unknown", |it| it.1);
        Case { name: case.name.clone(), verdict: verdict.to_owned(), seconds: (run.cpu_seconds - start_up).max(0.0) }
    };
    ours.par_iter().map(check).collect()
}

#[derive(Default)]
struct Totals {
    cases: usize,
    /// Ours, then the other's.
    decided: [usize; 2],
    whole_cpu: [f64; 2],
    common_cpu: [f64; 2],
    ratios: Vec<f64>,
    peak_mb: f64,
}

impl Totals {
    fn add(&mut self, path: &Path, Arguments { peer, timeout, .. }: &Arguments) {
        let one_job = foldproof(path, *timeout, &["-j1"]);
        let ours = cases(&one_job);
        let theirs = match peer {
            Some(peer) => by_peer(peer, path, *timeout, &ours),
            None => cases(&foldproof(path, *timeout, &["-j1", "--only-z3"])),
        };
        let common: Vec<_> = ours.iter().zip(&theirs).filter(|(a, b)| a.is_decided() && b.is_decided()).collect();
        for (own, other) in common.iter().filter(|(a, b)| (a.verdict == "refuted") != (b.verdict == "refuted")) {
            println!("{} {}: {} here, {} there", path.display(), own.name, own.verdict, other.verdict);
        }
        let names: Vec<String> = common.iter().map(|(own, _)| regex_lite::escape(&own.name)).collect();
        self.common_cpu[0] +=
            foldproof(path, *timeout, &["-j1", &format!("--filter=^({})$", names.join("|"))]).cpu_seconds;
        self.common_cpu[1] += common.iter().map(|(_, other)| other.seconds).sum::<f64>();
        self.ratios.extend(common.iter().map(|(own, other)| other.seconds / own.seconds));
        self.whole_cpu[0] += one_job.cpu_seconds;
        self.whole_cpu[1] += theirs.iter().map(|case| case.seconds).sum::<f64>();
        self.cases += ours.len();
        for (count, cases) in self.decided.iter_mut().zip([&ours, &theirs]) {
            *count += cases.iter().filter(|case| case.is_decided()).count();
        }
        self.peak_mb = self.peak_mb.max(one_job.peak_mb);
    }
}

/// In as few processes as can be: one for all rule files, and one for each pair.
fn wall_seconds(files: &[PathBuf], timeout: u32, jobs: &str) -> f64 {
    let (pairs, rules): (Vec<_>, Vec<_>) = files.iter().partition(|path| after(path).is_some());
    let rest: Vec<&str> = rules.iter().skip(1).filter_map(|path| path.to_str()).chain([jobs]).collect();
    let all_rules = rules.first().map(|first| foldproof(first, timeout, &rest));
    pairs.iter().map(|path| foldproof(path, timeout, &[jobs])).chain(all_rules).map(|run| run.wall_seconds).sum()
}

fn start_up_seconds() -> f64 {
    let rule = tempfile::Builder::new().suffix(".opt").tempfile().expect("a temporary file");
    std::fs::write(&rule, "%r = add (and %x, %y), (or %x, %y)\n=>\n%r = add %x, %y\n").expect("it is writable");
    median((0..21).map(|_| foldproof(rule.path(), 2, &[]).wall_seconds))
}

fn main() {
    let arguments = Arguments::parse();
    let is_input =
        |path: &PathBuf| after(path).is_some() || arguments.peer.is_none() && path.extension() == Some("opt".as_ref());
    let files = arguments.paths.iter().flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name());
    let files: Vec<PathBuf> =
        files.map(|entry| entry.expect("the path is readable").into_path()).filter(is_input).collect();
    let mut totals = Totals::default();
    files.iter().for_each(|path| totals.add(path, &arguments));
    assert!(totals.cases > 0, "nothing to compare: `--peer` needs NAME.before.ll and NAME.after.ll pairs");

    let other = if arguments.peer.is_some() { "alive-tv" } else { "Z3 alone" };
    let compared = |[own, theirs]: [f64; 2]| format!("{own:.2} s, {other} {theirs:.2} s: {:.1}x", theirs / own);
    println!("decided, of {}: {}, {other} {}", totals.cases, totals.decided[0], totals.decided[1]);
    println!("CPU on the {} that both decide: {}", totals.ratios.len(), compared(totals.common_cpu));
    println!("median ratio on those: {:.1}x", median(totals.ratios));
    println!("CPU on all: {}", compared(totals.whole_cpu));
    let [one, two] = ["-j1", "-j2"].map(|jobs| wall_seconds(&files, arguments.timeout, jobs));
    println!("wall time: --jobs 1 {one:.2} s, --jobs 2 {two:.2} s: {:.2}x", one / two);
    println!("largest process: {:.0} MB", totals.peak_mb);
    println!("start-up to a verdict on one small rule: {:.1} ms", 1000.0 * start_up_seconds());
}
