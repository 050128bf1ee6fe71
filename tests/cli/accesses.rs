//! `rewrite` on loads and stores.

use super::{Folder, has_llvm};

/// The body that comes out, with ` ; ` between its lines. `--validate` must prove it, and LLVM must accept it.
fn rewritten(layout: &str, rules: &str, flags: &str, result: &str, body: &str) -> String {
    let module = format!(
        "target datalayout = \"{layout}\"\n%S = type {{ i32, [4 x i8] }}\n@global = global [8 x i8] zeroinitializer\n\
         declare void @g()\ndefine {result} @f(ptr %p, ptr %q, i32 noundef %x) {{\n{}\n}}\n",
        body.replace(" ; ", "\n")
    );
    let folder = Folder::with(&[("a.ll", &module), ("r.opt", rules)]);
    let rules = if rules.is_empty() { "" } else { "--rules r.opt" };
    let run = folder.run(&format!("rewrite a.ll -o b.ll --validate {rules} {flags}"));
    assert_eq!(run.status, 0, "{}{}", run.out, run.err);
    if has_llvm() {
        folder.tool("opt-22 -passes=verify -disable-output b.ll");
    }
    let output = folder.read("b.ll");
    let lines = output.lines().skip_while(|line| !line.starts_with("define")).skip(1).take_while(|line| *line != "}");
    Vec::from_iter(lines.map(str::trim).filter(|line| !line.is_empty())).join(" ; ")
}

fn by_library(result: &str, body: &str) -> String {
    rewritten("e", "", "", result, body)
}

fn two_loads(between: &str) -> String {
    format!(
        "%a = getelementptr inbounds %S, ptr %p, i64 0, i32 1 ; %low = load i8, ptr %a, align 4 ; {between}\
         %b = getelementptr inbounds i8, ptr %p, i64 5 ; %high = load i8, ptr %b ; %l = zext i8 %low to i16 ; \
         %h = zext i8 %high to i16 ; %s = shl i16 %h, 8 ; %r = or i16 %s, %l ; ret i16 %r"
    )
}

fn two_stores(between: &str) -> String {
    format!(
        "store i8 1, ptr %p, align 2 ; {between}%b = getelementptr i8, ptr %p, i64 1 ; store i8 2, ptr %b ; ret void"
    )
}

#[test]
fn a_load_is_narrowed_where_it_stands_in_either_byte_order() {
    let body =
        "%v = load i32, ptr %p, align 4 ; call void @g() ; %s = lshr i32 %v, 16 ; %r = trunc i32 %s to i8 ; ret i8 %r";
    for (layout, offset, alignment) in [("e", "i64 2", 2), ("E-p:32:32", "i32 1", 1)] {
        let narrow = format!(
            "%t = getelementptr i8, ptr %p, {offset} ; %t.1 = load i8, ptr %t, align {alignment} ; call void @g() ; ret i8 %t.1"
        );
        assert_eq!(rewritten(layout, "", "", "i8", body), narrow);
    }
    for kept in [
        body.replace("load", "load volatile"),
        body.replace("load", "load atomic").replace(", align", " unordered, align"),
    ] {
        assert_eq!(by_library("i8", &kept), kept);
    }
}

#[test]
fn loads_are_joined_unless_something_between_them_may_write() {
    let joined = "%a = getelementptr inbounds %S, ptr %p, i64 0, i32 1 ; %t = load i16, ptr %a, align 4 ; ret i16 %t";
    assert_eq!(by_library("i16", &two_loads("")), joined);
    assert!(by_library("i16", &two_loads("%other = load ptr, ptr %q ; ")).contains("load i16"));
    for between in ["store i8 0, ptr %q ; ", "call void @g() ; ", "fence acquire ; ", "br label %next ; next: ; "] {
        assert_eq!(by_library("i16", &two_loads(between)), two_loads(between));
    }
    assert_eq!(rewritten("E", "", "", "i16", &two_loads("")), two_loads(""));
}

#[test]
fn stores_are_merged_unless_something_between_them_may_look() {
    assert_eq!(by_library("void", &two_stores("")), "store i16 513, ptr %p, align 2 ; ret void");
    assert_eq!(rewritten("E", "", "", "void", &two_stores("")), "store i16 258, ptr %p, align 2 ; ret void");
    let read = "%v = load i8, ptr %q ; %unused = getelementptr i8, ptr %q, i8 %v ; ";
    for between in [read, "%v = load ptr, ptr %q ; ", "store i8 0, ptr %q ; ", "call void @g() ; "] {
        assert_eq!(by_library("void", &two_stores(between)), two_stores(between));
    }
    let global = "store i8 2, ptr getelementptr inbounds (i8, ptr @global, i64 1) ; store i8 1, ptr @global ; ret void";
    assert_eq!(by_library("void", global), "store i16 513, ptr @global, align 1 ; ret void");
}

#[test]
fn wide_accesses_are_split_for_a_narrow_target() {
    for (ty, parts) in [("i64", 2), ("i96", 3), ("i128", 4), ("<4 x i32>", 4), ("<3 x i64>", 6)] {
        let body = format!("%v = load {ty}, ptr %p, align 8 ; store {ty} %v, ptr %q, align 4 ; ret void");
        let output = rewritten("e-p:32:32", "", "--target generic32", "void", &body);
        let counts = ["load", "load i32", "store", "store i32"].map(|text| output.matches(text).count());
        assert_eq!(counts, [parts; 4], "{output}");
        assert!(output.rfind("load") < output.find("store"), "{output}");
    }
}

#[test]
fn a_users_rule_may_forward_a_store_or_remove_one() {
    let forward = "store %x, %p\n%r = load %p\n=>\nstore %x, %p\n%r = %x";
    let body = "store i32 %x, ptr %p ; %r = load i32, ptr %p ; ret i32 %r";
    assert_eq!(rewritten("e", forward, "", "i32", body), "store i32 %x, ptr %p ; ret i32 %x");
    let elsewhere = body.replace("load i32, ptr %p", "load i32, ptr %q");
    assert_eq!(rewritten("e", forward, "", "i32", &elsewhere), elsewhere);

    let overwritten = "store i32 %x, ptr %p\nstore i32 %y, ptr %p\n=>\nstore i32 %y, ptr %p";
    let body = "store i32 1, ptr %p ; store i32 %x, ptr %p ; ret void";
    assert_eq!(rewritten("e", overwritten, "", "void", body), "store i32 %x, ptr %p, align 4 ; ret void");
}

#[test]
fn a_users_rule_gets_no_more_than_it_is_proved_for() {
    let aligned = "Endian: little\n%r = trunc (load i32, ptr %p, align 4) to i8\n=>\n%r = load i8, ptr %p, align 4";
    let body =
        |alignment: u32| format!("%v = load i32, ptr %p, align {alignment} ; %r = trunc i32 %v to i8 ; ret i8 %r");
    assert!(rewritten("e", aligned, "", "i8", &body(8)).contains("load i8, ptr %p, align 8"));
    assert_eq!(rewritten("e", aligned, "", "i8", &body(2)), body(2));

    // Both hold, but the byte between may be another thread's, and the index overflows only with `inbounds`.
    let across = "Endian: little\n%r = xor (load i8, ptr %p), (load i8, (getelementptr i8, ptr %p, 2))\n=>\n\
                  %v = load <3 x i8>, ptr %p\n%r = xor (extractelement %v, 0), (extractelement %v, 2)";
    let wrapping =
        "%r = xor (load i8, ptr %p), (load i8, (getelementptr inbounds i32, ptr %p, 0x4000000000000001))\n=>\n%r = 0";
    for (rule, offset) in [(across, 2), (wrapping, 4)] {
        let body = format!(
            "%a = load i8, ptr %p ; %n = getelementptr i8, ptr %p, i64 {offset} ; %b = load i8, ptr %n ; %r = xor i8 %a, %b ; ret i8 %r"
        );
        assert_eq!(rewritten("e", rule, "", "i8", &body), body);
    }
}

#[test]
fn the_gate_says_why_a_rule_in_memory_cannot_fire() {
    for (rule, reason) in [
        (
            "%r = trunc (load i16, (getelementptr i8, ptr %p, i64 %i)) to i8\n=>\n%r = load i8, (getelementptr i8, ptr %p, %i)",
            "not constant",
        ),
        (
            "Pre: noundef(%p)\n%r = trunc (dag_load <K x i8> %m, %p to i16) to i8\n=>\n%r = dag_load %m, %p",
            "write `load`",
        ),
        ("%r = icmp eq ptr %p, %p\n=>\n%r = true", "more than an address"),
        ("%r = trunc (load i16, ptr %p) to i8\n=>\n%r = load i8, ptr %p", ""),
    ] {
        let folder = Folder::with(&[("r.opt", &format!("; A rule.\nName: a\nEndian: little\n{rule}\n"))]);
        let run = folder.run("gate r.opt");
        assert_eq!(run.out.contains("never-fires"), !reason.is_empty(), "{}", run.out);
        assert!(run.out.contains(reason), "{}", run.out);
    }
}
