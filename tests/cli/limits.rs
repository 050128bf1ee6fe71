//! A solver that hangs or dies costs one result, never the run.

use std::process::{Child, Stdio};
use std::time::Duration;

use super::*;

/// True, as 2^127 - 1 is prime, and far beyond any solver.
const HARD: &str = "Name: hard\nPre: C1 != 1 && C2 != 1\n%r = icmp eq (mul i254 (zext i127 C1), (zext i127 C2)), \
                    170141183460469231731687303715884105727\n=>\n%r = false\n\n";

fn start(folder: &Folder, timeout: u32) -> Child {
    folder
        .command(&format!("verify a.opt -j1 --format json --timeout {timeout}"))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

fn signal_solvers(parent: &Child, signal: &str) -> bool {
    Command::new("pkill").args([signal, "-P", &parent.id().to_string()]).status().unwrap().success()
}

#[test]
fn a_solver_that_hangs_or_dies_costs_one_unknown() {
    for signal in ["-STOP", "-KILL"] {
        let folder = Folder::with(&[("a.opt", &[HARD, WRONG].concat())]);
        let (mut child, mut was_hit) = (start(&folder, 3), false);
        while child.try_wait().unwrap().is_none() {
            was_hit |= signal_solvers(&child, signal);
            std::thread::sleep(Duration::from_millis(50));
        }
        let report = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        assert!(was_hit);
        assert_eq!(column(&results(&report), "verdict"), ["unknown", "refuted"]);
    }
}

#[test]
fn too_little_memory_costs_one_unknown() {
    let results = Folder::with(&[("a.opt", &[HARD, RIGHT].concat())]).results("verify a.opt --memory 32 --timeout 4");
    assert_eq!(column(&results, "verdict"), ["unknown", "proved"]);
    assert!(results[0]["reason"].as_str().unwrap().contains("memory"), "{}", results[0]);
}

#[test]
fn ctrl_c_ends_the_run_with_what_it_has() {
    let folder = Folder::with(&[("a.opt", &[RIGHT, HARD].concat())]);
    let mut child = start(&folder, 600);
    while !signal_solvers(&child, "-0") {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(50));
    }
    Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert_eq!(column(&results(&String::from_utf8(output.stdout).unwrap()), "verdict"), ["proved", "unknown"]);
}
