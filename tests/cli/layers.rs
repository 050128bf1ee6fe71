//! Each module uses only those below it, in the order of `src/lib.rs`, and no files import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};

use regex_lite::Regex;

type Path = Vec<String>;

/// One file, without its comments and tests.
struct Module {
    /// What each name that it imports or exports again stands for, as written.
    names: BTreeMap<String, Path>,
    /// The paths in its code and its private imports. To export a name again is not to use it.
    uses: Vec<Path>,
}

fn path(text: &str) -> Path {
    text.split("::").map(|part| part.trim().to_owned()).collect()
}

impl Module {
    fn read(text: &str) -> Module {
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code = Regex::new(r"(?m)^\s*//.*$").unwrap().replace_all(code, "");
        let import =
            Regex::new(r"(?m)^\s*(pub(?:\(\w+\))? )?use ([\w:]*?)(?:\{([^;]*)\}|([\w*]+(?: as \w+)?));").unwrap();
        let mut module = Module { names: BTreeMap::new(), uses: Vec::new() };
        for found in import.captures_iter(&code) {
            let leaves = found.get(3).or(found.get(4)).unwrap().as_str();
            assert!(!leaves.contains('{'), "this test does not read the nested import {leaves}");
            for leaf in leaves.split(',').map(str::trim).filter(|leaf| !leaf.is_empty()) {
                let (leaf, alias) = leaf.split_once(" as ").map_or((leaf, None), |(leaf, alias)| (leaf, Some(alias)));
                let whole = path(format!("{}{leaf}", &found[2]).trim_end_matches("::self"));
                module.names.insert(alias.unwrap_or(whole.last().unwrap()).to_owned(), whole.clone());
                module.uses.extend(found.get(1).is_none().then_some(whole));
            }
        }
        let rest = import.replace_all(&code, "");
        module.uses.extend(Regex::new(r"\b\w+(::\w+)+").unwrap().find_iter(&rest).map(|found| path(found.as_str())));
        module
    }
}

struct Crate(BTreeMap<Path, Module>);

impl Crate {
    fn of<'t>(files: impl IntoIterator<Item = (&'t str, &'t str)>) -> Crate {
        let name = |file: &str| match file.trim_end_matches(".rs").trim_end_matches("/mod") {
            "lib" => Vec::new(),
            module => module.split('/').map(str::to_owned).collect(),
        };
        Crate(files.into_iter().map(|(file, text)| (name(file), Module::read(text))).collect())
    }

    fn own() -> Crate {
        let root = concat!(env!("CARGO_MANIFEST_DIR"), "/src/");
        let paths = walkdir::WalkDir::new(root).into_iter().flatten().map(walkdir::DirEntry::into_path);
        let names = paths.map(|path| path.strip_prefix(root).unwrap().to_str().unwrap().to_owned());
        let names = names.filter(|name| name.ends_with(".rs") && !name.contains("tests") && name != "main.rs");
        let files = Vec::from_iter(names.map(|name| (std::fs::read_to_string(format!("{root}{name}")).unwrap(), name)));
        Crate::of(files.iter().map(|(text, name)| (name.as_str(), text.as_str())))
    }

    /// The file that defines the item at `path`. `None` for a module, or for another crate's item.
    fn definer(&self, from: &[String], path: &[String]) -> Option<Path> {
        let (first, rest) = path.split_first()?;
        let child = [from, std::slice::from_ref(first)].concat();
        match (first.as_str(), self.0[from].names.get(first)) {
            ("crate", _) => self.definer(&[], rest),
            ("super", _) => self.definer(&from[..from.len() - 1], rest),
            ("self", _) => self.definer(from, rest),
            _ if self.0.contains_key(&child) && !rest.is_empty() => self.definer(&child, rest),
            (_, Some(named)) if named != path && (named[0] != *first || rest.is_empty()) => {
                self.definer(from, &[named, rest].concat())
            }
            _ => (!self.0.contains_key(&child)).then(|| from.to_vec()),
        }
    }

    fn imports(&self) -> BTreeMap<&Path, BTreeSet<Path>> {
        let of = |name: &Path, module: &Module| {
            module.uses.iter().filter_map(|path| self.definer(name, path)).filter(|other| other != name).collect()
        };
        self.0.iter().map(|(name, module)| (name, of(name, module))).collect()
    }

    /// The imports that lie on a circle.
    fn circles(&self) -> Vec<String> {
        let imports = self.imports();
        let leads_to = |start: &Path, goal: &Path| {
            let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
            while let Some(file) = pending.pop() {
                pending.extend(imports[file].iter().filter(|next| seen.insert(*next)));
            }
            seen.contains(goal)
        };
        let edges = imports.iter().flat_map(|(from, all)| all.iter().map(move |to| (*from, to)));
        let circular = edges.filter(|(from, to)| leads_to(to, from));
        circular.map(|(from, to)| format!("{} -> {}", from.join("/"), to.join("/"))).collect()
    }
}

#[test]
fn modules_depend_one_way() {
    let paragraphs = include_str!("../../src/lib.rs").split("\n\n");
    let layers: Vec<&str> = paragraphs.filter(|text| text.lines().any(|line| line.starts_with("mod "))).collect();
    let layer = |module: &str| layers.iter().position(|text| text.contains(&format!("mod {module};")));
    let (own, mut uses) = (Crate::own(), 0);
    for (file, imported) in own.imports().into_iter().filter(|(file, _)| !file.is_empty()) {
        for other in imported {
            let is_below = other.first().is_some_and(|used| *used == file[0] || layer(used) > layer(&file[0]));
            assert!(is_below, "{file:?} uses {other:?}");
            uses += 1;
        }
        let names_z3 = !own.0[file].names.contains_key("z3") && own.0[file].uses.iter().any(|path| path[0] == "z3");
        assert!(!names_z3 || *file == path("prove::smt::worker"), "{file:?} uses Z3");
    }
    assert!(layers.len() > 5 && uses > 500);
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles = Crate::own().circles();
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

#[test]
fn a_circle_is_found_through_a_name_that_is_exported_again() {
    let circles = |last: &str| {
        let files = [
            ("lib.rs", "mod a;"),
            ("a/mod.rs", "mod b;\nmod c;\npub use b::{B, Other};"),
            ("a/b.rs", "use super::c;\npub struct B(c::C);"),
            ("a/c.rs", last),
        ];
        Crate::of(files).circles()
    };
    assert_eq!(circles("use crate::a::B;\npub struct C(B);"), ["a/b -> a/c", "a/c -> a/b"]);
    assert!(circles("// Unlike `super::B`.\npub struct C;").is_empty());
}
