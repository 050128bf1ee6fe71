//! Long input is checked, and input past a limit is refused, each within a gigabyte.

use std::os::unix::process::CommandExt;

use super::*;

const CHAIN: usize = 100_000;

fn capped(folder: &Folder, line: &str) -> (i32, String) {
    let mut command = folder.command(line);
    let cap = libc::rlimit { rlim_cur: 1 << 30, rlim_max: 1 << 30 };
    // SAFETY: `setrlimit` may be called between fork and exec.
    unsafe { command.pre_exec(move || Ok(_ = libc::setrlimit(libc::RLIMIT_DATA, &cap))) };
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap_or_else(|| panic!("`{line}` was killed: {text:.300}")), text)
}

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|number| line(number, number - 1) + "\n").collect()
}

fn pair(ty: &str, [source, target]: [&str; 2]) -> String {
    format!(
        "define {ty} @src({ty} %v0, i32 %y) {{\n{source}\n}}\ndefine {ty} @tgt({ty} %v0, i32 %y) {{\n{target}\n}}\n"
    )
}

#[test]
fn a_long_chain_overflows_no_stack() {
    let chain = lines(CHAIN, |this, last| format!("%v{this} = add i32 %v{last}, 1"));
    let sum = |total: usize| format!("%r = add i32 %v0, {total}\nret i32 %r");
    let folder = Folder::with(&[
        ("right.ll", &pair("i32", [&format!("{chain}ret i32 %v{CHAIN}"), &sum(CHAIN)])),
        ("wrong.ll", &pair("i32", [&sum(CHAIN + 1), &format!("{chain}ret i32 %v{CHAIN}")])),
        ("wrong.opt", &format!("{chain}=>\n%v{CHAIN} = %v0")),
    ]);
    for (line, status, expected) in [
        ("verify right.ll", 0, "proved"),
        ("verify wrong.ll", 1, "100001"),
        ("verify wrong.opt", 1, "100000"),
        ("run right.ll src undef 0", 0, "100000"),
        ("export right.ll", 0, "%v100000"),
        ("rewrite right.ll", 0, "ret i32"),
    ] {
        let (code, text) = capped(&folder, line);
        assert!(code == status && text.contains(expected), "{line}: {code} {text:.300}");
    }
}

#[test]
fn a_long_function_of_any_shape_gets_a_verdict() {
    let count = CHAIN / 20;
    let blocks = lines(count, |this, last| format!("br label %b{this}\nb{this}:\n%v{this} = xor i32 %v{last}, %y"));
    let calls = lines(count, |this, last| format!("%v{this} = call i32 @f(i32 %v{last}) nounwind"));
    let flagged = lines(count, |this, last| format!("%v{this} = add nsw i32 %v{last}, {this}"));
    for body in [blocks, calls, flagged] {
        let source = format!("{body}ret i32 %v{count}");
        let folder =
            Folder::with(&[("a.ll", &pair("i32", [&source, &format!("add i8 0, 0\n{}", source.replace("nsw", ""))]))]);
        let (status, text) = capped(&folder, "verify a.ll");
        assert_eq!(status, 0, "{text:.300}");
    }
}

/// No prover decides it, and some of their steps are quadratic in its length.
#[test]
fn a_long_proof_ends_with_its_budget() {
    let chain = |op: &str| lines(CHAIN / 5, |this, last| format!("%v{this} = {op} float %v{last}, %v0"));
    let [source, target] = ["fmul", "fmul"].map(|op| format!("{}ret float %v{}", chain(op), CHAIN / 5));
    let folder = Folder::with(&[("a.ll", &pair("float", [&source, &format!("fneg float 0.0\n{target}")]))]);
    let (status, text) = capped(&folder, "verify a.ll --timeout 0.5");
    assert!(status == 3 && text.contains("time ran out"), "{text:.300}");
}

#[test]
fn input_past_a_limit_is_refused() {
    let rule = |source: &str| format!("Name: a\n{source}\n=>\n%r = %v0");
    let typed = |types: String, ty: &str| types + &pair(ty, [&format!("ret {ty} %v0"); 2]);
    let doubling = |count: usize| {
        let each = lines(count, |this, last| format!("Op: f{this}(%v: iN) -> iN\nret f{last} (f{last} %v)"));
        format!("Op: f0(%v: iN) -> iN\nret add %v, 1\n{each}")
    };
    let named = |count: usize, fields: &dyn Fn(usize) -> String| {
        format!("%t0 = type {{}}\n{}", lines(count, |this, last| format!("%t{this} = type {}", fields(last))))
    };
    let nested = |inner: usize| format!("{}%t{inner}{}", "{".repeat(250), "}".repeat(250));
    let members = lines(4000, |this, _| format!("{this},"));
    for (name, text, cause) in [
        ("a.opt", rule(&format!("%r = add %v0, {}1{}", "(".repeat(50_000), ")".repeat(50_000))), "256 levels"),
        ("a.opt", rule("%r = add i9999999 %v0, 0"), "to 65536"),
        ("a.opt", rule("%r = add <99999 x i8> %v0, 0"), "to 4096"),
        ("a.opt", doubling(60) + &rule("%r = f60 %v0"), "100000 operations"),
        ("a.opt", doubling(11) + &rule(&format!("For: A in {{{members}0}}\n%r = add i32 (f11 %v0), A")), "in all"),
        ("a.opt", rule(&(lines(300, |this, last| format!("%v{this} = zext %v{last}")) + "%r = trunc %v300")), "free"),
        ("a.opt", rule(&lines(60, |this, last| format!("%v{this} = {{%v{last}, %v{last}}}"))), "parts"),
        ("a.opt", format!("Op: f(%v: iN) -> iN\nAlias: g{}\nret %v", "{a,b}".repeat(40)), "aliases"),
        ("a.ll", typed(named(60, &|last| format!("{{%t{last}, %t{last}}}")), "%t60"), "parts"),
        ("a.ll", typed(named(250, &nested), "%t250"), "256 levels"),
        ("a.ll", typed(String::new(), "[5000 x {}]"), "4096 scalars"),
        ("a.ll", pair("double", [&format!("ret double 1.{}", "9".repeat(1 << 20)); 2]), "longer than"),
    ] {
        let (status, text) = capped(&Folder::with(&[(name, &text)]), &format!("verify {name}"));
        assert!(status >= 2 && text.contains(cause), "{cause}: {text:.300}");
    }
    let folder = Folder::with(&[]);
    std::fs::File::create(folder.0.path().join("a.ll")).unwrap().set_len(1 << 32).unwrap();
    assert!(capped(&folder, "verify a.ll").1.contains("256 MiB"));
}

#[test]
fn a_long_name_is_shown() {
    assert_eq!(verify(&format!("%r = add %{}, 1\n=>\n%r = 0", "x".repeat(70_000)))["verdict"], "refuted");
}

#[test]
fn a_change_among_many_calls_is_judged() {
    let count = CHAIN / 5;
    let calls = lines(count, |this, last| format!("%v{this} = call i32 @f(i32 %v{last})"));
    let side = |op: &str| format!("{calls}%r = {op}\nret i32 %r");
    let folder = Folder::with(&[(
        "a.ll",
        &pair("i32", [&side(&format!("mul i32 %v{count}, 2")), &side(&format!("shl i32 %v{count}, 1"))]),
    )]);
    let (status, text) = capped(&folder, "verify a.ll");
    assert_eq!(status, 0, "{text:.300}");
}

#[test]
fn too_deep_a_nest_of_loops_is_refused() {
    let depth = CHAIN / 10;
    let opening = lines(depth, |this, _| format!("br label %l{this}\nl{this}:"));
    let closing = lines(depth, |this, _| format!("br i1 %c, label %l{}, label %e{this}\ne{this}:", depth + 1 - this));
    let body = format!("%c = icmp eq i32 %y, 0\n{opening}{closing}ret i32 %v0");
    let (status, text) = capped(&Folder::with(&[("a.ll", &pair("i32", [&body, &body]))]), "verify a.ll");
    assert!(status == 3 && text.contains("more than 1048576 blocks"), "{text:.300}");
}

#[test]
fn thousands_of_calls_under_conditions_stay_within_memory() {
    let rounds = |value: usize| {
        lines(1500, |this, _| {
            format!(
                "%c{this} = icmp ult i32 %y, {this}\nbr i1 %c{this}, label %t{this}, label %j{this}\nt{this}:\n\
                 call void @f(i32 {value})\nbr label %j{this}\nj{this}:"
            )
        }) + "ret i32 0"
    };
    let right = pair("i32", [&rounds(1), &format!("%spare = add i8 0, 0\n{}", rounds(1))]);
    let folder = Folder::with(&[("right.ll", &right), ("wrong.ll", &pair("i32", [&rounds(1), &rounds(2)]))]);
    assert_eq!(capped(&folder, "verify right.ll").0, 0);
    let (status, text) = capped(&folder, "verify wrong.ll --timeout 5");
    assert!([1, 3].contains(&status), "{text:.300}");
}
