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
fn pasted_text_reads_like_a_clean_file() {
    let pair = "define dso_local i8 @src(i8 %\"é x\", %struct.gone* %p) local_unnamed_addr #0 !dbg !7 {\n\
                %1 = tail call i8 @llvm.ctpop.i8(i8 %\"é x\") #3, !dbg !9\n%2 = lshr i8 %1, 4\nret i8 %2\n}\n\
                define i8 @tgt(i8 %x, ptr %p) {\nret i8 0\n}\nattributes #5 = { nounwind }\n";
    for (name, clean) in [("with space.ll", pair), ("with space.opt", &RIGHT.replace("%y", "%größe"))] {
        for text in [
            clean.to_owned(),
            format!("; Größe 大\n\n\n{clean}"),
            format!("```llvm\n{clean}```\n"),
            clean.replace('\n', "\n\u{200b}").replace(" = ", "\u{a0}= "),
            format!("\u{feff}; one file\n\u{feff}{clean}"),
        ] {
            let folder = Folder::with(&[(name, &text)]);
            assert_eq!(column(&folder.results(&format!("verify '{name}'")), "verdict"), ["proved"], "{text}");
            let piped = std::fs::File::open(folder.0.path().join(name)).unwrap();
            assert!(folder.command("verify -").stdin(piped).output().unwrap().status.success(), "{text}");
        }
    }
}

#[test]
fn a_file_of_another_kind_is_named_as_such() {
    let utf16: Vec<u8> = format!("\u{feff}{RIGHT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let callees = b"define void @src() {\ncall void @\"\xe9\"()\nret void\n}\ndefine void @tgt() {\ncall void @\"\xe8\"()\nret void\n}";
    for (name, contents, cause) in [
        ("a.ll", &b"BC\xc0\xde\x35\x14"[..], "bitcode"),
        ("a.bc", b"BC\xc0\xde\x35\x14", "`llvm-dis < a.bc"),
        ("a.ll", b"define void @src() {\n\x1b[32mret\x1b[0m void\n}\ndefine void @tgt() {\nret void\n}", "colour code"),
        (
            "a.ll",
            b"-----\ndefine i8 @src() {\nret i8 0\n}\n=>\ndefine i8 @tgt() {\nret i8 0\n}\n",
            "Alive2's printed output",
        ),
        ("a.opt", &utf16, "UTF-16"),
        ("a.c", b"int src(int x) { return x; }", "this is C"),
        ("a.ll", b"#include <stdio.h>\nint main() {}", "this is C"),
        ("a.opt", b"%r\xe9 = add %x, 0\n=>\n%r = %x", "UTF-8"),
        ("a.ll", callees, "UTF-8"),
        ("a.opt", "%r = add %x, C \u{2013} 1\n=>\n%r = %x".as_bytes(), "U+2013"),
    ] {
        let folder = Folder::with(&[]);
        folder.write(name, contents);
        let run = folder.run(&format!("verify {name}"));
        assert!(run.status == 2 && run.out.contains(cause) && run.out.contains(name), "{}", run.out);
    }
    assert!(Folder::with(&[]).run("validate - -").out.contains("only one file"));
}

/// Such an operation would become UB of the source, which excuses anything.
#[test]
fn an_analysis_in_the_target_cannot_narrow_the_rule() {
    let result = verify("%r = add i8 %x, %y\n=>\n%r = or (and %x, 0), computeKnownOneBits((udiv %x, (sub %y, %y)))");
    assert_eq!(result["verdict"], "error", "{result}");
}

#[test]
fn a_target_line_that_cannot_be_read_is_not_taken_for_little_endian() {
    let pair = "define i8 @src(<2 x i8> %x) {\n%b = bitcast <2 x i8> %x to i16\n%r = trunc i16 %b to i8\nret i8 %r\n}\n\
                define i8 @tgt(<2 x i8> %x) {\n%r = extractelement <2 x i8> %x, i32 0\nret i8 %r\n}\n";
    for (line, cause) in [
        ("target datalayout = \u{201c}E-m:e\u{201d}", "curly quote"),
        ("target datalayout = E", "a string"),
        ("target layout = \"E\"", "`datalayout`"),
    ] {
        let results = Folder::with(&[("a.ll", &format!("{line}\n{pair}"))]).results("verify a.ll");
        assert_eq!(column(&results, "verdict"), ["error", "unsupported"]);
        assert!(results[0]["explanation"].as_str().unwrap().contains(cause), "{}", results[0]);
    }
}

#[test]
fn a_dangling_link_is_an_error_only_if_it_may_stand_for_rules() {
    for (name, status) in [("README.md", 0), ("README", 0), ("more.opt", 2), ("more", 2)] {
        let folder = Folder::with(&[("in/a.opt", RIGHT)]);
        std::os::unix::fs::symlink("nowhere", folder.0.path().join("in").join(name)).unwrap();
        let run = folder.run("verify in");
        assert!(run.status == status && run.out.contains("leads nowhere") == (status == 2), "{name}: {}", run.out);
    }
}

#[test]
fn a_bracket_is_one_level_of_nesting() {
    let verdict =
        |depth: usize| verify(&format!("%r = add i8 %x, {}0{}\n=>\n%r = %x", "(".repeat(depth), ")".repeat(depth)));
    assert_eq!([255, 257].map(|depth| verdict(depth)["verdict"].clone()), ["proved", "error"]);
}

/// Each type holds a size that holds a type. Were each read twice, this would never end.
#[test]
fn nested_sizes_are_read_once() {
    let size = (0..60).fold("8".to_owned(), |inner, _| format!("width((add i({inner}) %x, 0))"));
    assert_eq!(verify(&format!("%r = add i({size}) %x, 0\n=>\n%r = %x"))["verdict"], "proved");
}
