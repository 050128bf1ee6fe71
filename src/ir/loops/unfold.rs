//! Copies a block for each iteration that is told apart. That unrolls, peels or rotates a loop, and changes no run.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::graph::Graph;
use super::nest::Nest;
use crate::ir::memory::{AllocationId, MemoryOp};
use crate::ir::{BlockId, Body, Exit, Limit, Node, Op, Type, Value, Work, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Keep,
    /// It may be repeated so many times.
    Unroll(u32),
    /// The first iteration comes before the loop.
    Peel,
    /// The first iteration does so as far as the end of this block.
    Rotate(usize),
}

/// What becomes of a run that repeats an unrolled loop too often.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Past {
    Undefined,
    /// See [`Op::Explored`].
    Unexplored,
}

pub struct Unfolded {
    pub body: Body,
    /// For each block, the iteration that it is in of each loop around it, from 0.
    pub iterations: Vec<Vec<u32>>,
    /// For each block that a run reaches by repeating a loop too often, that loop.
    pub overruns: FxHashMap<BlockId, usize>,
    /// For each block, the one that it copies.
    pub original_blocks: Vec<Option<usize>>,
    /// The same for each node.
    pub originals: Vec<Option<Value>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Place {
    /// A block, with its iterations.
    Copy(usize, Vec<u32>),
    Overrun(usize),
}

struct Unfolder<'b> {
    body: &'b Body,
    nest: &'b Nest,
    treatments: &'b [Treatment],
    /// One for each block of `graph`.
    places: IndexSet<Place, FxBuildHasher>,
    predecessors: Vec<Vec<usize>>,
    graph: Graph,
    /// For each place, its first node.
    starts: Vec<usize>,
    /// For each block, the places that copy it.
    copies: Vec<Vec<usize>>,
    /// What stands for a value in a place that does not compute it.
    known: FxHashMap<(usize, Value), Value>,
}

impl Body {
    /// There is a treatment for each loop. `None` if the result would be too large, or cannot be expressed.
    pub fn unfolded(&self, nest: &Nest, treatments: &[Treatment], past: Past) -> Option<Unfolded> {
        let mut unfolder = Unfolder {
            body: self,
            nest,
            treatments,
            places: IndexSet::from_iter([Place::Copy(0, Vec::new())]),
            predecessors: vec![Vec::new()],
            graph: Graph { nodes: Vec::new(), parts: Vec::new() },
            starts: Vec::new(),
            copies: vec![Vec::new(); self.blocks.len()],
            known: FxHashMap::default(),
        };
        unfolder.find_places()?;
        let originals = unfolder.copy_nodes(past);
        (0..unfolder.places.len()).for_each(|place| unfolder.connect(place));
        unfolder.graph.drop_idle_phis(|phi| phi.0 >= originals.len());
        let Unfolder { graph, places, .. } = unfolder;
        let (mut body, order) = graph.finish();
        let places = Vec::from_iter(order.blocks.iter().map(|&old| &places[old]));
        let iterations = places.iter().map(|place| if let Place::Copy(_, own) = place { own.clone() } else { vec![] });
        let overruns = (0..).map(BlockId).zip(&places).filter_map(|(block, place)| match place {
            Place::Overrun(number) => Some((block, *number)),
            Place::Copy(..) => None,
        });
        let blocks = places.iter().map(|place| if let Place::Copy(block, _) = place { Some(*block) } else { None });
        number_allocations(&mut body)?;
        Some(Unfolded {
            body,
            iterations: iterations.collect(),
            overruns: overruns.collect(),
            original_blocks: blocks.collect(),
            originals: order.nodes.iter().map(|old| originals.get(old.0).copied().flatten()).collect(),
        })
    }
}

impl Unfolder<'_> {
    fn next_place(&self, from: usize, iterations: &[u32], to: usize) -> Place {
        let mut next = vec![0; self.nest.around[to].len()];
        let shared = self.nest.around[from].iter().zip(&self.nest.around[to]).take_while(|(own, other)| own == other);
        for (depth, (&number, _)) in shared.enumerate() {
            let (iteration, repeats) = (iterations[depth], to == self.nest.loops[number].header);
            next[depth] = match self.treatments[number] {
                Treatment::Unroll(most) if repeats && iteration == most => return Place::Overrun(number),
                Treatment::Unroll(_) => iteration + u32::from(repeats),
                Treatment::Peel if repeats => 1,
                Treatment::Rotate(last) if repeats || from == last => 1,
                _ => iteration,
            };
        }
        Place::Copy(to, next)
    }

    fn find_places(&mut self) -> Option<()> {
        let mut size = 0;
        while let Some(place) = self.places.get_index(self.graph.parts.len()).cloned() {
            let (block, iterations) = match place {
                Place::Copy(block, iterations) => (block, iterations),
                Place::Overrun(number) => {
                    self.graph.add_block(self.body.blocks[self.nest.loops[number].latches[0]].exit_span);
                    continue;
                }
            };
            let original = &self.body.blocks[block];
            let (own, mut exit) = (self.graph.add_block(original.exit_span), original.exit.clone());
            size += original.nodes.len() + 1;
            Work::TermVisited.charge(iterations.len());
            Limit::note_size(self.places.len() * size_of_val(&iterations[..]));
            if size > limits::UNROLLED_NODES {
                return None;
            }
            for next in exit.successors_mut() {
                next.0 = self.places.insert_full(self.next_place(block, &iterations, next.0)).0;
                self.predecessors.resize(self.places.len(), Vec::new());
                let is_new = self.predecessors[next.0].last() != Some(&own);
                self.predecessors[next.0].extend(is_new.then_some(own));
            }
            (self.graph.parts[own].exit, self.graph.parts[own].must_progress) = (exit, original.must_progress);
            self.copies[block].push(own);
        }
        Some(())
    }

    /// Their operands are still the originals. Gives the original of each.
    fn copy_nodes(&mut self, past: Past) -> Vec<Option<Value>> {
        let mut originals = Vec::new();
        for (own, place) in self.places.iter().enumerate() {
            self.starts.push(self.graph.nodes.len());
            match place {
                Place::Copy(block, _) => {
                    for value in self.body.blocks[*block].nodes.clone().map(Value) {
                        Work::LaneInterpreted.charge(2);
                        self.graph.add(own, self.body[value].clone());
                        originals.push(Some(value));
                    }
                }
                Place::Overrun(_) if past == Past::Unexplored => {
                    let never = self.graph.push(own, Op::Literal(0.into()), Vec::new(), Type::int(1));
                    self.graph.push(own, Op::Explored, vec![never], Type::Void);
                    originals.extend([None; 2]);
                }
                Place::Overrun(_) => {}
            }
        }
        originals
    }

    fn block_of(&self, place: usize) -> Option<usize> {
        if let Place::Copy(block, _) = self.places[place] { Some(block) } else { None }
    }

    /// Gives the nodes of a place their operands.
    fn connect(&mut self, place: usize) {
        let Some(block) = self.block_of(place) else { return };
        let body = self.body;
        for (copy, node) in (self.starts[place]..).zip(&body.nodes[body.blocks[block].nodes.clone()]) {
            self.graph.nodes[copy].args = match &node.op {
                Op::Phi(sources) => {
                    let places = self.predecessors[place].clone();
                    self.graph.nodes[copy].op = Op::Phi(places.iter().copied().map(BlockId).collect());
                    let each = places.into_iter().map(|from| {
                        let position = sources.iter().position(|source| Some(source.0) == self.block_of(from));
                        self.at_end(from, node.args[position.expect("a phi lists every predecessor")])
                    });
                    each.collect()
                }
                _ => node.args.iter().map(|&arg| self.at_end(place, arg)).collect(),
            };
        }
        let mut exit = std::mem::replace(&mut self.graph.parts[place].exit, Exit::Unreachable);
        exit.operands_mut().iter_mut().for_each(|value| *value = self.at_end(place, *value));
        self.graph.parts[place].exit = exit;
    }

    /// The latest copy of a value, when control leaves a place.
    fn at_end(&mut self, place: usize, value: Value) -> Value {
        let block = self.body.block_of(value).0;
        let home = match self.copies[block][..] {
            [only] => Some(only),
            _ => (self.block_of(place) == Some(block)).then_some(place),
        };
        if let Some(home) = home {
            return Value(self.starts[home] + value.0 - self.body.blocks[block].nodes.start);
        } else if let Some(&known) = self.known.get(&(place, value)) {
            return known;
        }
        Work::LaneInterpreted.charge(2);
        stacker::maybe_grow(256 << 10, 4 << 20, || {
            let places = self.predecessors[place].clone();
            if let [only] = places[..] {
                let copy = self.at_end(only, value);
                self.known.insert((place, value), copy);
                return copy;
            }
            let (op, Node { ty, span, name, .. }) =
                (Op::Phi(places.iter().copied().map(BlockId).collect()), &self.body[value]);
            // One that closes a loop stands for the value there, as a phi that is written does.
            let is_in_loop = self.treatments.iter().any(|it| !matches!(it, Treatment::Unroll(_)));
            let name = name.clone().filter(|_| is_in_loop);
            let phi = self.graph.add(place, Node { name, ..Node::new(op, Vec::new(), ty.clone(), *span) });
            self.known.insert((place, value), phi);
            self.graph.nodes[phi.0].args = places.into_iter().map(|from| self.at_end(from, value)).collect();
            phi
        })
    }
}

/// Each copy of an allocation is another one. Two that stand for each other do so copy by copy.
fn number_allocations(body: &mut Body) -> Option<()> {
    let mut copies: FxHashMap<AllocationId, u16> = FxHashMap::default();
    for node in &mut body.nodes {
        if let Op::Memory(op) = &mut node.op
            && let MemoryOp::Allocate(local) = &mut **op
        {
            let copy = *copies.entry(local.id).and_modify(|count| *count += 1).or_insert(0);
            local.id = local.id.copy(copy)?;
        }
    }
    let marks_lifetime = |it: &&Node| matches!(it.op.memory(), Some(MemoryOp::StartLifetime | MemoryOp::EndLifetime));
    let mut marked = body.nodes.iter().filter(marks_lifetime).map(|marker| &body[marker.args[0]]);
    marked.all(|node| !matches!(node.op, Op::Phi(_))).then_some(())
}
