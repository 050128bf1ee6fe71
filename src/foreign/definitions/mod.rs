//! The operations and helpers of one compiler: those that are built in, and the user's in their place.

mod definition;
mod templates;

use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, RwLock};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

pub use definition::{Definition, Field, Meaning};

use super::neighbours::{self, Neighbours};
use crate::ir::{Body, Span, Type};
use crate::syntax::opt::Vocabulary;
use crate::syntax::{Diagnostic, Parsed, Source};
use templates::{Section, Sets};

const USERS_FILES: [&str; 2] = ["foldproof-go.opt", "foldproof-cranelift.opt"];
const EFFECTS: &str = include_str!("../../../data/compilers/effects.opt");

pub struct Compiler {
    pub users_file: &'static str,
    pub built_in: &'static [&'static str],
    /// The type in the rule language of a sort as it is written, and of the sort that it stands for.
    pub plain: fn(&str, &str) -> String,
}

type Instances = FxHashMap<(&'static str, Vec<Type>), Option<Arc<Body>>>;

pub struct Definitions {
    by_name: IndexMap<String, Vec<Definition>>,
    sorts: Sorts,
    vocabulary: Vocabulary,
    instances: RwLock<Instances>,
}

#[derive(Default)]
struct Sorts {
    aliases: FxHashMap<String, String>,
    enumerations: FxHashMap<String, Vec<(String, u8)>>,
}

/// It holds no rules, so a walk through its folder passes over it.
pub fn is_users_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| USERS_FILES.iter().any(|own| name == *own))
}

impl Compiler {
    /// The user's file beside `file`, which is empty if there is none.
    pub fn users(&self, file: &Source, neighbours: &dyn Neighbours) -> Parsed<Source> {
        let found = neighbours::beside(neighbours, &neighbours::folder_of(file).join(self.users_file))?;
        Ok(found.unwrap_or_else(|| Source::new(self.users_file, "")))
    }

    /// They are read once for each text of the user's, and kept.
    pub fn definitions(&self, users: &Source) -> Parsed<&'static Definitions> {
        type Loaded = FxHashMap<(&'static str, String), Parsed<&'static Definitions>>;
        static LOADED: LazyLock<Mutex<Loaded>> = LazyLock::new(Mutex::default);
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let load = || Definitions::read(self, &users.text).map(|it| &*Box::leak(Box::new(it)));
        let definitions = loaded.entry((self.users_file, users.text.clone())).or_insert_with(load);
        definitions.clone().map_err(|fault| neighbours::in_neighbour(users, fault))
    }
}

impl Sorts {
    fn define(&mut self, section: &Section) -> Option<()> {
        let (name, meaning) = section.lines[0].rest.split_once('=')?;
        let (name, meaning) = (name.trim().to_owned(), meaning.trim());
        let Some(members) = templates::inside(meaning, ['{', '}']).map(templates::split) else {
            self.aliases.insert(name, self.base(meaning).to_owned());
            return Some(());
        };
        let member =
            |text: &str| text.split_once('=').and_then(|(a, b)| Some((a.trim().to_owned(), b.trim().parse().ok()?)));
        self.enumerations.insert(name.clone(), members.into_iter().map(member).collect::<Option<_>>()?);
        self.aliases.insert(name, "u8".to_owned());
        Some(())
    }

    fn base<'s>(&'s self, sort: &'s str) -> &'s str {
        self.aliases.get(sort).map_or(sort, String::as_str)
    }
}

impl Definitions {
    fn read(compiler: &Compiler, users: &str) -> Parsed<Definitions> {
        let (mut sets, mut sorts) = (Sets::default(), Sorts::default());
        let mut by_name: IndexMap<String, Vec<Definition>> = IndexMap::new();
        let mut places: FxHashMap<String, Span> = FxHashMap::default();
        for text in [EFFECTS].iter().chain(compiler.built_in).chain([&users]) {
            let mut own: IndexMap<String, Vec<Definition>> = IndexMap::new();
            places.clear();
            for section in sets.sections(text)? {
                let span = section.span;
                if section.lines[0].key == "Type" {
                    let malformed =
                        || Diagnostic::error(span, "expected `Type: NAME = TYPE` or `Type: NAME = {A = 1}`");
                    sorts.define(&section).ok_or_else(malformed)?;
                    continue;
                }
                let mut definition = Definition::read(section)?;
                let overloads = own.entry(definition.name.clone()).or_default();
                if !overloads.is_empty() {
                    definition.key += &format!(".overload{}", overloads.len());
                }
                places.insert(definition.key.clone(), span);
                overloads.push(definition);
            }
            by_name.extend(own);
        }
        let mut text = String::new();
        for definition in by_name.values().flatten() {
            definition.write(&mut text, |sort| (compiler.plain)(sort, sorts.base(sort)));
        }
        let vocabulary = Vocabulary::new(text.leak());
        for (index, definition) in by_name.values().flatten().enumerate() {
            if let Some((span, fault)) =
                places.get(&definition.key).and_then(|it| Some((*it, vocabulary.fault(index)?)))
            {
                let message = format!("in `{}`: {}", definition.name, fault.message);
                return Err(Diagnostic { span, message, ..fault });
            }
        }
        Ok(Definitions { by_name, sorts, vocabulary, instances: RwLock::default() })
    }

    /// Its overloads, in the order written.
    pub fn named(&self, name: &str) -> &[Definition] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The sort that `sort` stands for.
    pub fn base<'s>(&'s self, sort: &'s str) -> &'s str {
        self.sorts.base(sort)
    }

    /// `name`, if a `Type:` declares it.
    pub fn alias(&self, name: &str) -> Option<&str> {
        self.sorts.aliases.get_key_value(name).map(|(name, _)| name.as_str())
    }

    /// The names and numbers of the members of `sort`, if it is an enumeration.
    pub fn members(&self, sort: &str) -> Option<&[(String, u8)]> {
        self.sorts.enumerations.get(sort).map(Vec::as_slice)
    }

    /// `types` are those of its parameters, then of its results. `None` if they do not meet its `For:` conditions.
    pub fn instance(&self, definition: &'static Definition, types: Vec<Type>) -> Parsed<Option<Arc<Body>>> {
        let key = (definition.key.as_str(), types);
        if let Some(known) = self.instances.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Ok(known.clone());
        }
        let (parameters, results) = key.1.split_at(definition.parameters.len());
        let body = self.vocabulary.instantiate(key.0, parameters, results)?.map(Arc::new);
        Ok(self.instances.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(body).clone())
    }

    #[cfg(test)]
    pub fn faults(&self) -> Vec<String> {
        let each = self.by_name.values().flatten().enumerate();
        each.filter_map(|(index, it)| Some(format!("{}: {}", it.key, self.vocabulary.fault(index)?.message))).collect()
    }
}
