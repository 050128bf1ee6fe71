//! One side's statements: those that compute, each as a small body, and those that are not modelled.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Body, Node, Op, Span, Type, Value};
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::ll::{Modelled, Outline, Role};

/// A run of statements that no unmodelled one interrupts. If it starts, it ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub block: usize,
    /// How many unmodelled instructions of the block come before it.
    pub stretch: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Operand {
    /// By a statement's number.
    Computed(usize),
    /// A parameter, an unmodelled instruction or a constant expression, by a name that both sides share.
    Given(String),
}

pub struct Computed {
    pub body: Body,
    pub result: Value,
    pub operands: Vec<Operand>,
    pub place: Place,
    /// Equal for values of the two sides that are written alike throughout.
    pub shape: usize,
    /// It depends on something that a run chooses once, such as the value of a `freeze`.
    is_chosen: bool,
}

impl Computed {
    pub fn ty(&self) -> &Type {
        &self.body[self.result].ty
    }

    pub fn chooses(&self) -> bool {
        self.body.contains(&Node::chooses)
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Shape {
    Given(String),
    /// Where it is matters if it can be UB, and which statement it is if it chooses.
    Computed(Body, Vec<usize>, Option<Place>, Option<String>),
}

#[derive(Default)]
pub struct Shapes(FxHashMap<Shape, usize>);

impl Shapes {
    fn number(&mut self, shape: Shape) -> usize {
        let next = self.0.len();
        *self.0.entry(shape).or_insert(next)
    }
}

pub struct Version<'m, 'a> {
    pub outline: Outline<'m, 'a>,
    text: &'a str,
    /// For each statement.
    pub computed: Vec<Option<Computed>>,
    /// For each block that is reached, its instructions that are not modelled.
    pub skeleton: Vec<Vec<usize>>,
    pub effect_shapes: FxHashSet<usize>,
    /// The block of each statement that has been read.
    pub blocks: Vec<Option<usize>>,
}

impl<'m, 'a> Version<'m, 'a> {
    /// A block that is never reached cannot matter, and is left out.
    pub fn read(outline: Outline<'m, 'a>, text: &'a str, shapes: &mut Shapes) -> Parsed<Self> {
        let function = outline.function();
        let count = function.statements.len();
        let reached = function.blocks[..function.cfg.block_count()].to_vec();
        let computed = (0..count).map(|_| None).collect();
        let mut side = Version {
            outline,
            text,
            computed,
            skeleton: Vec::new(),
            effect_shapes: FxHashSet::default(),
            blocks: vec![None; count],
        };
        for (block, statements) in reached.into_iter().enumerate() {
            let mut unmodelled = Vec::new();
            for number in statements {
                let (place, name) = (
                    Place { block, stretch: unmodelled.len() },
                    side.outline.function().statements[number].name.as_deref().map(str::to_owned),
                );
                match side.outline.model(number)?.map(Piece::of) {
                    Some(piece) => side.computed[number] = Some(side.link(piece, place, name, shapes)?),
                    None if side.outline.function().statements[number].role == Role::Instruction => {
                        unmodelled.push(number)
                    }
                    None => {}
                }
                side.blocks[number] = Some(block);
            }
            side.skeleton.push(unmodelled);
        }
        side.effect_shapes = side.effects().map(|(_, effect)| effect.shape).collect();
        Ok(side)
    }

    /// Finds what a piece reads, all of which must come before it.
    pub fn link(&self, piece: Piece, place: Place, name: Option<String>, shapes: &mut Shapes) -> Parsed<Computed> {
        let Piece { body, result, inputs } = piece;
        let operands = inputs.into_iter().map(|(span, definition)| match definition {
            None => Ok(Operand::Given(self.text[span.range()].to_owned())),
            Some(number) if number >= self.computed.len() => {
                Ok(Operand::Given(format!("%{}", self.outline.parameters()[number - self.computed.len()].key)))
            }
            Some(number)
                if self.blocks[number]
                    .is_none_or(|block| !self.outline.function().cfg.dominates(block, place.block)) =>
            {
                Err(Diagnostic::error(span, "this value is not defined on every path to this use"))
            }
            Some(number) if self.computed[number].is_some() => Ok(Operand::Computed(number)),
            Some(number) => Ok(Operand::Given(format!(
                "%{}",
                self.outline.function().statements[number].name.as_deref().unwrap_or("")
            ))),
        });
        let operands: Vec<Operand> = operands.collect::<Parsed<_>>()?;
        for node in &body.nodes {
            if let Op::Input(index) = node.op
                && let Operand::Computed(number) = operands[index]
                && *self.value(number).ty() != node.ty
            {
                return Err(Diagnostic::error(node.span, format!("this value is not of type `{}`", node.ty)));
            }
        }
        let mut computed = Computed { body, result, operands, place, shape: 0, is_chosen: false };
        computed.is_chosen = computed.chooses() || self.operands(&computed).any(|operand| self.is_chosen(operand));
        computed.shape = self.shape(&computed, name, shapes);
        Ok(computed)
    }

    fn shape(&self, computed: &Computed, name: Option<String>, shapes: &mut Shapes) -> usize {
        let operands = computed.operands.iter().map(|operand| match operand {
            Operand::Computed(number) => self.value(*number).shape,
            Operand::Given(name) => shapes.number(Shape::Given(name.clone())),
        });
        let operands: Vec<usize> = operands.collect();
        if let Op::Input(index) = computed.body[computed.result].op
            && computed.body.nodes.len() == 1
        {
            return operands[index];
        }
        let place = (computed.chooses() || computed.body.contains(&Node::has_effect)).then_some(computed.place);
        shapes.number(Shape::Computed(
            computed.body.without_text(),
            operands,
            place,
            name.filter(|_| computed.chooses()),
        ))
    }

    pub fn value(&self, statement: usize) -> &Computed {
        self.computed[statement].as_ref().expect("it is a computation")
    }

    pub fn is_chosen(&self, statement: usize) -> bool {
        self.value(statement).is_chosen
    }

    /// The statements that `computed` reads.
    pub fn operands<'c>(&self, computed: &'c Computed) -> impl Iterator<Item = usize> + use<'c> {
        computed.operands.iter().filter_map(|it| if let Operand::Computed(number) = it { Some(*number) } else { None })
    }

    /// The statements that can be UB.
    pub fn effects(&self) -> impl Iterator<Item = (usize, &Computed)> {
        let all = self.computed.iter().enumerate().filter_map(|(number, it)| Some((number, it.as_ref()?)));
        all.filter(|(_, it)| it.body.contains(&Node::has_effect))
    }
}

/// An instruction or an operand, before what it reads has been found.
pub struct Piece {
    body: Body,
    result: Value,
    inputs: Vec<(Span, Option<usize>)>,
}

impl Piece {
    pub fn of(Modelled { body, result, inputs, .. }: Modelled) -> Piece {
        Piece { body: body.clone(), result, inputs }
    }
}
