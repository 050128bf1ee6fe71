//! One symbolic run of a body: its branches, its calls, and a separate read for each use of undef.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Encoder, Given, Lane, Place, TooLarge};
use crate::ir::{BlockId, Body, Callee, ChoiceId, Exit, Node, Op, Type, Value};
use crate::term::{FALSE, TRUE, Term, Width};

/// A call that is made if `happens`, as the run's call number `index`.
pub(super) struct Call<'a> {
    pub index: usize,
    pub happens: Term,
    pub callee: &'a str,
    pub types: Vec<&'a Type>,
    pub args: Vec<Lane>,
}

/// What two calls must share for one to stand for the other.
pub(super) type Identity<'c> = (usize, &'c str, &'c [&'c Type]);

impl Call<'_> {
    pub fn identity(&self) -> Identity<'_> {
        (self.index, self.callee, &self.types)
    }
}

pub(super) struct Run<'a> {
    body: &'a Body,
    inputs: &'a [Vec<Given>],
    /// The values that every use sees alike.
    settled: Vec<Option<Vec<Lane>>>,
    call_results: FxHashMap<Value, Vec<Given>>,
    edges: BTreeMap<(BlockId, BlockId), Term>,
    /// Whether control is at the point being encoded.
    reached: Term,
    /// How many calls may have been made by now, and when.
    call_counts: BTreeMap<usize, Term>,
    pub ub: Term,
    pub calls: Vec<Call<'a>>,
    pub returns: Term,
    /// Empty if no path returns.
    pub results: Vec<Lane>,
}

impl<'a> Run<'a> {
    pub fn of(encoder: &mut Encoder, body: &'a Body, inputs: &'a [Vec<Given>]) -> Result<Run<'a>, TooLarge> {
        let mut run = Run {
            body,
            inputs,
            settled: vec![None; body.nodes.len()],
            call_results: FxHashMap::default(),
            edges: BTreeMap::new(),
            reached: TRUE,
            call_counts: BTreeMap::from([(0, TRUE)]),
            ub: FALSE,
            calls: Vec::new(),
            returns: FALSE,
            results: Vec::new(),
        };
        let mut counts_at_exit = Vec::new();
        for (index, block) in body.blocks.iter().enumerate() {
            if index > 0 {
                run.enter(encoder, BlockId(index), &counts_at_exit);
            }
            for node in block.nodes.clone() {
                run.step(encoder, Value(node))?;
            }
            run.leave(encoder, BlockId(index))?;
            counts_at_exit.push(run.call_counts.clone());
        }
        Ok(run)
    }

    fn enter(&mut self, encoder: &mut Encoder, block: BlockId, counts_at_exit: &[BTreeMap<usize, Term>]) {
        let terms = &mut encoder.terms;
        self.reached = FALSE;
        self.call_counts.clear();
        for (&(_, from), &taken) in self.edges.range((block, BlockId(0))..(block, block)) {
            self.reached = terms.or(self.reached, taken);
            for (&count, &condition) in &counts_at_exit[from.0] {
                let (known, this_way) = (self.call_counts.entry(count).or_insert(FALSE), terms.and(taken, condition));
                *known = terms.or(*known, this_way);
            }
        }
        if self.call_counts.len() == 1 {
            self.call_counts.values_mut().for_each(|only| *only = TRUE);
        }
    }

    fn step(&mut self, encoder: &mut Encoder, value: Value) -> Result<(), TooLarge> {
        let node = &self.body[value];
        let site = ChoiceId::ROOT.node(value.0);
        encoder.running = value;
        match &node.op {
            Op::NoUndef => drop(self.read_defined(encoder, node.args[0], site.operand(0))?),
            Op::Call(callee) => self.call(encoder, value, callee)?,
            // A value that varies is otherwise evaluated only where it is used.
            op if node.has_effect()
                || *op == Op::Freeze
                || node.args.iter().all(|arg| self.settled[arg.0].is_some()) =>
            {
                let (_, ub) = self.evaluate(encoder, value, ChoiceId::ROOT, *op != Op::Freeze)?;
                self.add_ub(encoder, ub);
            }
            _ => {}
        }
        Ok(())
    }

    fn add_ub(&mut self, encoder: &mut Encoder, condition: Term) {
        let here = encoder.terms.and(self.reached, condition);
        self.ub = encoder.terms.or(self.ub, here);
    }

    /// One use of `value`, by the reader at `path`.
    pub fn read(
        &mut self,
        encoder: &mut Encoder,
        value: Value,
        path: ChoiceId,
        live: bool,
    ) -> Result<Vec<Lane>, TooLarge> {
        match &self.settled[value.0] {
            Some(lanes) => Ok(lanes.clone()),
            None => stacker::maybe_grow(256 << 10, 4 << 20, || Ok(self.evaluate(encoder, value, path, live)?.0)),
        }
    }

    fn evaluate(
        &mut self,
        encoder: &mut Encoder,
        value: Value,
        path: ChoiceId,
        live: bool,
    ) -> Result<(Vec<Lane>, Term), TooLarge> {
        let node = &self.body[value];
        let place = Place { read: path.node(value.0), once: ChoiceId::ONCE.node(value.0), live };
        let given = match node.op {
            Op::Input(index) => Some(&self.inputs[index]),
            _ => self.call_results.get(&value),
        };
        let (lanes, ub) = if let Some(given) = given {
            (
                given
                    .iter()
                    .enumerate()
                    .map(|(index, &lane)| encoder.read_given(lane, place.map(|site| site.lane(index))))
                    .collect(),
                FALSE,
            )
        } else {
            let args = self.read_operands(encoder, node, place.read, live)?;
            encoder.reading = value;
            match &node.op {
                Op::Phi(sources) => (self.merge(encoder, value, sources, args), FALSE),
                Op::Shuffle(_) => (self.shuffle(encoder, node, args, place)?, FALSE),
                _ => encoder.operate(self.body, node, &args, place)?,
            }
        };
        if lanes.iter().all(|lane| lane.undef == FALSE) {
            self.settled[value.0] = Some(lanes.clone());
        }
        Ok((lanes, ub))
    }

    fn read_operands(
        &mut self,
        encoder: &mut Encoder,
        node: &Node,
        site: ChoiceId,
        live: bool,
    ) -> Result<Vec<Vec<Lane>>, TooLarge> {
        node.args.iter().enumerate().map(|(index, &arg)| self.read(encoder, arg, site.operand(index), live)).collect()
    }

    fn shuffle(
        &mut self,
        encoder: &mut Encoder,
        node: &Node,
        args: Vec<Vec<Lane>>,
        place: Place,
    ) -> Result<Vec<Lane>, TooLarge> {
        let (first, _) = encoder.operate(self.body, node, &args, place)?;
        let (mut reads, repeats) = (vec![first], node.repeats());
        let needed =
            repeats.iter().zip(&reads[0]).filter(|(_, lane)| lane.undef != FALSE).map(|(repeat, _)| *repeat).max();
        for repeat in 1..=needed.unwrap_or(0) {
            let args = self.read_operands(encoder, node, place.read.slot(repeat), place.live)?;
            reads.push(encoder.operate(self.body, node, &args, place)?.0);
        }
        Ok(repeats.iter().enumerate().map(|(lane, &repeat)| reads.get(repeat).unwrap_or(&reads[0])[lane]).collect())
    }

    fn merge(&self, encoder: &mut Encoder, phi: Value, sources: &[BlockId], args: Vec<Vec<Lane>>) -> Vec<Lane> {
        let block = BlockId(self.body.blocks.partition_point(|block| block.nodes.end <= phi.0));
        let mut incoming = sources.iter().zip(args).rev();
        let (_, last) = incoming.next().expect("a phi has an operand");
        incoming.fold(last, |others, (&source, lanes)| {
            let taken = self.edges[&(block, source)];
            lanes.into_iter().zip(others).map(|(lane, other)| encoder.pick(taken, lane, other)).collect()
        })
    }

    /// A use that is UB if the value is poison, or if two reads of it can differ.
    fn read_defined(&mut self, encoder: &mut Encoder, value: Value, path: ChoiceId) -> Result<Vec<Lane>, TooLarge> {
        let (first, second) = (self.read(encoder, value, path, true)?, self.read(encoder, value, path.again(), true)?);
        for (first, second) in first.iter().zip(&second) {
            let causes = [first.poison, second.poison, encoder.terms.ne(first.bits, second.bits)];
            let ub = encoder.terms.any(causes);
            self.add_ub(encoder, ub);
        }
        Ok(first)
    }

    fn call(&mut self, encoder: &mut Encoder, value: Value, callee: &'a Callee) -> Result<(), TooLarge> {
        let node = &self.body[value];
        let args = self.read_operands(encoder, node, ChoiceId::ROOT.node(value.0), true)?.concat();
        let types: Vec<&Type> = node.args.iter().map(|&arg| &self.body[arg].ty).chain([&node.ty]).collect();
        let mut outcome: Option<(Term, Vec<Given>)> = None;
        for (index, condition) in std::mem::take(&mut self.call_counts) {
            let happens = encoder.terms.and(self.reached, condition);
            self.calls.push(Call { index, happens, callee: &callee.name, types: types.clone(), args: args.clone() });
            self.call_counts.insert(index + 1, condition);

            let site = ChoiceId::call(index, &callee.name);
            let returns = *encoder.returns.entry(site).or_insert_with(|| encoder.terms.fresh(Width::BOOL));
            let lanes =
                node.ty.scalars().into_iter().enumerate().map(|(lane, scalar)| encoder.answer(site.lane(lane), scalar));
            let lanes: Vec<Given> = lanes.collect();
            outcome = Some(match outcome {
                None => (returns, lanes),
                Some((other_returns, others)) => (
                    encoder.terms.ite(condition, returns, other_returns),
                    lanes
                        .into_iter()
                        .zip(others)
                        .map(|(lane, other)| encoder.pick_given(condition, lane, other))
                        .collect(),
                ),
            });
        }
        let (returns, lanes) = outcome.expect("some number of calls came before");
        self.call_results.insert(value, lanes);
        let stays = encoder.terms.not(returns);
        for (_, ub) in [(callee.never_returns, returns), (callee.always_returns, stays)]
            .into_iter()
            .filter(|(promised, _)| *promised)
        {
            self.add_ub(encoder, ub);
        }
        self.reached = encoder.terms.and(self.reached, returns);
        Ok(())
    }

    fn leave(&mut self, encoder: &mut Encoder, block: BlockId) -> Result<(), TooLarge> {
        let site = ChoiceId::ROOT.exit(block.0);
        match &self.body.blocks[block.0].exit {
            Exit::Unreachable => self.add_ub(encoder, TRUE),
            Exit::Jump(next) => self.add_edge(encoder, block, *next, TRUE),
            Exit::Switch { on, cases, default } => {
                let on = self.read_defined(encoder, *on, site.operand(0))?[0].bits;
                let mut unmatched = TRUE;
                for (value, next) in cases {
                    let matches = encoder.terms.equals(on, value.clone());
                    self.add_edge(encoder, block, *next, matches);
                    unmatched = encoder.terms.and_not(unmatched, matches);
                }
                self.add_edge(encoder, block, *default, unmatched);
            }
            Exit::Return(values) => {
                let mut lanes = Vec::new();
                for (index, &value) in values.iter().enumerate() {
                    lanes.extend(self.read(encoder, value, site.operand(index), true)?);
                }
                for (lane, other) in lanes.iter_mut().zip(&self.results) {
                    *lane = encoder.pick(self.reached, *lane, *other);
                }
                self.results = lanes;
                self.returns = encoder.terms.or(self.returns, self.reached);
            }
        }
        Ok(())
    }

    fn add_edge(&mut self, encoder: &mut Encoder, from: BlockId, to: BlockId, condition: Term) {
        let (edge, taken) = (self.edges.entry((to, from)).or_insert(FALSE), encoder.terms.and(self.reached, condition));
        *edge = encoder.terms.or(*edge, taken);
    }
}
