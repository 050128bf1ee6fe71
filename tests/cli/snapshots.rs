//! What users read, word for word. After a deliberate change, run these with `INSTA_UPDATE=always` and read the diff.

use insta::assert_snapshot;

use super::*;

/// Without what differs from run to run.
fn steady(text: &str) -> String {
    let changing = [
        (r#"(time=|"seconds": ?)"?[0-9.e-]+"?"#, "${1}TIME"),
        (r"\b[0-9.]+ m?s\b", "TIME"),
        (&regex_lite::escape(env!("CARGO_PKG_VERSION")), "VERSION"),
    ];
    changing.iter().fold(text.to_owned(), |text, (pattern, name)| {
        regex_lite::Regex::new(pattern).unwrap().replace_all(&text, *name).into_owned()
    })
}

fn printed(files: &[(&str, &str)], line: &str) -> String {
    let run = Folder::with(files).run(line);
    steady(&format!("$ foldproof {line}\n{}{}exit status {}", run.out, run.err, run.status))
}

/// From the gate, whose limits are counted in work, so that load changes nothing.
#[test]
fn counterexamples() {
    for (name, file, text) in [
        ("poison", "a.opt", WRONG),
        ("value", "a.opt", "Pre: isPowerOf2(C)\n%r = sdiv %x, C\n=>\n%r = ashr %x, log2(C)"),
        ("undefined_behaviour", "a.opt", "%r = select %c, %x, %x\n=>\n%r = udiv %x, (zext i1 %c)"),
        ("undef", "a.opt", "%r = shl i8 %x, 1\n=>\n%r = add %x, %x"),
        ("wide", "a.opt", "For: N >= 8\n%r = icmp ule (ctpop iN %x), 127\n=>\n%r = true"),
        ("lane", "a.opt", "%r = add <4 x i8> %x, <0, 0, 1, 0>\n=>\n%r = %x"),
        ("float", "a.opt", "%r = fadd float %x, 0.0\n=>\n%r = %x"),
        (
            "branch",
            "a.ll",
            "define i8 @src(i8 noundef %x) {\n  %c = icmp eq i8 %x, 7\n  br i1 %c, label %a, label %b\n\
             a:\n  ret i8 0\nb:\n  ret i8 %x\n}\ndefine i8 @tgt(i8 noundef %x) {\n  ret i8 %x\n}\n",
        ),
    ] {
        assert_snapshot!(format!("counterexample_{name}"), printed(&[(file, text)], &format!("gate {file}")));
    }
}

#[test]
fn diagnostics() {
    let function =
        |body: &str| format!("define i8 @src(i8 %x) {{\n{body}\n}}\ndefine i8 @tgt(i8 %x) {{\n  ret i8 %x\n}}\n");
    for (name, file, text) in [
        ("misspelt", "a.opt", "%r = addd %x, 0\n=>\n%r = %x"),
        ("types", "a.opt", "%r = add i8 %x, (zext i8 %x to i16)\n=>\n%r = %x"),
        ("no_target", "a.opt", "Name: half\n%r = add %x, 0\n"),
        ("vacuous", "a.opt", "Pre: C != C\n%r = add %x, C\n=>\n%r = %x"),
        (
            "property",
            "a.opt",
            "Op: id(%a: iN) -> iN\nProperties: keeps_defined\nret %a\n\nName: a\n%r = id %x\n=>\n%r = %x",
        ),
        ("undefined_value", "a.ll", &function("  %r = add i8 %x, %y\n  ret i8 %r")),
        ("unsupported", "a.ll", &function("  %p = sitofp i8 %x to x86_fp80\n  ret i8 %x")),
    ] {
        assert_snapshot!(format!("diagnostic_{name}"), printed(&[(file, text)], &format!("verify {file}")));
    }
}

const RULES: [(&str, &str); 3] =
    [("in/a.opt", RIGHT), ("in/b.opt", WRONG), ("in/c.opt", "Name: bad\n%r = addd %x, 0\n=>\n%r = %x")];

#[test]
fn report_formats() {
    for format in ["text", "json", "junit", "sarif", "github", "markdown"] {
        assert_snapshot!(format!("report_{format}"), printed(&RULES, &format!("gate in --format {format}")));
    }
}

/// `html_report` has what a browser makes of this.
#[test]
fn the_data_of_the_html_report() {
    let page = Folder::with(&RULES).run("gate in --format html").out;
    let data = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    assert_snapshot!("report_html", steady(&format!("{:#}", serde_json::from_str::<Value>(data).unwrap())));
}
