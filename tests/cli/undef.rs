//! The models of undef, and what a refutation says that it needs.

use super::*;

const TRIPLE: &str = "Name: triple\n%r = mul %x, 3\n=>\n%r = add (shl %x, 1), %x\n\n";
const DOUBLE: &str = "Name: double\n%r = shl %x, 1\n=>\n%r = add %x, %x\n\n";
/// With what each needs, the oddest first.
const WRONG_RULES: [(&str, &str, &str); 6] = [
    (
        "nan-payload",
        "a NaN payload",
        "%r = bitcast half (fneg (fneg %x)) to i16\n=>\n\
         %r = select (icmp eq i16 (bitcast %x), 32257), 32256, (bitcast half %x to i16)",
    ),
    ("signalling-nan", "a signalling NaN", "%r = half %x\n=>\n%r = select (is_fpclass %x, 1), 0.0, %x"),
    ("partial-undef", "partial undef", "%r = mul %x, 3\n=>\n%r = add (shl %x, 1), %x"),
    ("undef", "undef", "%r = shl %x, 1\n=>\n%r = add %x, %x"),
    ("poison", "poison", "%r = select %a, i1 %b, false\n=>\n%r = and %a, %b"),
    ("plain", "plain values", "%r = add %x, %y\n=>\n%r = add nsw %x, %y"),
];

fn wrong_rules() -> Folder {
    Folder::with(&[("in/a.opt", &WRONG_RULES.map(|(name, _, rule)| format!("Name: {name}\n{rule}\n\n")).concat())])
}

#[test]
fn each_model_refutes_what_it_allows_and_says_what_it_leaves_out() {
    let folder = Folder::with(&[("a.opt", &[TRIPLE, DOUBLE, RIGHT].concat())]);
    for (flags, verdicts, scope) in [
        ("", ["refuted", "refuted", "proved"], "every lane count"),
        ("--undef bits", ["refuted", "refuted", "proved"], "every lane count"),
        ("--undef lanes", ["proved", "refuted", "proved"], "; undef only in whole lanes"),
        ("--undef none", ["proved"; 3], "; inputs not undef"),
        ("--no-undef", ["proved"; 3], "; inputs not undef"),
    ] {
        // One cache serves them all, and must tell them apart.
        let results = folder.results(&format!("verify a.opt --cache .cache {flags}"));
        assert_eq!(column(&results, "verdict"), verdicts, "{flags}");
        assert!(results[2]["covered"].as_str().unwrap().ends_with(scope), "{}", results[2]);
    }
}

#[test]
fn a_freeze_mends_a_rule_that_partial_undef_breaks() {
    let result = verify("%r = mul %x, 3\n=>\n%f = freeze %x\n%r = add (shl %f, 1), %f");
    assert_eq!((&result["verdict"], &result["covered"]), (&"proved".into(), &"every N >= 3; every lane count".into()));
}

#[test]
fn a_callee_may_return_a_partly_undef_value() {
    let side = |name: &str, value: &str| format!("define i8 @{name}() {{\n%x = call i8 @g()\n{value}\nret i8 %r\n}}\n");
    let module = side("src", "%r = mul i8 %x, 3") + &side("tgt", "%s = shl i8 %x, 1\n%r = add i8 %s, %x");
    let results = Folder::with(&[("a.ll", &(module + "declare i8 @g()"))]).results("verify a.ll");
    assert_eq!(results[0]["counterexample"]["needs"], "partial-undef");
}

#[test]
fn run_takes_a_partly_undef_argument() {
    let folder = Folder::with(&[("a.ll", "define i8 @f(i8 %x) {\n%r = add i8 %x, %x\nret i8 %r\n}\n")]);
    let sums = ["0,0", "0,1", "1,1"].map(|reads| folder.run(&format!("run --choose {reads} a.ll f '10|30'")).out);
    assert_eq!(sums, ["i8 20 (0x14)\n", "i8 40 (0x28)\n", "i8 60 (0x3c)\n"]);
}

#[test]
fn a_refutation_says_what_it_needs() {
    let folder = wrong_rules();
    for (result, (name, words, _)) in folder.results("verify in").iter().zip(WRONG_RULES) {
        assert_eq!(result["counterexample"]["needs"], name, "{result}");
        assert!(result["explanation"].as_str().unwrap().contains(&format!("Needs:       {words}\n")), "{result}");
    }
}

#[test]
fn a_corpus_run_shows_the_plainest_refutations_first() {
    let out = wrong_rules().run("corpus in").out;
    let headings = Vec::from_iter(out.lines().filter_map(|line| line.strip_prefix("Refuted by ")?.strip_suffix(": 1")));
    assert_eq!(headings, Vec::from_iter(WRONG_RULES.iter().rev().map(|(_, words, _)| *words)), "{out}");
}

/// A wholly undef index may be out of range, which excuses anything. One of two lanes does not.
#[test]
fn a_partly_undef_index_may_pick_another_lane_at_each_read() {
    let verdict = |index: &str| {
        let halves = format!("%j = {index}\n%t = insertelement %v, %s, %j\n%r = concat_vectors (lo %t), (hi %t)");
        verify(&format!("%r = insertelement <2*L x i8> %v, %s, i64 %i\n=>\n{halves}"))["verdict"].clone()
    };
    assert_eq!(["%i", "freeze %i"].map(verdict), ["refuted", "proved"]);
}

#[test]
fn an_undef_shift_amount_in_a_divisor_needs_no_solver() {
    let side = |name: &str, rest: &str| {
        format!(
            "define i32 @{name}(i32 %x, i32 %y) {{\n%a = shl i32 1, %x\n%b = shl i32 1, %y\n%c = and i32 %a, %b\n\
             %d = add i32 %c, %a\n{rest}\nret i32 %r\n}}\n"
        )
    };
    let pair = side("src", "%r = urem i32 %y, %d") + &side("tgt", "%m = add i32 %d, -1\n%r = and i32 %y, %m");
    let results = Folder::with(&[("a.ll", &pair)]).results("verify a.ll --undef lanes");
    assert_eq!(results[0]["verdict"], "proved");
    assert!(!results[0]["provers"].to_string().contains("z3"), "{}", results[0]);
}

#[test]
fn a_partly_undef_divisor_need_not_give_the_source_ub() {
    let side = |name: &str, triple: &str| {
        format!(
            "define i32 @{name}(i32 %x, i32 %y) {{\n%q = udiv i32 %y, %x\n{triple}\n%r = xor i32 %q, %t\nret i32 %r\n}}\n"
        )
    };
    let pair = side("src", "%t = mul i32 %x, 3") + &side("tgt", "%s = shl i32 %x, 1\n%t = add i32 %s, %x");
    let folder = Folder::with(&[("a.ll", &pair)]);
    assert_eq!(folder.results("verify a.ll --undef lanes")[0]["verdict"], "proved");
    assert_eq!(folder.results("verify a.ll")[0]["counterexample"]["needs"], "partial-undef");
}
