//! The table of annotations against LLVM's own lists, and against wrong pairs for each of its rows.

use std::collections::{BTreeMap, BTreeSet};

use regex_lite::Regex;
use serde::Deserialize;

use super::*;

const TABLE: &str = include_str!("../../src/syntax/ll/annotations.md");

/// By the first word of its section and its name, what may happen to each annotation.
fn rows() -> BTreeMap<(&'static str, &'static str), &'static str> {
    let of_section = |text: &'static str| {
        let cells = text.lines().filter(|line| line.starts_with("| `")).map(|line| Vec::from_iter(line.split('|')));
        cells.map(|cells| {
            ((text.split_whitespace().next().unwrap(), cells[1].trim().trim_matches('`')), cells[2].trim())
        })
    };
    TABLE.split("\n## ").skip(1).flat_map(of_section).collect()
}

/// The groups of each match of `pattern` in one of LLVM's headers.
fn in_header(path: &str, pattern: &str) -> Vec<Vec<String>> {
    let folder = Folder::with(&[]).tool("llvm-config-22 --includedir");
    let text = std::fs::read_to_string(format!("{}/llvm/{path}", folder.trim())).expect("llvm-22-dev is installed");
    let groups =
        |found: regex_lite::Captures| found.iter().skip(1).flatten().map(|it| it.as_str().to_owned()).collect();
    Regex::new(pattern).unwrap().captures_iter(&text).map(groups).collect()
}

#[test]
fn the_table_has_a_row_for_all_that_llvm_lists() {
    if !has_llvm_headers() {
        return;
    }
    let mut listed = Vec::new();
    for found in in_header("IR/Attributes.td", r#"(?m)^def \w+\s*:\s*(\w+)<\s*"([^"]+)"[^\[]*\[([^\]]*)\]"#) {
        let name = if found[0].contains("Str") { format!("\"{}\"", found[1]) } else { found[1].clone() };
        listed.extend(found[2].contains("FnAttr").then(|| ("Function", name.clone())));
        listed.extend((found[2].contains("ParamAttr") || found[2].contains("RetAttr")).then_some(("Parameter", name)));
    }
    let kinds = in_header("IR/FixedMetadataKinds.def", r#"KIND\(\w+,\s*"([^"]+)""#);
    listed.extend(kinds.iter().map(|found| ("Metadata", format!("!{}", found[0]))));
    let bundles = in_header("IR/LLVMContext.h", r#"OB_\w+ = \d+, +// ("[^"]+")"#);
    listed.extend(bundles.iter().map(|found| ("Operand", found[0].clone())));
    let conventions = in_header("AsmParser/LLToken.h", r"(?s)(kw_cc,.*?)\n\n").remove(0).remove(0);
    listed.extend(conventions.split(',').filter_map(|it| Some(("Calling", it.trim().strip_prefix("kw_")?.to_owned()))));

    let rows = rows();
    let missing = Vec::from_iter(listed.iter().filter(|(section, name)| !rows.contains_key(&(section, name))));
    assert!(missing.is_empty() && listed.len() > 220, "{} listed, and no row for {missing:?}", listed.len());
}

#[test]
fn removing_a_call_of_any_function_that_llvm_knows_is_not_refuted() {
    if !has_llvm_headers() {
        return;
    }
    let mut known = in_header("Analysis/TargetLibraryInfo.td", r#"TargetLibCall<\s*"([^"]+)""#);
    // The prototypes of these are known, and LLVM does not take a function with another for one of them.
    known.retain(|found| !include_str!("../../data/libc.ll").contains(&format!(" @{}(", found[0])));
    let pair = |(number, name): (usize, &str)| {
        format!(
            "declare void @\"{name}\"()\ndefine void @src{number}() {{\ncall void @\"{name}\"()\nret void\n}}\n\
             define void @tgt{number}() {{\nret void\n}}\n"
        )
    };
    let names = ["not_in_any_library"].into_iter().chain(known.iter().map(|found| found[0].as_str()));
    let results = Folder::with(&[("a.ll", &names.enumerate().map(pair).collect::<String>())]).results("verify a.ll");
    let verdicts = column(&results, "verdict");
    let refuted = Vec::from_iter(known.iter().zip(&verdicts[1..]).filter(|(_, verdict)| **verdict != "unknown"));
    assert!(verdicts[0] == "refuted" && refuted.is_empty() && known.len() > 470, "{refuted:?}");
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrongChanges {
    shared: String,
    kind: Vec<Kind>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Kind {
    why: String,
    section: String,
    wrong: Vec<String>,
    annotations: Vec<String>,
    modules: Vec<String>,
    #[serde(default)]
    refuted: bool,
    reason: Option<String>,
    /// Why LLVM would not take these modules.
    invalid: Option<String>,
}

struct Pair<'k> {
    kind: &'k Kind,
    name: &'k str,
    sides: [String; 2],
}

fn pairs(kinds: &[Kind]) -> Vec<Pair<'_>> {
    let (mut pairs, name) = (Vec::new(), Regex::new(r#""[^"]+"|[!\w.]+"#).unwrap());
    for kind in kinds {
        for annotation in &kind.annotations {
            for (module, change) in kind.modules.iter().flat_map(|it| kind.wrong.iter().map(move |change| (it, change)))
            {
                let own = |callee: &str| format!("{callee}{}(", pairs.len());
                let module = module.replace("@f(", &own("@f")).replace("@g(", &own("@g")) + "\n";
                let sides = ["drop", "add"].map(|it| module.replace('$', if it == change { annotation } else { "" }));
                pairs.push(Pair { kind, name: name.find(annotation).unwrap().as_str(), sides });
            }
        }
    }
    pairs
}

#[test]
fn no_wrong_change_to_an_annotation_is_proved() {
    let WrongChanges { shared, kind: kinds } = toml::from_str(include_str!("annotations.toml")).unwrap();
    let (pairs, folder) = (pairs(&kinds), Folder::with(&[]));
    for (side, name) in ["before", "after"].into_iter().enumerate() {
        let module = |is_wanted: fn(&Pair) -> bool| {
            shared.clone()
                + &pairs.iter().filter(|it| is_wanted(it)).map(|it| it.sides[side].as_str()).collect::<String>()
        };
        folder.write(&format!("{name}.ll"), module(|_| true));
        folder.write("valid.ll", module(|pair| pair.kind.invalid.is_none()));
        if has_llvm() {
            folder.tool("opt-22 -passes=verify -disable-output valid.ll");
        }
    }
    let results = folder.results("validate before.ll after.ll");
    assert_eq!(results.len(), pairs.len());
    let is_as_expected = |(pair, result): &(&Pair, &Value)| {
        let named = pair.kind.reason.as_deref().unwrap_or(pair.name);
        match pair.kind.refuted {
            true => result["verdict"] == "refuted",
            false => {
                let is_open = result["verdict"] == "unsupported" || result["verdict"] == "unknown";
                is_open && result["reason"].as_str().unwrap().contains(named)
            }
        }
    };
    let surprises = pairs.iter().zip(&results).filter(|it| !is_as_expected(it)).map(|(pair, result)| {
        format!("{}\n{}is {}: {}\n", pair.kind.why, pair.sides.concat(), result["verdict"], result["reason"])
    });
    assert_eq!(surprises.collect::<String>(), "");

    let rows = rows();
    let row = |pair: &Pair<'_>| {
        let family = if pair.name.starts_with("\"no-builtin-") { "\"no-builtin-*\"" } else { pair.name };
        let find = |name: &str| rows.keys().find(|row| *row == &(pair.kind.section.as_str(), name));
        *find(family).or_else(|| find("\"*\"").filter(|_| family.starts_with('"'))).expect(family)
    };
    let tested = Vec::from_iter(pairs.iter().map(row));
    let lacks_pairs = |row: &&(&str, &str)| rows[*row] != "either" && tested.iter().filter(|it| it == row).count() < 2;
    assert_eq!(rows.keys().filter(lacks_pairs).collect::<BTreeSet<_>>(), BTreeSet::new());
    println!("{} wrong pairs for {} rows", pairs.len(), BTreeSet::from_iter(tested).len());
}

#[test]
fn a_harmless_change_to_an_annotation_is_proved() {
    let module = |header: &str, call: &str| {
        format!("declare void @g(ptr)\ndefine void @f{header} {{\ncall void @g{call}\nret void\n}}\n!0 = !{{}}\n")
    };
    let (plain, passes) = ("(ptr %p)", "(ptr %p)");
    for (before, after) in [
        (module("(ptr readonly captures(none) dereferenceable(4) %p)", passes), module(plain, passes)),
        (module(plain, "(ptr nonnull align 8 %p) nounwind, !noalias !0"), module(plain, passes)),
        (module(plain, "(ptr %p) nounwind"), module("(ptr %p) nounwind", "(ptr %p) nounwind")),
        (module("(ptr %p) cold noinline", passes), module("(ptr %p) hot sspreq", "(ptr %p) nobuiltin, !annotation !0")),
        (module("(ptr nonnull %p)", passes), module("(ptr nonnull %p)", "(ptr nonnull %p)")),
        (
            module(plain, "(ptr %p) nounwind\ncall void @g(ptr nonnull %p)"),
            module(plain, "(ptr %p) nounwind\ncall void @g(ptr %p)"),
        ),
        (module("(ptr readonly %p)", "(ptr nonnull %p)"), module("(ptr readonly %p)", passes)),
        (module("(ptr align 8 %p)", passes), module("(ptr align 4 %p)", "(ptr align 2 %p)")),
    ] {
        let results = Folder::with(&[("a.ll", &before), ("b.ll", &after)]).results("validate a.ll b.ll");
        assert_eq!(column(&results, "verdict"), ["proved"], "{before}{after}");
    }
}

#[test]
fn an_annotation_that_is_not_in_the_table_is_unsupported_by_name() {
    let module = |attribute: &str, metadata: &str, sum: &str| {
        format!("define i8 @f(i8 %x) {attribute} {{\n%r = add i8 {sum}{metadata}\nret i8 %r\n}}\n!0 = !{{}}\n")
    };
    for (attribute, metadata, name) in [("novel", "", "`novel`"), ("", ", !novel !0", "`!novel")] {
        let [before, after] = ["%x, 1", "1, %x"].map(|sum| module(attribute, metadata, sum));
        let result = Folder::with(&[("a.ll", &before), ("b.ll", &after)]).results("validate a.ll b.ll").remove(0);
        assert!(result["verdict"] == "unsupported" && result["reason"].as_str().unwrap().contains(name), "{result}");
    }
}
