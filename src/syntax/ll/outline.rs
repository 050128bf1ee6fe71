//! Any function, loops and memory included, as statements that are read one at a time.
//! Those that compute on numbers have a meaning; of the others, only the registers are found.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::annotations::Annotation;
use super::flow::Flow;
use super::function::Reader;
use super::header::Parameter;
use super::instruction::UNSUPPORTED;
use super::module::Module;
use super::names::key;
use super::statements::{self, Role, Statement};
use super::types::{TypeReader, starts_type};
use crate::ir::{Body, Domain, Node, Op, Scalar, Span, Type, Value};
use crate::syntax::cursor::Cursor;
use crate::syntax::diagnostic::{Diagnostic, Parsed, Severity};
use crate::syntax::lexer::{Kind, Token};

const UNMODELLED: [&str; 6] = ["phi", "ret", "br", "switch", "unreachable", "musttail"];

pub struct Outline<'m, 'a> {
    reader: Reader<'m, 'm, 'a>,
    tokens: &'m [Token<'a>],
    pub statements: Vec<Statement<'a>>,
    /// Numbers each register and label: the statement that defines it or, past those, the parameter.
    pub definitions: FxHashMap<String, usize>,
    /// Each block's statements, with whether control can reach it. A reached block comes after those that dominate it.
    pub blocks: Vec<(Range<usize>, bool)>,
    pub flow: Flow,
    /// What follows one of its calls may run again, as after `setjmp`.
    pub may_resume: bool,
}

/// One instruction's nodes.
pub struct Modelled<'o> {
    pub body: &'o Body,
    pub result: Value,
    /// Where each input is written and, unless it is a constant expression, what defines it.
    pub inputs: Vec<(Span, Option<usize>)>,
    /// An attribute or metadata promises more than the nodes say.
    pub is_annotated: bool,
}

impl<'m, 'a> Outline<'m, 'a> {
    /// `domain` is where the scale of any scalable vector is declared.
    pub fn of(module: &'m Module<'a>, name: &str, domain: &'m mut Domain) -> Parsed<Self> {
        let mut cursor = module.function(name).expect("the caller found the function");
        let mut types = TypeReader::new(module, domain);
        types.is_lenient = true;
        let header = types.header(&mut cursor)?;
        types.is_lenient = false;
        let (tokens, close) = module.body(name, cursor)?;

        let statements = statements::split(tokens, header.first_unnamed, close)?;
        let mut definitions = FxHashMap::with_capacity_and_hasher(statements.len(), Default::default());
        let defined = statements.iter().map(|statement| (statement.name.as_ref(), statement.span));
        let given = header.parameters.iter().map(|it| (Some(&it.key), it.span));
        for (number, (name, span)) in defined.chain(given).enumerate() {
            if let Some(name) = name
                && definitions.insert(name.clone(), number).is_some()
            {
                return Err(Diagnostic::error(span, format!("`%{name}` is defined twice")));
            }
        }
        let mut reader = Reader::new(types, header);
        reader.free = Some(Vec::new());
        let mut outline = Outline {
            reader,
            tokens,
            statements,
            definitions,
            blocks: Vec::new(),
            flow: Flow::default(),
            may_resume: module.may_resume(name),
        };
        outline.order_blocks()?;
        Ok(outline)
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.reader.header.parameters
    }

    /// Whether float operations here mean what they do in rules, and may be made.
    pub fn has_usual_floats(&self) -> bool {
        let attributes = &self.reader.header.attributes;
        attributes.odd_floats.is_none()
            && !attributes.has("noimplicitfloat")
            && !attributes.all.iter().any(Annotation::is_fast_math)
    }

    pub(super) fn tokens(&self, statement: usize) -> &'m [Token<'a>] {
        &self.tokens[self.statements[statement].tokens.clone()]
    }

    pub(super) fn definition(&self, register: &Token) -> Parsed<usize> {
        self.definitions.get(&*key(register)).copied().ok_or_else(|| {
            Diagnostic::error(register.span, format!("`{}` is not defined", register.text))
                .suggest(register.name(), self.definitions.keys().map(|name| &**name))
        })
    }

    /// Reverse post-order, and then the blocks that are never reached.
    fn order_blocks(&mut self) -> Parsed<()> {
        let count = self.statements.len();
        let starts: Vec<usize> = (0..count).filter(|&at| self.statements[at].role == Role::Label).collect();
        let range = |block: usize| starts[block]..starts.get(block + 1).copied().unwrap_or(count);
        let successors = (0..starts.len()).map(|block| {
            let pairs = range(block).flat_map(|statement| self.tokens(statement).windows(2));
            let labels = pairs.filter(|pair| pair[1].kind == Kind::Local && pair[0].is("label"));
            let blocks = labels.map(|pair| {
                let start = self.definitions.get(&*key(&pair[1])).and_then(|start| starts.binary_search(start).ok());
                start.ok_or_else(|| Diagnostic::error(pair[1].span, format!("there is no block `{}`", pair[1].text)))
            });
            blocks.collect::<Parsed<Vec<usize>>>()
        });
        let branches: Vec<Vec<usize>> = successors.collect::<Parsed<_>>()?;
        let mut successors = branches.clone();
        let (mut is_reached, mut path, mut order) = (vec![false; starts.len()], vec![0], Vec::new());
        is_reached[0] = true;
        while let Some(&block) = path.last() {
            match successors[block].pop() {
                Some(next) if !std::mem::replace(&mut is_reached[next], true) => path.push(next),
                Some(_) => {}
                None => order.extend(path.pop()),
            }
        }
        let mut places = vec![0; starts.len()];
        order.iter().rev().enumerate().for_each(|(place, &block)| places[block] = place);
        self.flow = Flow::new(
            order.iter().rev().map(|&block| branches[block].iter().map(|&next| places[next]).collect()).collect(),
        );
        let others = (0..starts.len()).filter(|&block| !is_reached[block]);
        self.blocks = order.into_iter().rev().chain(others).map(|block| (range(block), is_reached[block])).collect();
        Ok(())
    }

    /// `None` if the statement is anything but a computation on integers and floats of fixed size.
    pub fn model(&mut self, statement: usize) -> Parsed<Option<Modelled<'_>>> {
        let tokens = self.tokens(statement);
        let Some(opcode) = tokens.first().filter(|_| self.statements[statement].role == Role::Instruction) else {
            return Ok(None);
        };
        let is_call = ["call", "tail", "notail"].contains(&opcode.text);
        let callee = || tokens.iter().find(|token| token.kind == Kind::Global).map(key).unwrap_or_default();
        let takes_numbers = || !tokens.iter().any(|token| token.is("ptr") || token.is("*") || token.is("void"));
        if UNMODELLED.contains(&opcode.text)
            || UNSUPPORTED.contains(&opcode.text)
            || is_call && !(callee().starts_with("llvm.") && takes_numbers())
        {
            return Ok(None);
        }
        self.reader.body.nodes.clear();
        self.reader.promises.of_body.clear();
        self.reader.free.iter_mut().for_each(Vec::clear);
        let mut cursor = Cursor::new(tokens);
        let result = match self.reader.instruction(&mut cursor, opcode.span) {
            Err(fault) if fault.severity == Severity::Unsupported => return Ok(None),
            result => result?,
        };
        if !(cursor.is_done() || cursor.peek().is(",") && cursor.ahead(1).kind == Kind::Metadata) {
            return Err(cursor.unexpected("the end of the instruction"));
        }
        let metadata = cursor.rest();
        let Ok(attributes) = self.reader.attachments(&mut cursor) else { return Ok(None) };
        let is_valid = attributes.check(&self.reader.body[result].ty).is_ok();
        if !is_valid || !self.reader.promises.of_body.iter().all(Annotation::may_be_dropped) {
            return Ok(None);
        }
        let result = self.reader.restrict(result, &attributes, self.reader.body[result].span);
        let (body, has_odd_floats) = (&self.reader.body, self.reader.header.attributes.odd_floats.is_some());
        // `llvm.expect` is a copy, but one that tells a later pass something.
        let is_plain = |node: &Node| match node.op {
            Op::NoUndef => true,
            // A size is `vscale`, which only the run knows.
            Op::Copy | Op::Call(_) | Op::Size(_) => false,
            Op::Lane(op) | Op::Reduce(op) if has_odd_floats && op.takes_floats() => false,
            _ => is_numeric(&node.ty) && !(has_odd_floats && node.ty.element().is_some_and(|it| it.format().is_some())),
        };
        if !body.nodes.iter().all(is_plain) {
            return Ok(None);
        }
        let is_annotated = body.nodes.iter().any(|node| matches!(node.op, Op::NoUndef | Op::Restrict(_)))
            || !self.reader.promises.of_body.is_empty()
            || metadata.windows(2).any(|pair| pair[0].is(",") && pair[1].text != "!dbg");
        Ok(Some(Modelled { body, result, inputs: self.inputs()?, is_annotated }))
    }

    /// The register or constant of type `ty` at `cursor`.
    pub(super) fn model_operand(&mut self, cursor: &mut Cursor<'m, 'a>, ty: &Type) -> Parsed<Modelled<'_>> {
        self.reader.body.nodes.clear();
        self.reader.free.iter_mut().for_each(Vec::clear);
        let result = self.reader.operand(cursor, ty)?;
        Ok(Modelled { body: &self.reader.body, result, inputs: self.inputs()?, is_annotated: false })
    }

    fn inputs(&self) -> Parsed<Vec<(Span, Option<usize>)>> {
        let definition = |input: &Token| (input.kind == Kind::Local).then(|| self.definition(input)).transpose();
        self.reader.free.iter().flatten().map(|input| Ok((input.span, definition(input)?))).collect()
    }

    /// Each register that a statement reads, with what defines it.
    pub fn operands(&self, statement: usize) -> impl Iterator<Item = Parsed<(Span, usize)>> {
        let (tokens, mut depth) = (self.tokens(statement), 0);
        tokens.iter().enumerate().filter_map(move |(index, token)| {
            depth += token.nesting();
            if token.kind != Kind::Local || index >= 4 && tokens[index - 4].is("blockaddress") {
                return None;
            }
            // A type may share its name with a register, which comes after a type or an attribute.
            let before = &tokens[index.saturating_sub(1)];
            let follows_type = match depth {
                0 => starts_type(*before) && before.kind == Kind::Word || [">", "}", ","].contains(&before.text),
                _ => !["(", ",", "x", "{"].contains(&before.text),
            };
            let is_type = self.reader.types.module.named(token).is_some()
                && !(follows_type && self.definitions.contains_key(&*key(token)) && !is_typing(tokens, index));
            (!is_type).then(|| Ok((token.span, self.definition(token)?)))
        })
    }

    /// Whether a load's or a call's value is neither undef nor poison.
    pub fn is_noundef(&self, statement: usize) -> bool {
        let tokens = self.tokens(statement);
        let mut before_type = tokens.iter().take_while(|token| !starts_type(**token));
        before_type.any(|token| token.is("noundef")) || tokens.iter().any(|token| token.text == "!noundef")
    }

    /// The `, !dbg !5` of a statement, if it names its place in the source.
    pub fn location(&self, statement: usize) -> Option<Span> {
        let mut triples = self.tokens(statement).windows(3);
        let found =
            triples.rfind(|it| it[1].text == "!dbg" && it[2].text.trim_start_matches('!').parse::<u64>().is_ok())?;
        Some(found[0].span.to(found[2].span))
    }
}

/// Whether the token at `index` is followed by the value that it is the type of.
fn is_typing(tokens: &[Token], index: usize) -> bool {
    tokens.get(index + 1).is_some_and(|next| ![",", ")", "]", "to"].contains(&next.text))
}

fn is_numeric(ty: &Type) -> bool {
    match ty {
        Type::Scalar(scalar) => *scalar != Scalar::Pointer,
        Type::Vector(lanes, scalar) => *scalar != Scalar::Pointer && lanes.as_constant().is_some(),
        Type::Struct(fields) => fields.iter().all(|field| field.element().is_some() && is_numeric(field)),
        Type::Void | Type::Array(..) => false,
    }
}
