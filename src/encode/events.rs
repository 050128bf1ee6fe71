//! The record of the calls that a run makes.

use rustc_hash::FxHashMap;

use super::memory::View;
use super::{Given, Lane};
use crate::ir::{Callee, Scalar, Side, Type, Value, Work};
use crate::term::Term;

/// A call that is made if `happens`, as the run's call number `index`.
pub struct Call<'a> {
    pub node: Value,
    pub index: usize,
    pub happens: Term,
    pub returns: Term,
    pub callee: &'a Callee,
    /// Of the arguments, and then of the result.
    pub types: Vec<&'a Type>,
    pub args: Vec<Lane>,
    pub view: Option<View>,
}

/// A call of the target for which no call of the source stands yet.
pub struct Unpaired {
    pub index: usize,
    pub callee: String,
    pub happens: Term,
}

/// A call that only asks something.
#[derive(Clone)]
pub struct Query {
    pub side: Side,
    pub happens: Term,
    pub callee: String,
    pub types: Vec<Type>,
    pub args: Vec<Lane>,
    /// Of the memory that it may read.
    pub version: Term,
    pub is_tail: bool,
    pub is_speculatable: bool,
    pub results: Vec<Given>,
    /// For a `tail` call of the target: whether it may access the stack.
    pub sees_stack: Term,
}

/// What two calls must share for one to stand for the other.
type Identity<'c> = (usize, &'c str, &'c [&'c Type]);

impl Call<'_> {
    fn identity(&self) -> Identity<'_> {
        (self.index, &self.callee.name, &self.types)
    }
}

/// Each call of the first list with each of the second that may stand for it.
pub fn pairs<'c, 'a>(own: &'c [Call<'a>], others: &'c [Call<'a>]) -> impl Iterator<Item = [&'c Call<'a>; 2]> {
    let mut alike: FxHashMap<Identity, Vec<&Call>> = FxHashMap::default();
    Work::TermMade.charge(others.len());
    others.iter().for_each(|call| alike.entry(call.identity()).or_default().push(call));
    own.iter().flat_map(move |call| {
        let partners = alike.get(&call.identity()).cloned().unwrap_or_default();
        Work::TermVisited.charge(1 + partners.len());
        partners.into_iter().map(move |other| [call, other])
    })
}

/// What a query asks, by which the interpreter finds one lane of its answer.
#[derive(Clone, Debug)]
pub struct Question {
    pub callee: String,
    pub args: Vec<(Lane, Scalar)>,
    pub lane: usize,
}

impl Query {
    pub fn is_like(&self, other: &Query) -> bool {
        (&self.callee, &self.types) == (&other.callee, &other.types)
    }
}
