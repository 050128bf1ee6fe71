//! Restates a rule with loads and stores in the form that they have in the graph. See `graph/access.rs`.
//!
//! Such a rule sees nothing of its pointers but which bytes overlap and how they are aligned. So its proof holds for
//! pointers of any width, in any address space.

use rustc_hash::FxHashMap;

use super::pattern::dependants;
use crate::ir::memory::MemoryOp;
use crate::ir::{Body, Exit, Flags, Input, InputKind, LaneOp, Node, Op, Rewrite, Scalar, Size, Span, Type, Value};

/// The graph knows an address only as a base and an offset, so the rule must hold without the flags of its own.
/// Gives whether it had any.
pub fn drop_address_flags(source: &mut Body) -> bool {
    let mut had_flags = false;
    for node in source.nodes.iter_mut().filter(|node| matches!(node.op.memory(), Some(MemoryOp::Offset { .. }))) {
        let plain = MemoryOp::Offset { is_in_bounds: false }.into();
        had_flags |= node.op != plain || !node.flags.is_empty();
        (node.op, node.flags) = (plain, Flags::empty());
    }
    had_flags
}

/// Each pointer becomes a base, with a new constant for the offset of the first access through it. One more new input
/// is the state of memory. Gives the reason if the rule has no such form.
pub fn threaded(rule: &Rewrite) -> Result<Rewrite, String> {
    let mut inputs = rule.inputs.clone();
    for input in inputs.iter_mut().filter(|input| input.ty.has_pointer()) {
        input.ty = Type::Void;
    }
    inputs.push(Input { name: "memory".to_owned(), ty: Type::Void, kind: InputKind::Value });
    let mut origins = FxHashMap::default();
    let mut source = Threader::new(rule);
    source.copy(&rule.source, &mut origins, Some(&mut inputs))?;
    let mut target = Threader::new(rule);
    target.copy(&rule.target, &mut origins, None)?;

    let mut firing = rule.firing.clone();
    firing.guard = firing.guard.map(|guard| source.number(guard)).transpose()?;
    for (answer, question) in &mut firing.questions {
        for value in [answer].into_iter().chain(question.subject_mut()) {
            *value = source.number(*value)?;
        }
    }
    for (old, new) in &mut firing.results {
        (*old, *new) = (source.number(*old)?, target.number(*new)?);
    }
    if firing.results.is_empty() && source.state == ENTRY {
        return Err("it replaces neither a register nor a store".to_owned());
    } else if firing.results.is_empty() {
        firing.results.push((source.state, target.state));
    } else if !have_same_stores(rule) {
        return Err("it replaces both a register and a store".to_owned());
    } else if source.state != ENTRY && firing.results.iter().any(|(_, new)| reads_memory(&target.body, *new)) {
        return Err("it keeps a store, and makes a new load".to_owned());
    }
    let precondition = rule.precondition.map(|condition| source.number(condition)).transpose()?;
    let [source, target] = [source, target].map(|mut side| {
        side.body.end_block(Exit::Return(Vec::new()), Span::default());
        side.body
    });
    Ok(Rewrite { inputs, precondition, source, target, firing, memory: None, ..rule.clone() })
}

/// The node of either side for the state of memory that the rule starts in.
const ENTRY: Value = Value(0);

/// For each pointer input, the new input for its offset, and the source's first pointer that is based on it.
type Origins = FxHashMap<usize, (usize, Value)>;

struct Threader<'r> {
    rule: &'r Rewrite,
    body: Body,
    state: Value,
    /// The copy of each node that is no pointer.
    copies: FxHashMap<Value, Value>,
    /// The copies of the source's constants, for the distance to an origin.
    constants: FxHashMap<Value, Value>,
}

impl<'r> Threader<'r> {
    fn new(rule: &'r Rewrite) -> Self {
        let mut body = Body::default();
        body.push(Node::new(Op::Input(rule.inputs.len()), Vec::new(), Type::Void, Span::default()));
        Threader { rule, body, state: ENTRY, copies: FxHashMap::default(), constants: FxHashMap::default() }
    }

    fn number(&self, value: Value) -> Result<Value, String> {
        self.copies.get(&value).copied().ok_or_else(|| "it uses a pointer as more than an address".to_owned())
    }

    fn push(&mut self, op: Op, args: Vec<Value>, ty: Type) -> Value {
        self.body.push(Node::new(op, args, ty, Span::default()))
    }

    /// Only the source is given `inputs`, and may add to them.
    fn copy(&mut self, side: &Body, origins: &mut Origins, mut inputs: Option<&mut Vec<Input>>) -> Result<(), String> {
        for (value, node) in (0..).map(Value).zip(&side.nodes) {
            let is_address =
                matches!(node.op, Op::Input(_) | Op::Copy) || matches!(node.op.memory(), Some(MemoryOp::Offset { .. }));
            let mut args = Vec::new();
            match node.op.memory() {
                _ if node.ty.has_pointer() && is_address => continue,
                _ if node.ty.has_pointer() => {
                    return Err(format!("`{}` of a pointer is not rewritten", node.op.name()));
                }
                Some(MemoryOp::Load(_) | MemoryOp::Store(_)) => {
                    let [base, offset] = self.address(side, node.args[0], origins, inputs.as_deref_mut())?;
                    args.extend([self.state, base, offset]);
                }
                _ => {}
            }
            for &arg in &node.args[usize::from(!args.is_empty())..] {
                args.push(self.number(arg)?);
            }
            let copy = self.body.push(Node { args, ..node.clone() });
            self.copies.insert(value, copy);
            if matches!(node.op.memory(), Some(MemoryOp::Store(_))) {
                self.state = copy;
            }
        }
        Ok(())
    }

    /// A base and an offset.
    fn address(
        &mut self,
        side: &Body,
        pointer: Value,
        origins: &mut Origins,
        inputs: Option<&mut Vec<Input>>,
    ) -> Result<[Value; 2], String> {
        let (input, steps) = steps_to(side, pointer);
        if let Some(inputs) = inputs.filter(|_| !origins.contains_key(&input)) {
            origins.insert(input, (inputs.len(), pointer));
            let name = format!("the offset of {}", inputs[input].name);
            inputs.push(Input { name, ty: Type::int(64), kind: InputKind::Constant });
        }
        let unreached = || format!("only the target accesses `{}`", self.rule.inputs[input].name);
        let &(offset, origin) = origins.get(&input).ok_or_else(unreached)?;
        let mut offset = self.push(Op::Input(offset), Vec::new(), Type::int(64));
        let bare = offset;
        for step in steps {
            let step = [self.number(step[0])?, self.number(step[1])?];
            offset = self.moved(offset, LaneOp::Add, step)?;
        }
        for step in steps_to(&self.rule.source, origin).1 {
            let step = step.map(|value| self.copy_of_source(value));
            offset = self.moved(offset, LaneOp::Sub, step)?;
        }
        // A pattern binds an input only where it stands alone.
        let offset = if std::ptr::eq(side, &self.rule.source) && pointer == origin { bare } else { offset };
        // The nodes for one input must be one, since a pattern then matches them to one node of the graph.
        let known = self.body.nodes.iter().position(|node| node.op == Op::Input(input));
        Ok([known.map_or_else(|| self.push(Op::Input(input), Vec::new(), Type::Void), Value), offset])
    }

    fn moved(&mut self, offset: Value, op: LaneOp, [index, stride]: [Value; 2]) -> Result<Value, String> {
        let is_register = |node: &Node| matches!(node.op, Op::Input(index) if self.is_register(index));
        if dependants(&self.body, is_register)[index.0] {
            return Err("it accesses memory at a distance that is not constant".to_owned());
        }
        let width = self.body[index].ty.element().expect("an index is an integer").width();
        let extended =
            self.push(Op::Lane(LaneOp::SExt), vec![index], Type::Scalar(Scalar::Int(&width + &Size::of(64))));
        let index = self.push(Op::Lane(LaneOp::Trunc), vec![extended], Type::int(64));
        let distance = self.push(Op::Lane(LaneOp::Mul), vec![index, stride], Type::int(64));
        Ok(self.push(Op::Lane(op), vec![offset, distance], Type::int(64)))
    }

    fn is_register(&self, input: usize) -> bool {
        self.rule.inputs.get(input).is_none_or(|input| input.kind != InputKind::Constant)
    }

    fn copy_of_source(&mut self, value: Value) -> Value {
        if let Some(&known) = self.constants.get(&value) {
            return known;
        }
        let node = &self.rule.source[value];
        let mut copy = |&arg: &Value| stacker::maybe_grow(64 << 10, 1 << 20, || self.copy_of_source(arg));
        let args = node.args.iter().map(&mut copy).collect();
        let copy = self.body.push(Node { args, ..node.clone() });
        *self.constants.entry(value).or_insert(copy)
    }
}

/// The input that a pointer is based on, and each index with its stride.
fn steps_to(side: &Body, mut pointer: Value) -> (usize, Vec<[Value; 2]>) {
    let mut steps = Vec::new();
    loop {
        let node = &side[pointer];
        if let Op::Input(input) = node.op {
            return (input, steps);
        }
        steps.extend(node.args[1..].as_chunks().0);
        pointer = node.args[0];
    }
}

fn reads_memory(body: &Body, value: Value) -> bool {
    dependants(body, |node| node.op.memory().is_some())[value.0]
}

/// Whether the two sides write the same values to the same places, in one order.
fn have_same_stores(rule: &Rewrite) -> bool {
    let mut shapes = FxHashMap::default();
    let [old, new] = [&rule.source, &rule.target].map(|side| {
        let (mut numbers, mut last_store) = (Vec::<usize>::new(), None);
        for node in &side.nodes {
            let state = last_store.filter(|_| node.op.memory().is_some_and(MemoryOp::has_effect));
            let (args, next) = (Vec::from_iter(node.args.iter().map(|arg| numbers[arg.0])), shapes.len());
            numbers.push(*shapes.entry((&node.op, node.flags, &node.ty, args, state)).or_insert(next));
            if matches!(node.op.memory(), Some(MemoryOp::Store(_))) {
                last_store = numbers.last().copied();
            }
        }
        last_store
    });
    old == new
}
