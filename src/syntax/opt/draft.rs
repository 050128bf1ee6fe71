//! Bodies whose types are still being inferred, and the state that builds them.

use num_bigint::{BigInt, Sign};
use rustc_hash::FxHashMap;

use super::definition::Definitions;
use crate::ir::{
    Body, Condition, Domain, Exit, Expansion, Flags, Inference, InputKind, Node, Op, Question, Scalar, Size, SizeVar,
    Slot, Span, Type, Value, ieee, limits, word,
};
use crate::syntax::diagnostic::{At, Diagnostic, Parsed};

#[derive(Clone)]
pub enum DraftOp {
    Core(Op),
    /// `must_fit` leaves out the widths that are too narrow for it; otherwise it wraps.
    Integer {
        value: BigInt,
        must_fit: bool,
    },
    Float(String),
    /// With whether the definition is built in.
    Apply(String, bool, Draft),
    Lanes(Draft),
}

#[derive(Clone)]
pub struct DraftNode {
    pub op: DraftOp,
    pub args: Vec<Value>,
    pub flags: Flags,
    pub slot: Slot,
    pub name: Option<String>,
    pub span: Span,
}

#[derive(Clone, Default)]
pub struct Draft {
    pub nodes: Vec<DraftNode>,
    pub results: Vec<Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Part {
    /// The only part that may introduce inputs.
    #[default]
    Source,
    Precondition,
    Target,
    /// A definition, or one lane of `lanes`.
    Nested,
}

/// One body under construction, and what its names mean.
#[derive(Default)]
pub struct Scope<'a> {
    pub part: Part,
    pub draft: Draft,
    pub values: FxHashMap<&'a str, Value>,
}

/// The names of sizes and types, which a rule or a definition shares among its scopes.
#[derive(Default)]
pub struct TypeNames<'a> {
    pub sizes: FxHashMap<&'a str, Size>,
    pub types: FxHashMap<&'a str, Slot>,
}

pub struct Builder<'a, 'd> {
    pub inference: Inference,
    pub scope: Scope<'a>,
    /// The finished source, while the target is built.
    pub source: Scope<'a>,
    /// The source's nodes that the target has read, and its copies of them.
    pub copies: FxHashMap<Value, Value>,
    pub names: TypeNames<'a>,
    pub inputs: Vec<(String, Slot, InputKind)>,
    /// What analyses promise of their answers; nodes of the source.
    pub hypotheses: Vec<Value>,
    /// The nodes of the source whose values the engine supplies.
    pub questions: Vec<(Value, Question)>,
    /// How often each node of the source, or with `true` of the target, is read by name on its own side.
    pub uses: FxHashMap<(Value, bool), usize>,
    pub call_attributes: FxHashMap<&'a str, Vec<String>>,
    /// The types that instructions work on. Any other is too wide to wrap.
    pub computed: Vec<Slot>,
    /// The widths that the rule spells out, with the variables that replace them if `erase` is set.
    pub annotated: Vec<(String, u32)>,
    pub erase: bool,
    pub erased: FxHashMap<i64, Size>,
    pub definitions: Option<&'d Definitions<'a>>,
    /// The definitions being expanded, outermost first.
    pub expanding: Vec<(String, Span)>,
    /// Whether the innermost of them has no vector in its signature.
    pub is_lane_wise: bool,
    pub node_count: usize,
    /// The definitions expand too far.
    pub is_past_limit: bool,
}

impl<'a, 'd> Builder<'a, 'd> {
    pub fn new(inference: Inference, definitions: Option<&'d Definitions<'a>>, erase: bool) -> Self {
        Builder {
            inference,
            scope: Scope::default(),
            source: Scope::default(),
            copies: FxHashMap::default(),
            names: TypeNames::default(),
            inputs: Vec::new(),
            hypotheses: Vec::new(),
            questions: Vec::new(),
            uses: FxHashMap::default(),
            call_attributes: FxHashMap::default(),
            computed: Vec::new(),
            annotated: Vec::new(),
            erase,
            erased: FxHashMap::default(),
            definitions,
            expanding: Vec::new(),
            is_lane_wise: false,
            node_count: 0,
            is_past_limit: false,
        }
    }

    pub fn slot(&self, value: Value) -> Slot {
        self.scope.draft.nodes[value.0].slot
    }

    pub fn push(&mut self, op: DraftOp, args: Vec<Value>, slot: Slot, span: Span) -> Value {
        self.node_count += 1;
        self.scope.draft.nodes.push(DraftNode { op, args, flags: Flags::empty(), slot, name: None, span });
        Value(self.scope.draft.nodes.len() - 1)
    }

    /// A node with no operands, and a type that its uses decide.
    pub fn leaf(&mut self, op: DraftOp, span: Span) -> Value {
        let slot = self.inference.open();
        self.push(op, Vec::new(), slot, span)
    }

    pub fn core(&mut self, op: Op, args: Vec<Value>, flags: Flags, span: Span) -> Parsed<Value> {
        let slots: Vec<Slot> = args.iter().map(|&arg| self.slot(arg)).collect();
        let slot = self.inference.result_of(&op, &slots, span).at(span)?;
        let value = self.push(DraftOp::Core(op), args, slot, span);
        self.scope.draft.nodes[value.0].flags = flags;
        Ok(value)
    }

    /// An integer that wraps.
    pub fn integer(&mut self, value: i32, span: Span) -> Value {
        self.leaf(DraftOp::Integer { value: value.into(), must_fit: false }, span)
    }

    pub fn constrain(&mut self, value: Value, slot: Slot, span: Span) -> Parsed<Value> {
        self.inference.unify(slot, self.slot(value)).at(span).map(|()| value)
    }

    /// Builds a nested body, whose inputs have these names and types.
    pub fn nest(
        &mut self,
        inputs: &[(&'a str, Slot)],
        span: Span,
        build: impl FnOnce(&mut Self) -> Parsed<Vec<Value>>,
    ) -> Parsed<Draft> {
        let outer = std::mem::replace(&mut self.scope, Scope { part: Part::Nested, ..Scope::default() });
        for (index, &(name, slot)) in inputs.iter().enumerate() {
            let input = self.push(DraftOp::Core(Op::Input(index)), Vec::new(), slot, span);
            self.scope.values.insert(name, input);
        }
        let results = build(self);
        let inner = std::mem::replace(&mut self.scope, outer);
        Ok(Draft { results: results?, ..inner.draft })
    }

    /// Gives each width that only expressions use a size at which they cannot wrap.
    pub fn widen_free_widths(&self, inference: &mut Inference, drafts: &[&Draft]) {
        let widths_in = |inference: &mut Inference, slots: &[Slot]| {
            let types: Vec<Type> = slots.iter().map(|&slot| inference.close(slot)).collect();
            let mut widths: Vec<Size> =
                types.iter().flat_map(Type::leaves).filter_map(Type::element).map(Scalar::width).collect();
            widths.sort();
            widths.dedup();
            widths
        };
        let mut nodes = Vec::new();
        drafts.iter().for_each(|draft| draft.collect(&mut nodes));
        let all = widths_in(inference, &nodes.iter().map(|node| node.slot).collect::<Vec<_>>());
        let computed = widths_in(inference, &self.computed);
        let largest = computed.iter().filter_map(Size::as_constant).max().unwrap_or(0);
        let total = computed
            .iter()
            .filter(|width| width.as_constant().is_none())
            .fold(Size::of(largest), |sum, width| &sum + width);

        for var in all.iter().filter_map(Size::as_var) {
            if inference.is_named(var)
                || computed.iter().flat_map(Size::vars).any(|used| used == var)
                || inference.is_bounded_above(var)
            {
                continue;
            }
            let is_product = |node: &&&DraftNode| matches!(node.op, DraftOp::Core(Op::Lane(crate::ir::LaneOp::Mul)));
            let products = nodes
                .iter()
                .filter(is_product)
                .filter(|node| widths_in(inference, &[node.slot]) == [Size::var(var)])
                .count();
            let literals = nodes.iter().filter_map(|node| match &node.op {
                DraftOp::Integer { value, .. } if widths_in(inference, &[node.slot]) == [Size::var(var)] => {
                    Some(value.bits() as i64)
                }
                _ => None,
            });
            let room = literals.max().unwrap_or(0).max(31) + 1;
            inference.equate(&Size::var(var), &total.plus(room).times(1 + products as i64));
        }
    }
}

impl Draft {
    /// This body's nodes and all nested ones.
    pub fn collect<'s>(&'s self, nodes: &mut Vec<&'s DraftNode>) {
        for node in &self.nodes {
            nodes.push(node);
            if let DraftOp::Apply(.., inner) | DraftOp::Lanes(inner) = &node.op {
                inner.collect(nodes);
            }
        }
    }
}

/// Inference that has ended: it turns drafts into bodies.
pub struct Solution {
    inference: Inference,
    sizes: Vec<Size>,
    pub domain: Domain,
}

impl Solution {
    /// Every slot that will be asked about must have been closed.
    pub fn new(inference: Inference) -> Solution {
        let (domain, sizes) = inference.finish();
        Solution { inference, sizes, domain }
    }

    fn size(&self, size: &Size) -> Size {
        size.substitute(&|var: SizeVar| self.sizes[var.0].clone())
    }

    pub fn ty(&mut self, slot: Slot, span: Span) -> Parsed<Type> {
        let ty = self.inference.close(slot).map_leaves(&|leaf| {
            let element = match leaf.element().expect("a leaf has an element") {
                Scalar::Int(width) => Scalar::Int(self.size(width)),
                other => other.clone(),
            };
            match leaf {
                Type::Vector(lanes, _) => Type::Vector(self.size(lanes), element),
                _ => Type::Scalar(element),
            }
        });
        let minima = self.domain.minima();
        let is_too_wide = ty
            .leaves()
            .iter()
            .filter_map(|leaf| leaf.element())
            .any(|it| it.width().eval(&minima) > 4 * i64::from(limits::WIDTH));
        if is_too_wide || ty.lanes().eval(&minima) > limits::LANES.into() {
            return Err(Diagnostic::error(
                span,
                format!("this type is past the limits of {} bits and {} lanes", limits::WIDTH, limits::LANES),
            ));
        }
        Ok(ty)
    }

    pub fn body(&mut self, draft: &Draft, exit_span: Span) -> Parsed<Body> {
        let mut body = Body::default();
        for node in &draft.nodes {
            let ty = self.ty(node.slot, node.span)?;
            // A definition's text is elsewhere, so its faults are shown where it is used.
            let mut nested =
                |inner: &Draft| self.body(inner, node.span).map_err(|fault| Diagnostic { span: node.span, ..fault });
            let op = match &node.op {
                DraftOp::Apply(name, is_built_in, inner) => Op::Apply(Box::new(Expansion {
                    name: name.clone(),
                    is_built_in: *is_built_in,
                    body: nested(inner)?,
                })),
                DraftOp::Lanes(inner) => Op::Lanes(Box::new(nested(inner)?)),
                DraftOp::Core(Op::Size(size)) => Op::Size(self.size(size)),
                DraftOp::Core(op) => op.clone(),
                DraftOp::Integer { value, must_fit } => self.integer(value, *must_fit, &ty, node.span)?,
                DraftOp::Float(text) => {
                    let bits = ty.element().and_then(Scalar::format).and_then(|format| ieee::parse(format, text));
                    Op::Literal(bits.ok_or_else(|| Diagnostic::error(node.span, "this is not a valid float"))?.into())
                }
            };
            let operand_types: Vec<&Type> = node.args.iter().map(|&arg| &body[arg].ty).collect();
            if let Some(misuse) = op.misuse(node.flags, &operand_types, &ty) {
                return Err(Diagnostic::error(node.span, misuse));
            }
            body.push(Node {
                op,
                args: node.args.clone(),
                flags: node.flags,
                ty,
                name: node.name.clone(),
                span: node.span,
            });
        }
        body.end_block(Exit::Return(draft.results.clone()), exit_span);
        Ok(body)
    }

    /// Alive's convention: a literal rules out the widths that lack room for it and its sign.
    fn integer(&mut self, value: &BigInt, must_fit: bool, ty: &Type, span: Span) -> Parsed<Op> {
        if let Some(scalar) = ty.element().filter(|_| must_fit) {
            let width = scalar.width();
            let needed = Size::of(value.bits() as i64 + i64::from(value.sign() == Sign::Plus));
            if width.as_constant().is_none() {
                let condition = Condition::at_least(&width, &needed);
                if needed > Size::of(1) && !self.domain.conditions.contains(&condition) {
                    self.domain.conditions.push(condition);
                }
            } else if !word::fits(value, width.offset().clamp(1, u32::MAX.into()) as u32) {
                return Err(Diagnostic::error(
                    span,
                    format!("{value} does not fit in {}", scalar.render(&self.domain)),
                ));
            }
        }
        Ok(Op::Literal(value.clone()))
    }
}
