//! The cache: what hits, what misses, and what damage and other runs can do to it.

use super::*;

const RULE: &str = "Op: twice(%a: iN) -> iN\nret shl %a, 1\nName: a\nFor: N >= 4\nPre: C == 2\n%r = mul nuw iN %x, C\n=>\n%r = twice %x";

fn entries(folder: &Folder) -> Vec<std::path::PathBuf> {
    let found = walkdir::WalkDir::new(folder.0.path().join(".cache")).into_iter().flatten();
    found.filter(|it| it.file_type().is_file()).map(|it| it.into_path()).collect()
}

#[test]
fn wording_hits_and_meaning_misses() {
    let folder = Folder::with(&[]);
    let gated = |rule: &str, flags: &str| {
        folder.write("a.opt", rule);
        folder.results(&format!("gate a.opt {flags}")).remove(0)
    };
    assert_eq!(gated(RULE, "")["cached"], false);
    let reworded =
        RULE.replace("Name: a", "\n; moved\nName: b").replace("%x", "  %in").replace('C', "C7").replace("%a", "%v");
    let hit = gated(&reworded.replace("iN", "iW").replace("N >=", "W >="), "");
    assert_eq!((&hit["cached"], &hit["name"], &hit["line"]), (&true.into(), &"b".into(), &5.into()));
    assert!(hit["covered"].as_str().unwrap().starts_with("every W >= 4"), "{hit}");
    for (old, new) in [
        ("%a, 1", "%a, 2"),
        (">= 4", ">= 3"),
        ("== 2", "== 3"),
        ("nuw", "nsw"),
        ("shl", "shl nsw"),
        ("iN %x", "<L x iN> %x"),
    ] {
        assert_eq!(gated(&RULE.replace(old, new), "")["cached"], false, "{new}");
    }
    for flags in ["--no-undef", "--timeout 20", "--no-cache", "--cache other"] {
        assert_eq!(gated(RULE, flags)["cached"], false, "{flags}");
    }
}

#[test]
fn verify_has_a_cache_only_if_asked() {
    let folder = Folder::with(&[("a.opt", RULE)]);
    let cached = ["", "", "--cache c", "--cache c"]
        .map(|flag| folder.results(&format!("verify a.opt {flag}"))[0]["cached"] == true);
    assert_eq!(cached, [false, false, false, true]);
}

#[test]
fn a_damaged_entry_is_a_miss() {
    let folder = Folder::with(&[("a.opt", RIGHT), ("b.opt", HARD)]);
    folder.run("verify a.opt --cache .cache");
    let (another, line) = (std::fs::read_to_string(&entries(&folder)[0]).unwrap(), "gate b.opt --timeout 0.1");
    let damages: [&dyn Fn(&str) -> String; 4] = [
        &|text| text.replace("unknown", "proved"),
        &|text| text[..text.len() / 2].to_owned(),
        &|_| String::new(),
        &|_| another.clone(),
    ];
    for damage in damages {
        folder.run(line);
        assert_eq!(folder.results(line)[0]["cached"], true);
        entries(&folder)
            .iter()
            .for_each(|path| std::fs::write(path, damage(&std::fs::read_to_string(path).unwrap())).unwrap());
        let result = folder.results(line).remove(0);
        assert_eq!((&result["cached"], &result["verdict"]), (&false.into(), &"unknown".into()));
    }
}

#[test]
fn concurrent_runs_share_a_cache() {
    let (folder, line) = (Folder::with(&[]), format!("verify {} --cache .cache", corpus("cases/andorxor.opt")));
    let verdicts = || column(&folder.results(&line), "verdict").join(" ");
    let all = std::thread::scope(|scope| [0; 6].map(|_| scope.spawn(verdicts)).map(|run| run.join().unwrap()));
    assert!(all.iter().all(|each| *each == all[0]));
    let results = folder.results(&line);
    assert!(results.iter().all(|it| it["cached"] == (it["verdict"] == "proved")));
    assert_eq!(entries(&folder).len(), all[0].matches("proved").count());
}

#[test]
fn a_cache_that_cannot_be_written_costs_a_warning() {
    let run = Folder::with(&[("a.opt", RIGHT), ("file", "")]).run("gate a.opt --cache file");
    assert!(run.status == 0 && run.err.matches("cannot write to the cache").count() == 1, "{}", run.err);
}

#[test]
fn a_renamed_set_changes_only_its_own_name_in_the_scope() {
    let folder = Folder::with(&[]);
    let [first, second] = ["lane", "op"].map(|set| {
        folder.write("a.opt", format!("For: {set} in {{add, or}}\n%r = {set} %x, 0\n=>\n%r = %x"));
        folder.results("verify a.opt --cache c").remove(0)
    });
    assert_eq!(second["cached"], true);
    assert_eq!(second["covered"], folder.results("verify a.opt")[0]["covered"]);
    assert!([first, second].iter().all(|it| it["covered"].as_str().unwrap().contains("every lane count")));
}
