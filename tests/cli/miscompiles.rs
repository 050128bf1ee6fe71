//! Functions in which a right rule must not fire, or not as it is written.

use super::*;

/// The output and the exit status. Each block that has changed must be proved.
fn rewritten(rules: &str, module: &str, flags: &str) -> (String, i32) {
    let folder = Folder::with(&[("a.ll", module), ("r.opt", rules), ("b.ll", "")]);
    let rules = if rules.is_empty() { "" } else { "--rules r.opt" };
    let run = folder.run(&format!("rewrite a.ll -o b.ll --validate {rules} {flags}"));
    assert!(run.status <= 1 && !run.out.contains("refuted @"), "{}{}", run.out, run.err);
    (folder.read("b.ll"), run.status)
}

#[test]
fn vscale_is_not_folded() {
    let module = "define i64 @f() {\n  %v = call i64 @llvm.vscale.i64()\n  %r = mul i64 %v, 4\n  ret i64 %r\n}\n";
    assert_eq!(rewritten("", module, ""), (module.replace("mul i64 %v, 4", "shl i64 %v, 2"), 0));
}

/// `before` runs once, and `inside` twice.
fn with_loop(ty: &str, before: &str, inside: &str) -> String {
    format!(
        "declare i1 @use({ty})\ndefine void @f(i8 %x, i8 %y, half %h) {{\nentry:\n  {before}\n  br label %loop\nloop:\n  {inside}\n  \
         %again = call i1 @use({ty} %r)\n  br i1 %again, label %loop, label %done\ndone:\n  ret void\n}}\n"
    )
}

#[test]
fn a_choice_does_not_sink_into_a_loop() {
    for (rule, ty, choice, user) in [
        (
            "%r = icmp eq (freeze %x), %y\n=>\n%r = freeze (icmp eq %x, %y)",
            "i1",
            "%f = freeze i8 %x",
            "%r = icmp eq i8 %f, %y",
        ),
        (
            "%r = fneg (fmul half %x, 2.0)\n=>\n%r = fmul %x, -2.0",
            "half",
            "%f = fmul half %h, 2.0",
            "%r = fneg half %f",
        ),
    ] {
        let (apart, together) = (with_loop(ty, choice, user), with_loop(ty, "", &format!("{choice}\n  {user}")));
        assert_eq!(rewritten(rule, &apart, ""), (apart, 0));
        assert_ne!(rewritten(rule, &together, "").0, together);
    }
}

#[test]
fn no_float_operation_is_made_where_floats_mean_something_else() {
    let rule = "%r = icmp eq (shl i32 %x, 1), 0\n=>\n%r = fcmp oeq (bitcast %x to float), 0.0";
    let fires = |attribute: &str| {
        let module = format!(
            "define i1 @f(i32 noundef %x) {attribute} {{\n%s = shl i32 %x, 1\n%r = icmp eq i32 %s, 0\nret i1 %r\n}}\n"
        );
        rewritten(rule, &module, "").0.contains("fcmp")
    };
    let odd = [
        r#""denormal-fp-math"="preserve-sign""#,
        r#""denormal-fp-math-f32"="dynamic""#,
        "strictfp",
        "noimplicitfloat",
        r#""no-nans-fp-math"="true""#,
    ];
    assert_eq!(odd.map(fires), [false; 5]);
    assert!(fires("") && fires(r#""denormal-fp-math"="ieee,ieee""#));
}

#[test]
fn a_total_operator_is_written_without_ub() {
    let rule = "%r = lshr i8 %x, %y\n=>\n%r = %x /u (1 << %y)";
    let folder = Folder::with(&[("r.opt", rule)]);
    let module = "define i8 @f(i8 noundef %x, i8 %y) {\n  %r = lshr i8 %x, %y\n  ret i8 %r\n}\n";
    let (output, status) = rewritten(rule, module, "");
    folder.write("b.ll", &output);
    folder.write("c.ll", folder.run("export r.opt").out);
    assert!(status == 0 && output.contains("udiv"), "{output}");
    let statuses = ["run b.ll f 1 poison", "run c.ll tgt 1 poison", "verify c.ll"].map(|line| folder.run(line).status);
    assert_eq!(statuses, [0; 3]);
}

#[test]
fn a_rule_that_partial_undef_breaks_is_refused_or_gets_a_freeze() {
    let triple = "%r = mul %x, 3\n=>\n%r = add (shl %x, 1), %x";
    let module = "define i8 @f(i8 %x) {\n  %r = mul i8 %x, 3\n  ret i8 %r\n}\n";
    assert_eq!(rewritten(triple, module, ""), (String::new(), 1));
    assert!(rewritten(triple, module, "--undef lanes").0.contains("freeze i8 %x"));

    let in_range = "Pre: %x u< 8\n%r = select (icmp ult %x, 8), (freeze %x), 0\n=>\n%r = %x";
    assert_eq!(rewritten(in_range, module, ""), (String::new(), 1));
}

#[test]
fn a_choice_does_not_sink_past_a_call_that_returns_twice() {
    let rule = "%r = icmp eq (freeze %x), %y\n=>\n%r = freeze (icmp eq %x, %y)";
    let fires = |attribute: &str| {
        let body = "%f = freeze i8 %x\ncall i32 @save()\n%r = icmp eq i8 %f, %y\nret i1 %r";
        let module = format!("declare i32 @save() {attribute}\ndefine i1 @f(i8 %x, i8 %y) {{\n{body}\n}}\n");
        rewritten(rule, &module, "").0 != module
    };
    assert_eq!(["", "returns_twice"].map(fires), [true, false]);
}
