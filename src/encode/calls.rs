//! Calls to unknown functions: those that both sides must make in order, and those that only ask something.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::events::{Call, Query, Question, Unpaired, pairs};
use super::execute::Run;
use super::{Answer, Encoder, Given, TooLarge};
use crate::ir::{Body, Callee, ChoiceId, Limit, Op, Rewrite, Side, Type, Value};
use crate::term::{FALSE, TRUE, Term, Width};

/// How many calls of the target are asked whether they happen just when one of the source does.
const MOST_PARTNERS: usize = 3;

/// Whether the two sides have as many calls of each function.
pub fn are_as_many(rewrite: &Rewrite) -> bool {
    fn names(body: &Body) -> Vec<&str> {
        let names = body.nodes.iter().filter_map(|node| match &node.op {
            Op::Call(callee) if !callee.is_query() => Some(callee.name.as_str()),
            _ => None,
        });
        let mut names = Vec::from_iter(names);
        names.sort_unstable();
        names
    }
    names(&rewrite.source) == names(&rewrite.target)
}

impl<'a> Run<'a> {
    pub(super) fn call(&mut self, encoder: &mut Encoder, value: Value, callee: &'a Callee) -> Result<(), TooLarge> {
        let node = &self.body[value];
        let args = self.read_operands(encoder, node, ChoiceId::ROOT.node(value.0), true)?.concat();
        let types: Vec<&Type> = node.args.iter().map(|&arg| &self.body[arg].ty).chain([&node.ty]).collect();
        let view = self.history.is_some().then(|| self.view_of_callee(encoder, value, &callee.effects)).transpose()?;
        let call = Call { node: value, index: 0, happens: self.reached, returns: TRUE, callee, types, args, view };
        let mut lanes = if callee.is_query() { self.ask(encoder, &call)? } else { self.hand_over(encoder, &call) };
        for (lane, scalar) in lanes.iter_mut().zip(node.ty.scalars()) {
            *lane =
                scalar.tracked_space().map_or(*lane, |space| self.as_answer(encoder, *lane, space, callee.result_tag));
        }
        self.call_results.insert(value, lanes);
        Ok(())
    }

    /// Makes a call that both sides must make.
    fn hand_over(&mut self, encoder: &mut Encoder, call: &Call<'a>) -> Vec<Given> {
        let callee = call.callee;
        let counts = match self.index_by_place(encoder, &callee.name) {
            Some(index) => vec![(index, TRUE)],
            None => Vec::from_iter(std::mem::take(&mut self.call_counts)),
        };
        let mut outcome: Option<([Term; 2], Vec<Given>)> = None;
        for &(index, condition) in &counts {
            let site = ChoiceId::call(index, &callee.name);
            let mut flag =
                |site: ChoiceId| *encoder.returns.entry(site).or_insert_with(|| encoder.terms.fresh(Width::BOOL));
            let is_caught = callee.is_invoked && !callee.effects.never_unwinds;
            let ways = [flag(site), if is_caught { flag(site.unwinds()) } else { FALSE }];
            let happens = encoder.terms.and(self.reached, condition);
            let (types, args, view) = (call.types.clone(), call.args.clone(), call.view.clone());
            self.calls.push(Call { index, happens, returns: ways[0], types, args, view, ..*call });
            self.call_counts.extend(encoder.unpaired.is_none().then_some((index + 1, condition)));
            let scalars = self.body[call.node].ty.scalars().into_iter().enumerate();
            let lanes = Vec::from_iter(scalars.map(|(lane, scalar)| encoder.answer(site.lane(lane), scalar)));
            outcome = Some(match outcome {
                None => (ways, lanes),
                Some((other_ways, others)) => (
                    [0, 1].map(|way| encoder.terms.ite(condition, ways[way], other_ways[way])),
                    lanes
                        .into_iter()
                        .zip(others)
                        .map(|(lane, other)| encoder.pick_given(condition, lane, other))
                        .collect(),
                ),
            });
        }
        Limit::note_size(self.calls.len() * size_of::<Call>());
        let ([returns, unwinds], lanes) = outcome.expect("some number of calls came before");
        if let Some(view) = &call.view {
            let numbers = counts.iter().map(|&(index, condition)| (condition, index + 1)).collect();
            self.let_callee_act(encoder, view, &callee.effects, numbers);
        }
        let stays = encoder.terms.not(returns);
        for (_, ub) in [(callee.never_returns, returns), (callee.always_returns, stays)]
            .into_iter()
            .filter(|(promised, _)| *promised)
        {
            self.add_ub(encoder, ub);
        }
        self.has_unwound = encoder.terms.and(stays, unwinds);
        let goes_on = encoder.terms.or(returns, unwinds);
        self.reached = encoder.paths.narrowed(&mut encoder.terms, self.reached, goes_on);
        lanes
    }

    /// The target numbers its calls as they are written, and each call of the source takes one of those numbers.
    /// A wrong one is a fault, so it costs only the proof.
    fn index_by_place(&mut self, encoder: &mut Encoder, callee: &str) -> Option<usize> {
        let unpaired = encoder.unpaired.as_mut()?;
        if encoder.side == Side::Target {
            unpaired.push_back(Unpaired { index: self.calls.len(), callee: callee.to_owned(), happens: self.reached });
            return Some(self.calls.len());
        }
        let place_of = |unpaired: &VecDeque<Unpaired>, happens: Term| {
            unpaired.iter().position(|it| it.happens == happens && it.callee == callee)
        };
        if place_of(unpaired, self.reached).is_none() {
            let alike = unpaired.iter().filter(|it| it.callee == callee);
            let first = Vec::from_iter(alike.take(MOST_PARTNERS).map(|it| it.happens));
            self.reached = self.first_equal(encoder, self.reached, &first, TRUE).unwrap_or(self.reached);
        }
        let unpaired = encoder.unpaired.as_mut()?;
        let place = place_of(unpaired, self.reached).or_else(|| unpaired.iter().position(|it| it.callee == callee));
        Some(place.and_then(|place| unpaired.remove(place)).expect("the sides have as many").index)
    }

    /// The same question has the same answer. The source may also take that to a question which refines its own.
    fn ask(&mut self, encoder: &mut Encoder, call: &Call) -> Result<Vec<Given>, TooLarge> {
        let (callee, site) = (call.callee, ChoiceId::ROOT.node(call.node.0));
        let version = call.view.as_ref().map_or(Ok(FALSE), |view| self.version(encoder, view, site))?;
        let mut query = Query {
            side: encoder.side,
            happens: call.happens,
            callee: callee.name.clone(),
            types: call.types.iter().copied().cloned().collect(),
            args: call.args.clone(),
            version,
            is_tail: callee.effects.is_tail,
            is_speculatable: callee.is_speculatable,
            results: Vec::new(),
            sees_stack: FALSE,
        };
        let key = Vec::from_iter(call.args.iter().flat_map(|lane| [lane.bits, lane.poison]).chain([version]));
        let scalars = self.body[call.node].ty.scalars();
        query.results =
            encoder.fresh_at(&key, |encoder| scalars.iter().map(|scalar| encoder.fresh_given(scalar)).collect());
        query.results.iter_mut().filter(|_| callee.is_steady).for_each(|lane| lane.undef = FALSE);
        for earlier in Vec::from_iter(encoder.queries.iter().rev().filter(|it| it.is_like(&query)).cloned()) {
            let may_refine = earlier.side != query.side;
            let is_same = encoder.asks_alike(&query, &earlier, may_refine);
            let both = earlier.results.iter().zip(&query.results);
            query.results = both.map(|(&known, &own)| encoder.pick_given(is_same, known, own)).collect();
            encoder.spend(key.len())?;
        }
        if let Some(view) = &call.view {
            query.sees_stack = self.sees_stack(encoder, view);
            self.let_callee_act(encoder, view, &callee.effects, Vec::new());
        }
        let asked = Vec::from_iter(
            call.args
                .iter()
                .zip(call.types.iter().flat_map(|ty| ty.scalars()))
                .map(|(lane, scalar)| (*lane, scalar.clone())),
        );
        for (lane, (&given, scalar)) in query.results.iter().zip(scalars).enumerate() {
            let question = Some(Question { callee: callee.name.clone(), args: asked.clone(), lane });
            encoder.query_answers.push(Answer { site: site.lane(lane), given, scalar: scalar.clone(), question });
        }
        self.has_unwound = FALSE;
        encoder.queries.push(query.clone());
        Ok(query.results)
    }
}

impl Encoder {
    /// With `may_refine`, `other` may have any argument where `own` has poison.
    fn asks_alike(&mut self, own: &Query, other: &Query, may_refine: bool) -> Term {
        let mut all = self.terms.eq(own.version, other.version);
        for (own, other) in own.args.iter().zip(&other.args) {
            let terms = &mut self.terms;
            let is_equal = terms.eq(own.bits, other.bits);
            let is_equal = terms.and_not(is_equal, other.poison);
            let is_alike = match (own.bits, own.poison) == (other.bits, other.poison) {
                true => TRUE,
                false => terms.ite(own.poison, if may_refine { TRUE } else { other.poison }, is_equal),
            };
            all = terms.and(all, is_alike);
        }
        all
    }

    /// Each side must make the other's calls, in order, the target with refined arguments.
    pub(super) fn calls_differ(&mut self, source: &[Call], target: &[Call]) -> Term {
        let mut faults = Vec::new();
        for (own, others) in [(source, target), (target, source)] {
            let mut is_matched: FxHashMap<(Value, usize), Term> = FxHashMap::default();
            for [call, other] in pairs(own, others) {
                let known = is_matched.entry((call.node, call.index)).or_insert(FALSE);
                *known = self.terms.or(*known, other.happens);
            }
            let is_matched = |call: &Call| is_matched.get(&(call.node, call.index)).copied().unwrap_or(FALSE);
            faults.extend(own.iter().map(|call| self.terms.and_not(call.happens, is_matched(call))));
        }
        for [call, other] in pairs(source, target) {
            let both_happen = self.terms.and(call.happens, other.happens);
            faults.push(self.differ(both_happen, [&call.args, &other.args], &call.types));
            if let (Some(own), Some(other), Some(_)) = (&call.view, &other.view, &self.unpaired) {
                let is_out_of_order = self.terms.ne(own.moment.last_call, other.moment.last_call);
                faults.push(self.terms.and(both_happen, is_out_of_order));
            }
            if call.callee.pin.is_some() && call.callee.pin != other.callee.pin {
                self.suspect(both_happen, "splits or merges a `convergent` or `noduplicate` call");
            }
            if !other.callee.metadata.iter().all(|promise| call.callee.metadata.contains(promise)) {
                self.suspect(both_happen, "has a volatile or atomic access with metadata that the source's lacks");
            }
        }
        self.terms.any(faults)
    }

    /// A query may have UB, so the target may only ask what the source does.
    pub(super) fn queries_differ(&mut self) -> Term {
        let (queries, mut faults) = (std::mem::take(&mut self.queries), Vec::new());
        for new in queries.iter().filter(|it| it.side == Side::Target && !it.is_speculatable) {
            let (mut is_asked, mut is_asked_at_tail) = (FALSE, FALSE);
            for old in queries.iter().filter(|old| old.side == Side::Source && old.is_like(new)) {
                let is_alike = self.asks_alike(old, new, true);
                let is_alike = self.terms.and(old.happens, is_alike);
                is_asked = self.terms.or(is_asked, is_alike);
                is_asked_at_tail = self.terms.or(is_asked_at_tail, if old.is_tail { is_alike } else { FALSE });
            }
            faults.push(self.terms.and_not(new.happens, is_asked));
            let sees_stack = self.terms.and(new.happens, if new.is_tail { new.sees_stack } else { FALSE });
            let is_new = self.terms.and_not(sees_stack, is_asked_at_tail);
            self.suspect(is_new, super::memory::TAIL_CALL);
        }
        self.terms.any(faults)
    }
}
