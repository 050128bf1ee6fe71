//! Runs proved rules on LLVM IR: a graph for each function, a combiner and a legaliser.

mod analysis;
mod build;
mod combine;
mod conditions;
mod dag;
mod dot;
mod extract;
mod fire;
mod instance;
mod lane_map;
mod legalise;
mod matcher;
mod module;
mod pattern;
mod read;
mod rules;
mod spell;
mod tables;
mod target;
#[cfg(test)]
mod tests;
mod validate;
mod write;

use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashMap;

pub use module::{Requests, Rewritten, Site};
pub use rules::{Rule, Standing};
pub use target::Target;

use crate::ir::Phase;
use crate::prove::Settings;
use dag::{Dag, Place};
use instance::{Instance, Types};
use matcher::Matcher;
use tables::{Code, Ty};

/// A chain of firings this much longer than twice the function is taken never to end.
const SPARE_DEPTH: u32 = 512;

/// How a rule is proved at a type that its verdict does not cover.
#[derive(Clone, Copy)]
pub struct Proving {
    pub settings: Settings,
    pub timeout: Duration,
    pub memory_mb: u64,
}

/// One firing. A rule of `None` is the interpreter's folding.
struct Event {
    rule: Option<usize>,
    statement: u32,
    ty: Ty,
}

/// Rules that undo or feed each other without end.
#[derive(Debug)]
struct Cycle {
    rules: Vec<usize>,
    place: Place,
}

pub struct Engine<'e> {
    /// In the order in which they are tried.
    rules: Vec<Rule>,
    target: Option<&'e Target>,
    proving: Proving,
    combining: Matcher,
    legalising: Matcher,
    views: Vec<usize>,
    instances: FxHashMap<(usize, Types, Option<Ty>), Option<Rc<Instance>>>,
    definitions: FxHashMap<Code, Option<Rc<build::Template>>>,
    /// Whether a rule is proved in its whole domain, once that has been tried.
    totals: FxHashMap<usize, Option<bool>>,
    /// Why rules that matched did not fire.
    unproved: Vec<String>,
    dag: Dag,
    events: Vec<Event>,
    most_depth: u32,
}

impl<'e> Engine<'e> {
    pub fn new(mut rules: Vec<Rule>, target: Option<&'e Target>, proving: Proving) -> Engine<'e> {
        rules.retain(|rule| rule.is_for(target.map(|target| target.name.as_str())));
        rules.sort_by_key(Rule::rank);
        let matcher = |legalises: bool| {
            let numbered = rules.iter().enumerate();
            Matcher::new(
                numbered.filter(|(_, rule)| (rule.phase == Phase::Legalise) == legalises && !rule.pattern.is_view()),
            )
        };
        Engine {
            combining: matcher(false),
            legalising: matcher(true),
            views: (0..rules.len()).filter(|&rule| rules[rule].pattern.is_view()).collect(),
            rules,
            target,
            proving,
            instances: FxHashMap::default(),
            definitions: FxHashMap::default(),
            totals: FxHashMap::default(),
            unproved: Vec::new(),
            dag: Dag::default(),
            events: Vec::new(),
            most_depth: 0,
        }
    }

    /// Combines the graph and, for a target, legalises it and combines what that has made.
    fn transform(&mut self) -> Result<(), Cycle> {
        self.most_depth = SPARE_DEPTH + 2 * self.dag.next_id().0;
        self.dag.remove_dead();
        self.combine(false)?;
        if self.target.is_some() {
            self.legalise()?;
            self.combine(true)?;
        }
        Ok(())
    }
}
