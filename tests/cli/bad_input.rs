use super::*;

/// Right only for a little-endian machine.
const LOW_BYTE: &str = "define i8 @src(<2 x i8> %x) {\n%b = bitcast <2 x i8> %x to i16\n%r = trunc i16 %b to i8\nret i8 %r\n}\n\
                        define i8 @tgt(<2 x i8> %x) {\n%r = extractelement <2 x i8> %x, i32 0\nret i8 %r\n}\n";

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
    for (line, cause) in [
        ("target datalayout = \u{201c}E-m:e\u{201d}", "curly quote"),
        ("target datalayout = E", "a string"),
        ("target layout = \"E\"", "`datalayout`"),
        ("taget datalayout = \"E\"", "`taget`"),
        ("\x1b[1mtarget\x1b[0m datalayout = \"E\"", "colour code"),
        ("target datalayout = \"E\u{2013}m:e\"", "U+2013"),
        ("target datalayout = \"\u{200b}E\"", "U+200B"),
        ("target datalayout = \"E -m:e\"", "U+0020"),
        ("target triple = \"\u{a0}s390x\"", "U+00A0"),
    ] {
        let results = Folder::with(&[("a.ll", &format!("{line}\n{LOW_BYTE}"))]).results("verify a.ll");
        assert_eq!(column(&results, "verdict"), ["error", "unsupported"]);
        assert!(results[0]["explanation"].as_str().unwrap().contains(cause), "{}", results[0]);
    }
}

#[test]
fn a_dangling_link_is_an_error_only_if_it_may_stand_for_rules() {
    for (name, status) in [
        ("README.md", 0),
        ("README", 0),
        ("Makefile", 0),
        ("more.opt", 2),
        ("more", 2),
        ("X86", 2),
        ("llvm-22.1", 2),
        ("rules.d", 2),
    ] {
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

#[test]
fn a_target_line_is_read_wherever_it_starts() {
    for before in
        ["source_filename = \"a\" ", "@g = global i8 0 ", "!0 = !{} /* a\n*/ ", "\u{2060}", "\u{200e}", "/*/ */"]
    {
        let folder = Folder::with(&[("a.ll", &format!("{before}target datalayout = \"E\"\n{LOW_BYTE}"))]);
        assert_eq!(column(&folder.results("verify a.ll"), "verdict"), ["refuted"], "{before}");
    }
}

#[test]
fn nothing_is_lost_behind_other_text() {
    let wrong = "define i8 @src2() { ret i8 1 } define i8 @tgt2() { ret i8 2 }\n";
    let folder = Folder::with(&[("a.ll", &format!("{LOW_BYTE}@g = global i8 0 {wrong}"))]);
    assert_eq!(column(&folder.results("verify a.ll"), "verdict"), ["proved", "refuted"]);
    for (name, text, cause) in [
        ("a.ll", format!("{LOW_BYTE}/* soon\n{wrong}"), "never closed"),
        ("a.ll", format!("{LOW_BYTE}@g = global i8 0 /* soon\n{wrong}"), "never closed"),
        ("a.ll", format!("{LOW_BYTE}```@g = global i8 0\n"), "fence"),
        ("a.ll", format!("; big-endian\u{2028}target datalayout = \"E\"\n{LOW_BYTE}"), "line separator"),
        ("a.opt", format!("{RIGHT}; and\n{WRONG}").replace("and\n", "and\u{2029}"), "line separator"),
        ("a.ll", LOW_BYTE.replacen("%b =", "#1 i8 0\n%b =", 1), "`#1`"),
        ("a.opt", format!("{RIGHT}```%r = 1\n"), "fence"),
    ] {
        let run = Folder::with(&[(name, &text)]).run(&format!("verify {name}"));
        assert!(run.status == 2 && run.out.contains(cause), "{text}{}", run.out);
    }
}

#[test]
fn what_pasting_leaves_is_named_in_each_language() {
    let alive2 = "define i8 @src() {\nret i8 0\n}\n\n=>\ndefine i8 @tgt() {\nret i8 0\n}\n";
    for (name, text, cause) in [
        ("a.ll", &*LOW_BYTE.replace("%x", "%\u{201c}x\u{201d}"), "curly quote"),
        ("a.ll", &LOW_BYTE.replace("@src", "@\u{201c}src\u{201d}"), "curly quote"),
        ("a.ll", &LOW_BYTE.replace(") {", ") \u{201c}a\u{201d}=\u{201c}b\u{201d} {"), "curly quote"),
        ("a.ll", &LOW_BYTE.replace("trunc", "tr\u{200b}unc"), "U+200B"),
        ("a.opt", &RIGHT.replace("%x", "%\u{201c}x\u{201d}"), "curly quote"),
        ("a.rules", "(Add8 x (Const8 [0])) \x1b[1m=>\x1b[0m x\n", "colour code"),
        ("a.isle", "(rule (simplify\n\x1b[1m(iadd ty x y)) x)\n", "colour code"),
        ("a.ll", alive2, "Alive2"),
        ("a.ll", &alive2.replace('\n', "\n    "), "Alive2"),
        ("a.ll", &alive2.replace("=>", "").replace('{', "{\n#0:"), "Alive2"),
        ("a.opt", &format!("--------\n{RIGHT}Transformation seems to be correct!\n"), "Alive2"),
    ] {
        let results = Folder::with(&[(name, text)]).results(&format!("verify {name}"));
        assert!(!column(&results, "verdict").contains(&"proved"), "{text}");
        assert!(results[0]["explanation"].as_str().unwrap().contains(cause), "{}", results[0]);
    }
}

#[test]
fn a_group_of_attributes_must_have_a_number() {
    let run = Folder::with(&[("a.ll", &format!("{LOW_BYTE}\nattributes \u{e9} = {{ }}\n"))]).run("verify a.ll");
    assert!(run.status == 2 && run.out.contains("a.ll:"), "{}", run.out);
}

#[test]
fn a_carriage_return_inside_a_comment_is_in_doubt_where_tools_differ() {
    let rule = "(Add8 x (Const8 [0])) => x";
    let folder = Folder::with(&[
        ("mixed.rules", &format!("// Zero\r{rule}\n")),
        ("old.rules", &format!("// Zero\r{rule}\r")),
        ("a.ll", "target triple = \"riscv64\"\ndefine i64 @f() {\nret i64 1\n}\n"),
        ("a.s", "f:\n# One\rli a0, 1\nret\n"),
    ]);
    assert_eq!(folder.run("verify old.rules").status, 0);
    for run in [folder.run("verify mixed.rules"), folder.run("validate a.ll a.s")] {
        assert!(run.status == 2 && run.out.contains("carriage return"), "{}", run.out);
    }
}

#[test]
fn nothing_in_assembly_is_lost_behind_other_text() {
    let module = "target triple = \"x86_64\"\ndefine i32 @f(i32 %x) {\nret i32 %x\n}\n";
    let validated = |assembly: &str| Folder::with(&[("a.ll", module), ("a.s", assembly)]).run("validate a.ll a.s");
    assert_eq!(validated("```asm\nf:\nmovl %edi, %eax\nretq\n```\n").status, 0);
    assert_ne!(validated("f:\nmovl %edi, %eax\n```incl %eax\nretq\n").status, 0);
    let coloured = validated(".text\n\x1b[32mf:\x1b[0m\nmovl %edi, %eax\nretq\n");
    assert!(coloured.status == 2 && coloured.out.contains("a.s:2") && coloured.out.contains("colour codes"));
}

#[test]
fn a_pass_that_prints_bitcode_is_told_to_print_text() {
    let folder = Folder::with(&[("a.ll", LOW_BYTE)]);
    folder.write("a.bc", b"BC\xc0\xde\x35\x14");
    for line in ["corpus a.ll --pass 'cat a.bc'", "hunt --count 1 --pass 'cat a.bc'"] {
        let run = folder.run(line);
        assert!(run.status == 2 && (run.out + &run.err).contains("bitcode, not text; give it `-S`"), "{line}");
    }
    let piped = std::fs::File::open(folder.0.path().join("a.bc")).unwrap();
    let output = folder.command("verify -").stdin(piped).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("with `llvm-dis`"));
}

#[test]
fn a_pipe_in_a_folder_is_not_waited_for() {
    let folder = Folder::with(&[("in/a.opt", RIGHT)]);
    folder.tool("mkfifo in/b.opt in/log");
    assert_eq!(column(&folder.results("verify in"), "verdict"), ["proved", "error"]);
}

#[test]
fn a_bracket_is_one_level_of_nesting_in_go() {
    for opening in ["(", "int8("] {
        let is_too_deep = |depth: usize| {
            let rule = format!("(Add8 x (Const8 [c])) && {}c{} == 0 => x", opening.repeat(depth), ")".repeat(depth));
            Folder::with(&[("a.rules", &rule)]).run("verify a.rules").out.contains("256 levels")
        };
        assert_eq!([250, 257].map(is_too_deep), [false, true]);
    }
}

#[test]
fn a_rule_file_that_version_1_read_still_opens() {
    for text in [format!("; one\u{2028}two\n{RIGHT}"), format!("```opt title=\"my rule\"\n{RIGHT}```\n")] {
        assert_eq!(verify(&text)["verdict"], "proved", "{text}");
    }
}

#[test]
fn no_word_of_a_rule_is_dropped_unread() {
    let with_local = |call: &str| format!("%p = alloca i8\nstore i8 1, %p\n%r = {call} i8 @f(ptr %p)\n");
    let low_byte = "%r = extractelement (bitcast i16 %x to <2 x i8>), i64 0\n=>\n%r = trunc %x";
    for (rule, verdict) in [
        (format!("{}=>\n{}", with_local("call"), with_local("tail call")), "unsupported"),
        (format!("{}=>\n{}", with_local("tail call"), with_local("tail call")), "proved"),
        ("%r = ctpop i8 %x\n=>\n%r = tail call i8 @llvm.ctpop.i8(i8 %x)".to_owned(), "proved"),
        ("Pre: (call i1 @f())\n%r = add i8 %x, 0\n=>\n%c = call i1 @f()\n%r = %x".to_owned(), "error"),
        (format!("Endian: big\nEndian: little\n{low_byte}"), "refuted"),
        (format!("Endian: little\nEndian: little\n{low_byte}"), "proved"),
        ("%r = add i8 %x, 0\n=>\nskip %q = udiv i8 1, 0\n%r = %x".to_owned(), "error"),
        ("%r = shufflevector <2 x i8> %a, %b, 4294967296, 1\n=>\n%r = shufflevector %a, %b, 1, 1".to_owned(), "error"),
    ] {
        assert_eq!(verify(&rule)["verdict"], verdict, "{rule}");
    }
}
