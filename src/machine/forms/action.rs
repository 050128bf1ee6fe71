//! What a form does: assignments whose values are in the rule language, and a few actions that it cannot express.

use std::sync::OnceLock;

use super::pattern::{Class, Pattern};
use crate::ir::{Body, Type};
use crate::syntax::asm::{Architecture, View};
use crate::syntax::opt::Vocabulary;

pub enum Action {
    Assign(Vec<Name>, Meaning),
    /// To the operand at this position.
    Jump(usize, Option<Meaning>),
    /// With the register that takes the return address, if that is not the usual one.
    Call(usize, Option<Name>),
    Return,
    Push(Name),
    Pop(Name),
    /// The return address, with this key.
    Sign(char),
    Authenticate(char),
    Trap,
}

/// What a `%name` in an action stands for.
#[derive(Clone)]
pub enum Name {
    Operand(usize),
    /// The second value of a pair in memory: `%m2`.
    Second(usize),
    Implicit(String, View, Type),
}

pub struct Meaning {
    /// The operands of `body`.
    pub reads: Vec<Name>,
    /// An `Op:` of the rule language.
    definition: String,
    body: OnceLock<Body>,
}

impl Meaning {
    pub fn body(&'static self, vocabulary: &Vocabulary) -> &'static Body {
        self.body.get_or_init(|| {
            let body = vocabulary.elaborate(&self.definition);
            body.unwrap_or_else(|fault| panic!("{}\n{}", self.definition, fault.message))
        })
    }
}

pub struct Reader<'r> {
    pub architecture: Architecture,
    pub mnemonic: &'r str,
    pub patterns: &'r [Pattern],
}

impl Reader<'_> {
    pub fn actions(&self, text: &str) -> Vec<Action> {
        text.split(" then ").filter(|text| *text != "nothing").map(|text| self.action(text)).collect()
    }

    fn action(&self, text: &str) -> Action {
        let operand = |name: &str| match self.name(name).0 {
            Name::Operand(position) => position,
            _ => panic!("`{name}` is no operand of `{}`", self.mnemonic),
        };
        match text.split_once(' ').unwrap_or((text, "")) {
            ("return", "") => Action::Return,
            ("trap", "") => Action::Trap,
            ("sign", key) => Action::Sign(key.parse().expect("a key is a letter")),
            ("authenticate", key) => Action::Authenticate(key.parse().expect("a key is a letter")),
            ("push", name) => Action::Push(self.name(name).0),
            ("pop", name) => Action::Pop(self.name(name).0),
            ("call", rest) => match rest.split_once(" linking ") {
                Some((name, link)) => Action::Call(operand(name), Some(self.name(link).0)),
                None => Action::Call(operand(rest), None),
            },
            ("jump", rest) => match rest.split_once(" if ") {
                Some((name, condition)) => Action::Jump(operand(name), Some(self.meaning(condition, &[Type::int(1)]))),
                None => Action::Jump(operand(rest), None),
            },
            _ => {
                let (targets, values) = text.split_once(" = ").unwrap_or_else(|| panic!("`{text}` is no action"));
                let (targets, types): (_, Vec<Type>) = targets.split(", ").map(|name| self.name(name)).unzip();
                Action::Assign(targets, self.meaning(values, &types))
            }
        }
    }

    fn name(&self, written: &str) -> (Name, Type) {
        let name = written.trim_start_matches('%');
        let operand = self.patterns.iter().enumerate().find_map(|(position, pattern)| match pattern {
            Pattern::Slot(slot) if slot.name == name => Some((Name::Operand(position), slot.ty.clone())),
            Pattern::Slot(slot) if matches!(slot.classes[0], Class::Pair(_)) && name == format!("{}2", slot.name) => {
                Some((Name::Second(position), slot.ty.clone()))
            }
            _ => None,
        });
        let implicit = || {
            let view = self.architecture.view(name, self.mnemonic)?;
            let ty = Type::int(self.architecture.shape(view.class)?.bits);
            Some((Name::Implicit(name.to_owned(), view, ty.clone()), ty))
        };
        operand.or_else(implicit).unwrap_or_else(|| panic!("`{}` has no `{written}`", self.mnemonic))
    }

    /// `values` has an expression for each result, or one operation that gives them all.
    fn meaning(&self, values: &str, results: &[Type]) -> Meaning {
        let names = values.split('%').skip(1).filter_map(|rest| rest.split(|it: char| !it.is_alphanumeric()).next());
        let names: indexmap::IndexSet<&str> = names.collect();
        let (reads, parameters): (_, Vec<String>) = names
            .iter()
            .map(|name| (self.name(name), name))
            .map(|((read, ty), name)| (read, format!("%{name}: {ty}")))
            .unzip();
        let mut depth = 0;
        let is_list = values.chars().any(|character| {
            depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
            character == ',' && depth == 0
        });
        let registers = Vec::from_iter((0..results.len()).map(|number| format!("%result{number}"))).join(", ");
        let statements = if is_list || results.len() == 1 {
            format!("ret {values}")
        } else {
            format!("{registers} = {values}\nret {registers}")
        };
        let results = Vec::from_iter(results.iter().map(Type::to_string)).join(", ");
        let definition = format!("Op: form({}) -> ({results})\n{statements}", parameters.join(", "));
        Meaning { reads, definition, body: OnceLock::new() }
    }
}
