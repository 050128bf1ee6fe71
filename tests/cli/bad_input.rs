use super::*;

#[test]
fn a_fault_has_a_place_a_cause_and_a_hint() {
    let fault = &verify("Name: a\n%r = lshl %x, %y\n=>\n%r = %x")["diagnostic"];
    assert_eq!((&fault["file"], &fault["line"], &fault["column"]), (&"a.opt".into(), &2.into(), &6.into()));
    assert!(fault["message"].as_str().unwrap().contains("lshl") && fault["hint"].is_string(), "{fault}");
}

#[test]
fn one_bad_function_does_not_hide_the_next() {
    let pair = |suffix: u8, body: &str| {
        ["src", "tgt"].map(|side| format!("define i8 @{side}{suffix}(i8 %x) {{\n{body}\n}}\n")).concat()
    };
    let folder = Folder::with(&[("a.ll", &[pair(1, "ret i8 %y"), pair(2, "ret i8 %x")].concat())]);
    assert_eq!(column(&folder.results("verify a.ll"), "verdict"), ["error", "proved"]);
}

#[test]
fn nothing_to_check_is_an_error() {
    assert_eq!(Folder::with(&[]).run("verify .").status, 2);
    let folder = Folder::with(&[("a.opt", RIGHT), ("empty.opt", "; soon\n"), ("b.ll", "declare void @f()\n")]);
    for line in ["verify empty.opt", "verify b.ll", "verify a.opt missing.opt", "validate b.ll b.ll"] {
        assert_eq!(folder.run(line).status, 2, "{line}");
    }
    assert!(folder.run("verify a.opt --filter absent").err.contains("absent"));
}

#[test]
fn a_file_as_editors_save_it_reads_like_a_clean_one() {
    for text in [
        RIGHT.replace('\n', "\r\n"),
        RIGHT.replace('\n', "\r"),
        format!("\u{feff}{RIGHT}"),
        RIGHT.trim().replace(' ', "\t"),
    ] {
        let result = verify(&text);
        assert_eq!((&result["name"], &result["verdict"]), (&"right".into(), &"proved".into()), "{text:?}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested = format!("%r = add %x, {}1{}\n=>\n%r = %x", "(".repeat(50_000), ")".repeat(50_000));
    for rule in [&nested, "%r = add i9999999 %x, 0\n=>\n%r = %x", "%r = add <99999999 x i8> %x, 0\n=>\n%r = %x"] {
        let result = verify(rule);
        assert!(result["verdict"] == "error" || result["verdict"] == "unsupported", "{}", result["reason"]);
    }
}

#[test]
fn damaged_files_never_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    let folder = Folder::with(&[]);
    let originals = [
        ("opt", include_str!("../../corpus/miscompiles/rules.opt")),
        ("ll", include_str!("../../corpus/pairs/at-i8.ll")),
    ];
    for (number, (extension, original)) in originals.into_iter().cycle().take(60).enumerate() {
        let mut words: Vec<&str> = original.split_inclusive([' ', '\n', '(', ',']).collect();
        for _ in 0..6 {
            let (from, to) = (rng.usize(..words.len()), rng.usize(..words.len()));
            words[to] = if rng.bool() { words[from] } else { "" };
        }
        folder.write(&format!("{number}.{extension}"), words.concat());
    }
    assert!(column(&folder.results("verify . --timeout 0.2"), "verdict").contains(&"error"));
}
