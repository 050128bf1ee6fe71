//! The Rust API, as a compiler would call it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use foldproof::{Expr, Input, Options, Outcome, RewriteError, RewriteOptions, Rule, Type, Verdict, Verifier};

use super::*;

const MODULE: &str = "define i128 @f(i128 %x, i128 %y) {\n  %r = add i128 %x, %y\n  ret i128 %r\n}\n";

fn verifier() -> Verifier {
    Verifier::new(Options::default())
}

fn outcome(input: impl Into<Input>) -> Outcome {
    verifier().verify(&input.into()).remove(0)
}

fn x() -> Expr {
    Expr::register("x")
}

/// That `value` is `%x`.
fn identity(value: Expr) -> Rule {
    Rule::new("a").source("r", value).target("r", x())
}

fn plus(constant: i128) -> Expr {
    Expr::instruction("add", [x(), Expr::integer(constant)])
}

#[test]
fn a_built_rule_means_what_it_prints() {
    let (n, c) = (|| Expr::name("N"), || Expr::name("C"));
    let wide = Type::int(Expr::operator("*", [Expr::integer(2), n()]));
    let extended = Expr::cast("zext", x().typed(Type::int(n())), wide);
    let difference = |a, b| Expr::operator("-", [a, b]);
    let floats = Type::vector(Expr::integer(2), Type::float("half"));
    let rules = [
        (identity(plus(0)), Verdict::Proved),
        (identity(plus(-1)), Verdict::Refuted),
        (identity(Expr::cast("trunc", extended, Type::int(n()))), Verdict::Proved),
        (identity(difference(x(), difference(c(), c()))), Verdict::Proved),
        (identity(difference(difference(x(), c()), c())), Verdict::Refuted),
        (identity(Expr::instruction("fneg", [Expr::instruction("fneg nnan", [x().typed(floats)])])), Verdict::Proved),
        (
            identity(Expr::instruction("icmp ne", [x().typed(Type::int(Expr::integer(1))), Expr::integer(0)])),
            Verdict::Proved,
        ),
        (
            identity(Expr::instruction("or", [x(), c()]))
                .precondition(Expr::operator("||", [Expr::name("true"), Expr::name("false")]))
                .precondition(Expr::operator("==", [c(), Expr::integer(0)])),
            Verdict::Proved,
        ),
        (
            identity(Expr::instruction("sub", [Expr::integer(0), x().typed(Type::int(n()))]))
                .sizes(Expr::operator("==", [n(), Expr::integer(1)])),
            Verdict::Proved,
        ),
    ];
    for (rule, verdict) in rules {
        let text = rule.to_string();
        let [built, read] = [outcome(rule), outcome(Input::new("a.opt", &text))];
        assert_eq!([built.verdict, read.verdict], [verdict; 2], "{text}{:?}", built.reason);
        assert_eq!(built.covered, read.covered, "{text}");
    }
}

#[test]
fn a_mistake_in_a_built_rule_is_an_error_and_text_stays_text() {
    let nested = (0..1000).fold(x(), |inner, _| Expr::instruction("freeze", [inner]));
    for (rule, cause) in [
        (identity(Expr::instruction("addd", [x(), x()])), "addd"),
        (identity(Expr::instruction("add quickly", [x(), x()])), "is not a flag"),
        (identity(Expr::instruction("icmp", [x(), x()])), "needs a predicate"),
        (identity(Expr::operator("<=>", [x(), x()])), "no operator"),
        (identity(Expr::register("x\nPre: false")), "register's name"),
        (identity(Expr::name("C, 0")), "cannot be a name"),
        (identity(x().typed(Type::float("real"))), "no float type"),
        (identity(nested), "levels deep"),
        (Rule::new("a\nPre: false").source("r", plus(1)).target("r", x()), "rule's name"),
        (Rule::new("a").source("r", plus(1)), "no target"),
    ] {
        let outcome = outcome(rule);
        assert_eq!(outcome.verdict, Verdict::Error, "{cause}");
        assert!(outcome.reason.as_ref().unwrap().contains(cause), "{:?}", outcome.reason);
    }
}

#[test]
fn built_rules_of_one_name_do_not_share_a_proof() {
    let folder = Folder::with(&[]);
    let mut options = Options::default();
    options.cache = Some(folder.0.path().into());
    let verifier = Verifier::new(options);
    let verdicts = [0, 1, 0].map(|constant| verifier.verify(&identity(plus(constant)).into())[0].verdict);
    assert_eq!(verdicts, [Verdict::Proved, Verdict::Refuted, Verdict::Proved]);
}

#[test]
fn cancelling_ends_a_proof_of_one_verifier_alone() {
    let mut options = Options::default();
    options.timeout = Duration::from_secs(100_000);
    let (cancelled, other) = (Verifier::new(options), verifier());
    let token = cancelled.cancel_token();
    let outcomes = std::thread::scope(|scope| {
        let proof = scope.spawn(|| cancelled.verify(&Input::new("a.opt", HARD)));
        std::thread::sleep(Duration::from_millis(300));
        token.cancel();
        proof.join().unwrap()
    });
    assert_eq!(outcomes[0].verdict, Verdict::Unknown);
    assert!(matches!(cancelled.rewriter(&RewriteOptions::default()), Err(RewriteError::Cancelled)));
    assert_eq!(other.verify(&Input::new("a.opt", RIGHT))[0].verdict, Verdict::Proved);
}

#[test]
fn progress_comes_once_for_each_rule_in_order() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let verifier = verifier().on_progress(move |progress| {
        log.lock().unwrap().push(format!("{}/{} {}", progress.done, progress.total, progress.outcome.name));
    });
    verifier.verify(&Input::new("a.opt", &[WRONG, RIGHT].concat()));
    assert_eq!(*heard.lock().unwrap(), ["1/2 wrong", "2/2 right"]);
}

#[test]
fn a_rewriter_legalises_and_its_work_is_validated() {
    let mut options = RewriteOptions::default();
    options.target = Input::built_in_target("generic64");
    let before = Input::new("a.ll", MODULE);
    let done = verifier().rewriter(&options).unwrap().rewrite(&before).unwrap();
    assert!(done.firings.keys().any(|rule| rule.starts_with("expand/")) && !done.text.contains("add i128"));
    assert_eq!(verifier().validate(&before, &Input::new("b.ll", &done.text))[0].verdict, Verdict::Proved);
}

#[test]
fn a_rewriter_names_the_place_of_each_fault() {
    let mut options = RewriteOptions::default();
    options.rules.push(Input::new("mine.opt", &[RIGHT, WRONG].concat()));
    assert!(verifier().rewriter(&options).err().unwrap().to_string().starts_with("mine.opt:6: `%r` is poison"));

    let mut options = RewriteOptions::default();
    options.target = Some(Input::new("t.toml", "\nname = "));
    assert!(verifier().rewriter(&options).err().unwrap().to_string().starts_with("t.toml:2: "));

    let rewriter = verifier().rewriter(&RewriteOptions::default()).unwrap();
    let fault = rewriter.rewrite(&Input::new("a.ll", &MODULE.replace("%x, %y", "%x, %z"))).unwrap_err();
    assert!(matches!(&fault, RewriteError::Input { line: 2, message, .. } if message.contains("%z")), "{fault}");
}
