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

/// Whether the second body is proved to refine the first.
fn is_proved(declarations: &str, bodies: [&str; 2]) -> bool {
    let [source, target] = bodies.map(|body| body.replace(" ; ", "\n"));
    let pair = format!(
        "{declarations}\ndefine i32 @src(ptr noundef %p, i32 noundef %x) {{\n{source}\n}}\n\
         define i32 @tgt(ptr noundef %p, i32 noundef %x) {{\n{target}\n}}\n"
    );
    let result = Folder::with(&[("a.ll", &pair)]).results("verify a.ll --timeout 2").remove(0);
    assert_ne!(result["verdict"], "error", "{result}");
    result["verdict"] == "proved"
}

#[test]
fn a_noalias_result_is_private_until_it_escapes() {
    for (attribute, between, is_right) in [
        ("noalias", "store i32 2, ptr %p", true),
        ("noalias", "call void @g(ptr %p)", true),
        ("", "store i32 2, ptr %p", false),
        ("noalias", "call void @g(ptr %new)", false),
        ("noalias", "store ptr %new, ptr %p ; call void @g(ptr null)", false),
        ("noalias", "store ptr %new, ptr %p ; %again = load ptr, ptr %p ; store i32 2, ptr %again", false),
    ] {
        let declarations = format!("declare {attribute} ptr @make()\ndeclare void @g(ptr)");
        let start = format!("%new = call ptr @make() ; store i32 1, ptr %new ; {between}");
        let bodies = [format!("{start} ; %r = load i32, ptr %new ; ret i32 %r"), format!("{start} ; ret i32 1")];
        assert_eq!(is_proved(&declarations, [&bodies[0], &bodies[1]]), is_right, "{attribute} {between}");
    }
}

#[test]
fn a_call_that_writes_nothing_answers_for_a_later_one() {
    for (memory, between, second, is_right) in [
        ("none", "store i32 1, ptr %p", "%x", true),
        ("read", "%v = load i32, ptr %p", "%x", true),
        ("read", "store i32 1, ptr %p", "%x", false),
        ("none", "store i32 1, ptr %p", "0", false),
        ("readwrite", "%v = load i32, ptr %p", "%x", false),
    ] {
        let start = format!("%a = call i32 @h(i32 %x) ; {between}");
        let bodies =
            [format!("{start} ; %b = call i32 @h(i32 {second}) ; ret i32 %b"), format!("{start} ; ret i32 %a")];
        let declaration = format!("declare i32 @h(i32) memory({memory})");
        assert_eq!(is_proved(&declaration, [&bodies[0], &bodies[1]]), is_right, "{memory} {between} {second}");
    }
    let on_one_way = "%c = icmp eq i32 %x, 0 ; br i1 %c, label %first, label %next ; first: ; call i32 @h(i32 1) ; br label %next ; next:";
    let bodies = [format!("{on_one_way} ; call i32 @h(i32 1) ; ret i32 0"), format!("{on_one_way} ; ret i32 0")];
    assert!(!is_proved("declare i32 @h(i32) memory(none)", [&bodies[0], &bodies[1]]));
}

#[test]
fn an_indirect_call_is_to_one_of_its_callees() {
    let bodies = ["%r = call i32 %p(), !callees !0 ; ret i32 %r", "%r = call i32 @one() ; ret i32 %r"];
    for (list, is_right) in [("ptr @one", true), ("ptr @one, ptr @two", false), ("ptr @two", false)] {
        assert_eq!(is_proved(&format!("declare i32 @one()\ndeclare i32 @two()\n!0 = !{{{list}}}"), bodies), is_right);
    }
}

#[test]
fn calls_that_write_the_same_bytes_to_a_stream_stand_for_each_other() {
    let declarations = "@line = constant [4 x i8] c\"ab\\0A\\00\"\n@word = constant [3 x i8] c\"ab\\00\"\n\
        @char = constant [3 x i8] c\"%c\\00\"\n@variable = global [3 x i8] c\"ab\\00\"\n\
        declare i32 @printf(ptr, ...)\ndeclare i32 @puts(ptr)\ndeclare i32 @putchar(i32)\ndeclare i32 @fputs(ptr, ptr)\n\
        declare i32 @fputc(i32, ptr)\ndeclare i64 @fwrite(ptr, i64, i64, ptr)";
    let (line, word) = ("call i32 (ptr, ...) @printf(ptr @line)", "call i32 @fputs(ptr @word, ptr %p)");
    for (source, target, is_right) in [
        (line, "call i32 @puts(ptr @word)", true),
        (line, "call i32 @puts(ptr @line)", false),
        (line, "call i32 @puts(ptr @word) nobuiltin", false),
        (line, "call i32 @fputs(ptr @line, ptr %p)", false),
        ("call i32 (ptr, ...) @printf(ptr @char, i32 %x)", "call i32 @putchar(i32 %x)", true),
        ("call i32 (ptr, ...) @printf(ptr @char, i32 %x)", "call i32 @putchar(i32 99)", false),
        (word, "call i64 @fwrite(ptr @word, i64 2, i64 1, ptr %p)", true),
        (word, "call i64 @fwrite(ptr @word, i64 3, i64 1, ptr %p)", false),
        ("call i32 @fputs(ptr @variable, ptr %p)", "call i64 @fwrite(ptr @variable, i64 2, i64 1, ptr %p)", false),
        ("call i64 @fwrite(ptr @word, i64 1, i64 1, ptr %p)", "call i32 @fputc(i32 97, ptr %p)", true),
        ("call i64 @fwrite(ptr @word, i64 1, i64 0, ptr %p)", "add i32 0, 0", true),
        (word, "add i32 0, 0", false),
    ] {
        let bodies = [source, target].map(|call| format!("{call} ; ret i32 0"));
        assert_eq!(is_proved(declarations, [&bodies[0], &bodies[1]]), is_right, "{source} => {target}");
    }
    let used = [line, "call i32 @puts(ptr @word)"].map(|call| format!("%r = {call} ; ret i32 %r"));
    assert!(!is_proved(declarations, [&used[0], &used[1]]));
}

#[test]
fn a_call_is_nounwind_by_its_function_only_if_nothing_there_catches() {
    let verdict = |rest: &str| {
        let side = |name: &str, attribute: &str| {
            format!(
                "define void @{name}() nounwind personality ptr null {{\ncall void @g() {attribute}\n{}\n}}\n",
                rest.replace("ATTRIBUTE", attribute)
            )
        };
        let pair = format!("declare void @g()\n{}{}", side("src", ""), side("tgt", "nounwind"));
        Folder::with(&[("a.ll", &pair)]).results("verify a.ll")[0]["verdict"].clone()
    };
    assert_eq!(verdict("ret void"), "proved");
    let caught = "invoke void @g() ATTRIBUTE to label %done unwind label %pad\npad:\nlandingpad i32 cleanup\nret void\ndone:\nret void";
    assert_ne!(verdict(caught), "proved");
}

#[test]
fn an_exported_rule_keeps_its_verdict() {
    let (folder, rules) = (Folder::with(&[]), corpus("memory/rules.opt"));
    for result in folder.results(&format!("verify {rules}")) {
        let name = result["name"].as_str().unwrap();
        let sizes = result["counterexample"]["commands"][0].as_str().unwrap_or("");
        let at = if sizes.contains("endian=big") { "--at endian=big" } else { "" };
        let exported = folder.run(&format!("export {rules} --filter '^{name}$' {at}"));
        assert_eq!(exported.status, 0, "{name}: {}", exported.err);
        folder.write("a.ll", &exported.out);
        if super::has_llvm() {
            folder.tool("opt-22 -passes=verify -disable-output a.ll");
        }
        assert_eq!(folder.results("verify a.ll")[0]["verdict"], result["verdict"], "{name}\n{}", exported.out);
    }
}
