//! Each module uses only those below it, in the order of `src/lib.rs`.

use regex_lite::Regex;

#[test]
fn modules_depend_one_way() {
    let paragraphs = include_str!("../../src/lib.rs").split("\n\n");
    let layers: Vec<&str> = paragraphs.filter(|text| text.lines().any(|line| line.starts_with("mod "))).collect();
    let layer = |module: &str| layers.iter().position(|text| text.contains(&format!("mod {module};")));
    let (path, mut uses) = (Regex::new(r"crate::(\w+|\{)|\b(z3)::").unwrap(), 0);
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/src/");
    for file in walkdir::WalkDir::new(root).min_depth(2).into_iter().flatten() {
        let name = file.path().strip_prefix(root).unwrap().to_str().unwrap();
        if !name.ends_with(".rs") || name.contains("tests") {
            continue;
        }
        let (own, text) = (name.split('/').next().unwrap(), std::fs::read_to_string(file.path()).unwrap());
        for found in path.captures_iter(text.split("#[cfg(test)]\nmod tests {").next().unwrap()) {
            let used = found.get(1).map_or("z3", |it| it.as_str());
            assert!(used == own || layer(used) > layer(own) || used == "z3" && own == "prove", "{name} uses {used}");
            uses += 1;
        }
    }
    assert!(layers.len() > 5 && uses > 100);
}
