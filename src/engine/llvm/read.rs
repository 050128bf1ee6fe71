//! Makes the graph of one function, and notes where in its text each node is named.

use crate::engine::graph::dag::{Args, Dag, Id, Kind, Place, Trust};
use crate::ir::{Flags, LaneOp, Op, Span, Type, Undef};
use crate::syntax::ll::{Modelled, Outline, Role};
use crate::syntax::{Diagnostic, Parsed};

/// What became of a statement.
#[derive(Default)]
pub struct Line {
    /// Its value, if it is modelled.
    pub node: Option<Id>,
    /// Where it names a value that may be replaced, and that value.
    pub operands: Vec<(Span, Id)>,
}

pub struct Reading {
    pub lines: Vec<Line>,
    /// How each value from outside the graph is written.
    pub given: rustc_hash::FxHashMap<Id, Span>,
}

struct Reader<'r> {
    dag: &'r mut Dag,
    reading: Reading,
    /// By the number of the statement or parameter that defines it.
    values: Vec<Option<Id>>,
    trusts: Vec<Trust>,
    /// The statements that have been read, and all parameters.
    is_seen: Vec<bool>,
}

/// `undef` is the model under which the rules were proved.
pub fn read(outline: &mut Outline, dag: &mut Dag, undef: Undef) -> Parsed<Reading> {
    let count = outline.function().statements.len();
    // A proof takes the lanes of a vector to vary each on its own, which a caller's need not.
    let given = outline.parameters().iter().map(|parameter| match undef {
        _ if parameter.attributes.is_noundef => Trust::Defined,
        Undef::None => Trust::AsProved,
        Undef::Bits if matches!(parameter.ty, Type::Scalar(_)) => Trust::AsProved,
        _ => Trust::None,
    });
    dag.may_loop = outline.function().cfg.may_loop();
    dag.may_resume = outline.may_resume;
    dag.has_odd_floats = !outline.has_usual_floats();
    let trusts: Vec<Trust> = std::iter::repeat_n(Trust::None, count).chain(given).collect();
    let reading = Reading { lines: (0..count).map(|_| Line::default()).collect(), given: Default::default() };
    let is_seen = (0..trusts.len()).map(|number| number >= count).collect();
    let mut reader = Reader { dag, reading, values: vec![None; trusts.len()], trusts, is_seen };

    let (mut stretch, mut others) = (0, Vec::new());
    for (block, statements) in (0..).zip(outline.function().blocks.clone()) {
        let is_reached = outline.function().is_reached(block as usize);
        for statement in statements {
            let place = Place { block, stretch, statement: statement as u32 };
            let modelled = outline.model(statement)?;
            let early = modelled
                .iter()
                .flat_map(|it| &it.inputs)
                .find(|(_, number)| number.is_some_and(|it| !reader.is_seen[it]));
            if let Some((span, _)) = early.filter(|_| is_reached) {
                return Err(Diagnostic::error(*span, "this value is used before it is defined"));
            }
            match modelled.as_ref().filter(|it| early.is_none() && reader.can_spell(it)) {
                Some(modelled) => reader.add(modelled, place)?,
                None => {
                    if outline.is_noundef(statement) {
                        reader.trusts[statement] = Trust::Defined;
                    }
                    stretch += u32::from(outline.function().statements[statement].role != Role::Debug);
                    others.push(place);
                }
            }
            reader.is_seen[statement] = true;
        }
    }
    for place in others {
        let statement = place.statement as usize;
        for operand in outline.operands(statement) {
            let (span, number) = operand?;
            let Some(id) = reader.modelled(Some(number)) else { continue };
            reader.reading.lines[statement].operands.push((span, id));
            if outline.function().statements[statement].role == Role::Instruction {
                reader.dag.add(Kind::Use, Flags::empty(), reader.dag[id].ty, Args::from_elem(id, 1), place);
            }
        }
    }
    Ok(reader.reading)
}

impl Reader<'_> {
    fn modelled(&self, definition: Option<usize>) -> Option<Id> {
        self.reading.lines.get(definition?)?.node
    }

    /// A struct from elsewhere may have a name or be packed, which a type here does not say.
    fn can_spell(&self, modelled: &Modelled) -> bool {
        let mut structs = modelled.body.nodes.iter().filter(|node| matches!(node.ty, Type::Struct(_)));
        let inserts = modelled.body.nodes.iter().any(|node| matches!(node.op, Op::InsertValue(_)));
        !inserts
            && structs.all(|node| match node.op {
                Op::Input(index) => self.modelled(modelled.inputs[index].1).is_some(),
                Op::Lane(op) => op != LaneOp::Select,
                _ => node.op.nested().is_some(),
            })
    }

    fn add(&mut self, modelled: &Modelled, place: Place) -> Parsed<()> {
        let (first, mut built) = (self.dag.next_id(), Args::new());
        let mut operands = Vec::new();
        for (number, node) in modelled.body.nodes.iter().enumerate() {
            let args: Args = node.args.iter().map(|arg| built[arg.0]).collect();
            let (ty, is_result) = (self.dag.tables.ty(&node.ty), number == modelled.result.0);
            built.push(match node.op {
                Op::Input(index) => {
                    let (span, definition) = modelled.inputs[index];
                    let id = self.value(span, definition, ty);
                    if self.dag[id].ty != ty {
                        return Err(Diagnostic::error(
                            span,
                            format!("this value is `{}`, not `{}`", self.dag.ty(id), node.ty),
                        ));
                    }
                    operands.extend(self.modelled(definition).map(|id| (span, id)));
                    id
                }
                Op::Restrict(_) | Op::NoUndef => args[0],
                _ => match (!is_result || args.is_empty())
                    .then(|| self.dag.evaluate(modelled.body, node, &args, false))
                    .flatten()
                {
                    Some(lanes) => self.dag.constant(ty, lanes),
                    None => {
                        let code = self.dag.tables.code(&node.op);
                        self.dag.operation(code, node.flags, ty, args, place)
                    }
                },
            });
        }
        let id = built[modelled.result.0];
        let made = (first.0..self.dag.next_id().0).map(Id).filter(|&it| self.dag.op(it).is_some());
        if made.eq([id]) {
            (self.dag[id].is_as_written, self.dag[id].is_annotated) = (true, modelled.is_annotated);
        }
        self.values[place.statement as usize] = Some(id);
        self.reading.lines[place.statement as usize] = Line { node: Some(id), operands };
        Ok(())
    }

    fn value(&mut self, span: Span, definition: Option<usize>, ty: crate::engine::graph::tables::Ty) -> Id {
        if let Some(id) = definition.and_then(|number| self.values[number]) {
            return id;
        }
        let trust = definition.map_or(Trust::None, |number| self.trusts[number]);
        let id = self.dag.add(Kind::Given(trust), Flags::empty(), ty, Args::new(), Place::default());
        self.reading.given.insert(id, span);
        definition.into_iter().for_each(|number| self.values[number] = Some(id));
        id
    }
}
