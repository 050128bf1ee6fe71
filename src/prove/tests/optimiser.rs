//! Random functions through LLVM's InstCombine and through mutation, each verdict against brute force.
//! With `FOLDPROOF_PEER` naming an `alive-tv`, it also shows where that disagrees.

use std::collections::BTreeSet;
use std::process::Command;

use super::random_rules::{expression, is_right, mutate};
use super::{SETTINGS, budget, control_flow, first_task, for_seeds, pick, variants};
use crate::prove::answer::GaveUp;
use crate::prove::driver::claim::decide_claim;
use crate::prove::verdict::Verdict;
use crate::syntax::{Severity, Source, ll};

/// In one module.
const FUNCTIONS: usize = 200;
const WITH_BRANCHES: usize = 40;

fn module(rng: &mut fastrand::Rng) -> String {
    let mut declarations = BTreeSet::from(control_flow::DECLARATIONS.map(str::to_owned));
    let mut text: String = (0..WITH_BRANCHES).map(|count| control_flow::function(rng, &format!("f{count}"))).collect();
    let mut count = WITH_BRANCHES;
    while count < FUNCTIONS {
        let depth = rng.u32(2..=3);
        let Some(variants) = variants(&format!("%r = iN {}\n=>\n%r = poison", expression(rng, depth))) else {
            continue;
        };
        let (rewrite, width) = (first_task(&variants[0], SETTINGS).unwrap().rewrite, *pick(rng, &[1, 2, 2, 3]));
        let typing: Vec<u32> = rewrite.domain.minima().into_iter().map(|least| least.max(width)).collect();
        if rewrite.domain.admits(&typing) {
            let pair = ll::print(&rewrite.at(&typing)).unwrap();
            declarations
                .extend(pair.lines().filter(|line| line.starts_with("declare")).map(|line| format!("{line}\n")));
            text += &pair.split_inclusive("}\n").next().unwrap().replace("@src", &format!("@f{count}"));
            count += 1;
        }
    }
    text + &String::from_iter(declarations)
}

/// A function's first line is left alone, and so is one that LLVM could no longer read.
fn mutated(rng: &mut fastrand::Rng, module: &str) -> String {
    let each = module.split_inclusive("}\n").map(|part| match part.split_once("{\n") {
        Some((header, body)) => {
            let is_sound = |new: &String| {
                let file = Source::new("a.ll", &format!("{header}{{\n{new}"));
                ll::namesakes(&file, &file).iter().all(|entry| entry.read().is_ok())
            };
            format!("{header}{{\n{}", Some(mutate(rng, body)).filter(is_sound).unwrap_or(body.to_owned()))
        }
        None => part.to_owned(),
    });
    each.collect()
}

pub fn run(program: &std::ffi::OsStr, flags: &[&str], modules: &[&str]) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (0..modules.len()).map(|number| folder.path().join(format!("{number}.ll"))).collect();
    paths.iter().zip(modules).for_each(|(path, text)| std::fs::write(path, text).unwrap());
    Some(String::from_utf8(Command::new(program).args(flags).args(paths).output().ok()?.stdout).unwrap())
}

/// How many are right, wrong, undecided, confirmed by brute force, and compared with the peer.
fn judge(before: &str, after: &str, is_llvms: bool) -> [usize; 5] {
    let peer = std::env::var_os("FOLDPROOF_PEER").map(|peer| run(&peer, &["--smt-to=1000"], &[before, after]).unwrap());
    let (files, mut counts) = ([before, after].map(|text| Source::new("a.ll", text)), [0; 5]);
    for entry in ll::namesakes(&files[0], &files[1]) {
        let shown = entry.sides.iter().map(|side| &side.file.text[side.span.range()]).collect::<Vec<_>>().join("\n");
        let claim = entry.read().inspect_err(|it| assert!(it.severity != Severity::Error, "{}\n{shown}", it.message));
        let (claim, is_proved) = match claim.map(|claim| (decide_claim(&claim, SETTINGS, &budget(3000)), claim)) {
            Ok((Verdict::Proved(_), claim)) => (claim, true),
            Ok((Verdict::Refuted(_), claim)) => (claim, false),
            Ok((Verdict::Unknown(GaveUp::Other(cause), _), _)) if cause.contains("bug") => panic!("{cause}\n{shown}"),
            _ => {
                counts[2] += 1;
                continue;
            }
        };
        let truth = is_right(&claim.variants[0]);
        assert!(truth != Some(!is_proved), "proved: {is_proved}, against brute force\n{shown}");
        if is_llvms && !is_proved {
            println!("InstCombine is wrong:\n{shown}");
        }
        let said = peer.iter().flat_map(|it| it.split("-------")).find(|it| it.contains(&format!("@{}(", entry.name)));
        let verdicts = [("seems to be correct", true), ("doesn't verify", false)];
        let theirs = said
            .filter(|it| !it.contains("Timeout"))
            .and_then(|it| verdicts.iter().find(|(text, _)| it.contains(text)));
        if theirs.is_some_and(|(_, is_right)| *is_right != is_proved) {
            println!("the peer disagrees; proved: {is_proved}, brute force: {truth:?}\n{shown}");
        }
        counts[usize::from(!is_proved)] += 1;
        counts[3] += usize::from(truth.is_some());
        counts[4] += usize::from(theirs.is_some());
    }
    counts
}

#[test]
fn optimised_and_mutated_functions_get_the_verdict_of_brute_force() {
    let optimise = |module: &str| run("opt-22".as_ref(), &["-S", "-passes=instcombine<no-verify-fixpoint>"], &[module]);
    if !super::has_tools(&["opt-22"]) {
        return;
    }
    let [right, wrong, undecided, confirmed, compared] = for_seeds(FUNCTIONS, |rng| {
        let before = module(rng);
        let after = optimise(&before).unwrap();
        let [plain, changed] = [judge(&before, &after, true), judge(&before, &mutated(rng, &after), false)];
        std::array::from_fn(|at| plain[at] + changed[at])
    });
    println!(
        "{right} right, {wrong} wrong, {undecided} undecided; {confirmed} by brute force on every input, {compared} by the peer"
    );
    assert!(wrong > right / 20 && undecided < right / 20 && confirmed > right / 2);
}
