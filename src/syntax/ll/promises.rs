//! The attributes that are not modelled. A target may add none, and may drop only those that merely inform.

use std::collections::{BTreeMap, BTreeSet};

use super::super::diagnostic::{Diagnostic, Parsed};
use super::attributes::ValueAttributes;
use crate::ir::Span;

/// The function promises that a body with no calls can still break.
const NOT_IMPLIED: [&str; 5] = ["speculatable", "nocreateundeforpoison", "vscale_range", "naked", "prologue"];
/// Any other attribute of a value is taken to be part of the ABI, which LangRef says cannot be dropped.
const DROPPABLE: [&str; 18] = [
    "align",
    "allocalign",
    "allocptr",
    "captures",
    "dead_on_return",
    "dead_on_unwind",
    "dereferenceable",
    "dereferenceable_or_null",
    "initializes",
    "noalias",
    "nocapture",
    "nofree",
    "nonnull",
    "readnone",
    "readonly",
    "returned",
    "writable",
    "writeonly",
];

/// The attributes of a function, and of its calls, that are not modelled.
#[derive(Default)]
pub struct Promises {
    pub function: BTreeSet<String>,
    pub values: BTreeSet<String>,
    /// For each callee, each set of promises that a call to it makes.
    pub calls: BTreeMap<String, BTreeSet<BTreeSet<String>>>,
    /// Each way in which values are passed: to the function itself, under no name, or to a callee at some types.
    conventions: BTreeMap<String, BTreeSet<Vec<String>>>,
}

impl Promises {
    /// `values` are the attributes of the result, and then of each argument.
    pub fn note_convention<'v>(&mut self, callee: String, values: impl Iterator<Item = &'v ValueAttributes>) {
        let is_droppable = |text: &&String| DROPPABLE.contains(&text.split(['(', ' ']).next().unwrap_or(text));
        let each = values.enumerate().flat_map(|(at, value)| {
            value.others.iter().filter(|text| !is_droppable(text)).map(move |text| format!("{at} {text}"))
        });
        self.conventions.entry(callee).or_default().insert(each.collect::<BTreeSet<_>>().into_iter().collect());
    }

    /// A promise that only the target makes could be a new source of UB.
    pub fn check_against(&self, source: &Promises, span: Span) -> Parsed<()> {
        let added = |promise: &String, place: &str| {
            Err(Diagnostic::unsupported(span, format_args!("adding the attribute `{promise}`{place}")))
        };
        if let Some(promise) = self.values.difference(&source.values).next() {
            return added(promise, "");
        }
        for promise in self.function.difference(&source.function) {
            let is_kept_by_calls = self.calls.values().flatten().all(|call| call.contains(promise));
            if !is_kept_by_calls || NOT_IMPLIED.iter().any(|name| promise.starts_with(name)) {
                return added(promise, "");
            }
        }
        for (callee, calls) in &self.calls {
            let earlier = || source.calls.get(callee).into_iter().flatten();
            // Which call a run makes is not known here, so every call must have had the promise.
            let is_new = |promise: &&String| earlier().any(|call| !call.contains(*promise));
            if let Some(promise) = calls.iter().flatten().find(is_new) {
                return added(promise, &format!(" to a call of `@{callee}`"));
            }
        }
        let is_changed = |(callee, ways): (&String, &BTreeSet<_>)| {
            source.conventions.get(callee).is_some_and(|earlier| earlier != ways || ways.len() > 1)
        };
        match self.conventions.iter().any(is_changed) {
            true => Err(Diagnostic::unsupported(span, "changing a calling convention or an ABI attribute")),
            false => Ok(()),
        }
    }
}
