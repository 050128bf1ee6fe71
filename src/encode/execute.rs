//! One symbolic run of a body: its branches, its calls, and a separate read for each use of undef.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::events::Call;
use super::memory::History;
use super::{Encoder, Given, Lane, Place, TooLarge};
use crate::ir::memory::MemoryOp;
use crate::ir::{BlockId, Body, ChoiceId, Exit, Node, Op, Type, Value};
use crate::term::{FALSE, TRUE, Term};

pub(super) struct Run<'a> {
    pub body: &'a Body,
    pub inputs: Vec<Vec<Given>>,
    /// The values that every use sees alike.
    settled: Vec<Option<Vec<Lane>>>,
    /// Of the others, one read that makes no choice.
    steady: FxHashMap<Value, Vec<Lane>>,
    /// Whether that is the read which is being made.
    pub is_steady: bool,
    pub call_results: FxHashMap<Value, Vec<Given>>,
    edges: BTreeMap<(BlockId, BlockId), Term>,
    /// Whether control is at the point being encoded.
    pub reached: Term,
    /// How many calls may have been made by now, and when.
    pub call_counts: BTreeMap<usize, Term>,
    /// Whether the last call has unwound.
    pub has_unwound: Term,
    /// `None` if pointers are only passed on.
    pub history: Option<History<'a>>,
    pub ub: Term,
    pub calls: Vec<Call<'a>>,
    pub returns: Term,
    /// Empty if no path returns.
    pub results: Vec<Lane>,
    pub result_types: Vec<&'a Type>,
}

impl<'a> Run<'a> {
    pub fn of(
        encoder: &mut Encoder,
        body: &'a Body,
        inputs: Vec<Vec<Given>>,
        has_memory: bool,
    ) -> Result<Run<'a>, TooLarge> {
        let mut run = Run {
            body,
            inputs,
            settled: vec![None; body.nodes.len()],
            steady: FxHashMap::default(),
            is_steady: false,
            call_results: FxHashMap::default(),
            edges: BTreeMap::new(),
            reached: TRUE,
            call_counts: BTreeMap::from([(0, TRUE)]),
            has_unwound: FALSE,
            history: has_memory.then(|| History::new(&mut encoder.terms, body)),
            ub: FALSE,
            calls: Vec::new(),
            returns: FALSE,
            results: Vec::new(),
            result_types: Vec::new(),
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
            run.history.iter_mut().for_each(History::end_block);
        }
        Ok(run)
    }

    pub fn history(&mut self) -> &mut History<'a> {
        self.history.as_mut().expect("a body with pointers has memory")
    }

    pub fn is_settled(&self, value: Value) -> bool {
        self.settled[value.0].is_some()
    }

    /// Gives a node the value that every use of it sees.
    pub fn settle(&mut self, value: Value, lanes: Vec<Lane>) {
        self.settled[value.0] = Some(lanes);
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
        if let Some(history) = &mut self.history {
            let edges = self.edges.range((block, BlockId(0))..(block, block));
            history.start_block(terms, &Vec::from_iter(edges.map(|(&(_, from), &taken)| (taken, from.0))));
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
            Op::NoUndef => drop(self.read_defined_if(encoder, node.args[0], site.operand(0), TRUE)?),
            Op::Unwound => self.settle(value, vec![Lane::defined(self.has_unwound)]),
            Op::Memory(op) => self.step_in_memory(encoder, value, op)?,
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

    pub fn add_ub(&mut self, encoder: &mut Encoder, condition: Term) {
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
        match self.settled[value.0].as_ref().or_else(|| self.steady.get(&value).filter(|_| self.is_steady)) {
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
        let (mut lanes, ub) = if let Some(given) = given {
            let typed = given.iter().zip(node.ty.scalars()).enumerate();
            let lanes = typed.map(|(index, (&lane, scalar))| {
                let lane = if self.is_steady { Given { undef: FALSE, ..lane } } else { lane };
                encoder.read_given(lane, scalar, place.map(|site| site.lane(index)))
            });
            (lanes.collect(), FALSE)
        } else if let Some(MemoryOp::Load(_)) = node.op.memory() {
            (self.loaded(encoder, value, place)?, FALSE)
        } else {
            let args = self.read_operands(encoder, node, place.read, live)?;
            encoder.reading = value;
            match &node.op {
                Op::Phi(sources) => (self.merge(encoder, value, sources, args), FALSE),
                Op::Shuffle(_) => (self.shuffle(encoder, node, args, place)?, FALSE),
                Op::Memory(op) => (self.on_pointers(encoder, value, op, &args, place), FALSE),
                Op::Undef if self.is_steady => {
                    encoder.operate(self.body, &Node { op: Op::Literal(0.into()), ..node.clone() }, &args, place)?
                }
                _ => encoder.operate(self.body, node, &args, place)?,
            }
        };
        if self.is_steady {
            lanes.iter_mut().for_each(|lane| lane.undef = FALSE);
            self.steady.insert(value, lanes.clone());
        } else if lanes.iter().all(|lane| lane.undef == FALSE) {
            self.settled[value.0] = Some(lanes.clone());
        }
        Ok((lanes, ub))
    }

    pub fn read_operands(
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

    pub fn merge(&self, encoder: &mut Encoder, phi: Value, sources: &[BlockId], args: Vec<Vec<Lane>>) -> Vec<Lane> {
        let block = BlockId(self.body.blocks.partition_point(|block| block.nodes.end <= phi.0));
        let mut incoming = sources.iter().zip(args).rev();
        let (_, last) = incoming.next().expect("a phi has an operand");
        incoming.fold(last, |others, (&source, lanes)| {
            let taken = self.edges[&(block, source)];
            lanes.into_iter().zip(others).map(|(lane, other)| encoder.pick(taken, lane, other)).collect()
        })
    }

    fn leave(&mut self, encoder: &mut Encoder, block: BlockId) -> Result<(), TooLarge> {
        let site = ChoiceId::ROOT.exit(block.0);
        match &self.body.blocks[block.0].exit {
            Exit::Unreachable => self.add_ub(encoder, TRUE),
            Exit::Jump(next) => self.add_edge(encoder, block, *next, TRUE),
            Exit::Switch { on, cases, default } => {
                let on = self.read_defined_if(encoder, *on, site.operand(0), TRUE)?[0].bits;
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
                self.result_types = values.iter().map(|&value| &self.body[value].ty).collect();
                if self.history.is_some() {
                    self.return_from_memory(encoder, values)?;
                }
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
