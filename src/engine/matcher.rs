//! All the patterns in one trie, so that a node is looked at once however many rules there are.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::dag::{Dag, Id, Kind};
use super::pattern::{Head, Step};
use super::rules::Rule;
use super::tables::Code;
use crate::ir::Op;

pub type Nodes = SmallVec<[Id; 8]>;

/// A rule by its number, and the node for each step of its pattern. Types and constants are not yet compared.
#[derive(Clone, PartialEq)]
pub struct Match {
    pub rule: usize,
    pub nodes: Nodes,
}

#[derive(Default)]
struct State {
    any: Option<usize>,
    constant: Option<usize>,
    ops: FxHashMap<usize, usize>,
    /// Each rule that ends here, with the steps that must have matched one node.
    rules: Vec<(usize, Vec<(usize, usize)>)>,
}

/// One way to see a node: a head, and how many operands it has, with the first two exchanged or not.
#[derive(Clone, Copy)]
struct Reading {
    head: usize,
    operands: usize,
    is_commuted: bool,
}

pub struct Matcher {
    states: Vec<State>,
    heads: IndexSet<Head, FxBuildHasher>,
    readings: FxHashMap<(Code, usize), [Option<Reading>; 2]>,
}

impl Matcher {
    pub fn new<'r>(rules: impl Iterator<Item = (usize, &'r Rule)>) -> Matcher {
        let mut matcher =
            Matcher { states: vec![State::default()], heads: IndexSet::default(), readings: FxHashMap::default() };
        for (number, rule) in rules {
            let end = rule.pattern.steps.iter().fold(0, |state, (_, step)| matcher.extend(state, step));
            matcher.states[end].rules.push((number, rule.pattern.repeats.clone()));
        }
        matcher
    }

    fn extend(&mut self, state: usize, step: &Step) -> usize {
        let (fresh, state) = (self.states.len(), &mut self.states[state]);
        let next = *match step {
            Step::Any => state.any.get_or_insert(fresh),
            Step::Constant => state.constant.get_or_insert(fresh),
            Step::Op(head) => state.ops.entry(self.heads.insert_full(head.clone()).0).or_insert(fresh),
        };
        if next == fresh {
            self.states.push(State::default());
        }
        next
    }

    /// In the order of the rules' numbers.
    pub fn matches(&mut self, dag: &Dag, root: Id) -> Vec<Match> {
        let mut found = Vec::new();
        self.walk(dag, 0, &mut Nodes::from_elem(root, 1), &mut Nodes::new(), &mut found);
        found.sort_by_key(|it| it.rule);
        found
    }

    /// `pending` is a stack of the nodes that are still to be matched. It is left as it was found.
    fn walk(&mut self, dag: &Dag, state: usize, pending: &mut Nodes, path: &mut Nodes, found: &mut Vec<Match>) {
        let Some(id) = pending.pop() else {
            let rules = self.states[state].rules.iter();
            let agreeing =
                rules.filter(|(_, repeats)| repeats.iter().all(|&(first, again)| path[first] == path[again]));
            return found.extend(agreeing.map(|(rule, _)| Match { rule: *rule, nodes: path.clone() }));
        };
        path.push(id);
        let (node, State { any, constant, .. }) = (&dag[id], &self.states[state]);
        for next in [*any, constant.filter(|_| matches!(node.kind, Kind::Constant(_)))].into_iter().flatten() {
            self.walk(dag, next, pending, path, found);
        }
        if let Kind::Op(code) = node.kind
            && !self.states[state].ops.is_empty()
        {
            for reading in self.readings(dag, code, node.args.len()).into_iter().flatten() {
                let Some(&next) = self.states[state].ops.get(&reading.head) else { continue };
                let height = pending.len();
                pending.extend(node.args[..reading.operands].iter().rev().copied());
                if reading.is_commuted {
                    pending.swap(height, height + 1);
                }
                self.walk(dag, next, pending, path, found);
                pending.truncate(height);
            }
        }
        path.pop();
        pending.push(id);
    }

    fn readings(&mut self, dag: &Dag, code: Code, count: usize) -> [Option<Reading>; 2] {
        *self.readings.entry((code, count)).or_insert_with(|| {
            let reading = |head: Head, operands: usize, is_commuted: bool| {
                Some(Reading { head: self.heads.get_index_of(&head)?, operands, is_commuted })
            };
            let op = &*dag.tables[code];
            let plain = |operands: usize| reading(Head::of(op, operands), operands, false);
            match op {
                Op::Lane(op) => {
                    [plain(count), op.commuted().and_then(|other| reading(Head::Core(Op::Lane(other), 2), 2, true))]
                }
                // The copies of a lane agree in `vector_shuffle`, which is one way for them to be.
                Op::Shuffle(_) => [plain(2), reading(Head::Defined("vector_shuffle".to_owned(), true, 3), 3, false)],
                _ => [plain(count), None],
            }
        })
    }
}
