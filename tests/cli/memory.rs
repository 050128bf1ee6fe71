//! Counterexamples in memory, and `run --memory`. The verdicts are in `corpus/memory`.

use super::{Folder, corpus, results};

const SWAP: &str = "define i8 @f(ptr %p, ptr %q) {\nstore i8 1, ptr %p\n%r = load i8, ptr %q\nret i8 %r\n}\n";

#[test]
fn pairs_with_memory_have_their_verdicts_and_pass_the_audit() {
    let run = Folder::with(&[]).run(&format!("corpus {} --audit --timeout 10", corpus("memory")));
    assert_eq!(run.status, 0, "{}", run.out);
}

#[test]
fn the_replay_commands_show_two_different_runs() {
    let folder = Folder::with(&[]);
    let all = results(&folder.run(&format!("verify {} --format json", corpus("memory/wrong.ll"))).out);
    for result in &all {
        let commands = result["counterexample"]["commands"].as_array().unwrap_or_else(|| panic!("{result}"));
        let runs = commands.iter().map(|it| folder.run(it.as_str().unwrap().strip_prefix("foldproof ").unwrap()));
        let [source, target] = Vec::from_iter(runs).try_into().ok().unwrap();
        assert!(source.status == 0 && target.status < 2, "{result}\n{}{}", source.err, target.err);
        assert_ne!(source.out, target.out, "{result}");
    }
    assert!(all.len() > 20);
}

#[test]
fn run_takes_a_memory_and_shows_what_is_written() {
    let folder = Folder::with(&[("a.ll", SWAP)]);
    let run = |args: &str, memory: &[&str]| {
        folder.run(&format!(
            "run {} a.ll f {args}",
            String::from_iter(memory.iter().map(|it| format!(" --memory '{it}'")))
        ))
    };
    let apart = run("%p %p+1", &["%p: 0..2", "%p+1 = 2a"]).out;
    assert!(apart.contains("i8 42") && apart.contains("%p = 01"), "{apart}");
    assert!(run("%p %p", &["%p: 0..2"]).out.contains("i8 1 "));
    let outside = run("%p %p+2", &["%p: 0..2"]);
    assert!(outside.status == 1 && outside.out.contains("a.ll:3"), "{}", outside.out);
    assert_eq!(run("%p %p", &["%p: 0..2, constant"]).status, 1);
    for bad in ["%p: 2..0", "%p: 0..2, warm", "%p = 100", "%p = ", "%p: 0..99999999999999999999"] {
        let run = run("%p %p", &["%p: 0..2", bad]);
        assert!(run.status == 2 && !run.err.is_empty(), "{bad}: {}", run.out);
    }
}

#[test]
fn the_cause_is_one_that_no_read_of_undef_mends() {
    let pair = "define i8 @src(ptr %p) {\nstore i8 1, ptr %p\n%r = add i8 undef, 1\nret i8 %r\n}\n\
                define i8 @tgt(ptr %p) {\nstore i8 2, ptr %p\nret i8 0\n}\n";
    let result = Folder::with(&[("a.ll", pair)]).results("verify a.ll").remove(0);
    assert!(result["reason"].as_str().unwrap().contains("the byte at `%p`"), "{result}");
}
