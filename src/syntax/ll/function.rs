//! Reads one function into a body: its parameters, blocks and terminators.

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::cursor::Cursor;
use super::super::diagnostic::{Diagnostic, Parsed};
use super::super::lexer::{Kind, Token};
use super::attributes::{Header, ValueAttributes};
use super::blocks::Layout;
use super::module::Module;
use super::promises::Promises;
use super::types::TypeReader;
use crate::ir::{
    BlockId, Body, Condition, Domain, Exit, Flags, LaneOp, Node, Op, Relation, Size, SizeVar, Span, Type, Value, word,
};

/// Metadata that makes a value poison or imprecise.
const UNMODELLED: [&str; 7] =
    ["!fpmath", "!nofpclass", "!nonnull", "!align", "!dereferenceable", "!dereferenceable_or_null", "!callees"];
/// Metadata that makes some of a callee's accesses UB.
const ABOUT_MEMORY: [&str; 5] = ["!tbaa", "!tbaa.struct", "!alias.scope", "!noalias", "!noalias.addrspace"];

pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub is_noundef: bool,
}

pub struct Function {
    pub parameters: Vec<Parameter>,
    result: Type,
    pub body: Body,
    pub promises: Promises,
}

pub struct Reader<'m, 't, 'a> {
    pub types: TypeReader<'m, 'a>,
    pub header: Header,
    pub layout: Layout<'t, 'a>,
    pub body: Body,
    pub promises: Promises,
    registers: FxHashMap<String, (Value, BlockId)>,
    unnamed: usize,
    /// The numbers that the text itself gives to registers.
    assigned: FxHashSet<usize>,
    /// The block in which an operand must be available: for a phi, the predecessor.
    pub user: BlockId,
    /// If `Some`, instructions are read on their own: each register or constant expression is an input, listed here.
    pub free: Option<Vec<Token<'a>>>,
    /// The result type of each operation that has been checked, by its operand types and any written result type.
    pub typed: FxHashMap<(LaneOp, Flags, Vec<Type>), Type>,
}

impl Function {
    pub fn read<'a>(module: &Module<'a>, name: &str, domain: &mut Domain) -> Parsed<Function> {
        let mut cursor = module.function(name).expect("the caller found the function");
        let mut types = TypeReader::new(module, domain);
        let header = types.header(&mut cursor)?;
        let (tokens, close) = module.body(name, cursor)?;
        let parameters: Vec<Parameter> = (header.parameter_names().into_iter().zip(&header.parameters))
            .map(|(name, (ty, attributes, ..))| Parameter {
                name: format!("%{name}"),
                ty: ty.clone(),
                is_noundef: attributes.is_noundef,
            })
            .collect();
        let unnamed = header.first_unnamed();
        let layout = Layout::of(tokens, unnamed, close)?;
        let unnamed = unnamed + usize::from(tokens[0].kind != Kind::Label);
        let assigned = tokens.windows(2).filter(|pair| pair[0].kind == Kind::Local && pair[1].is("="));
        let assigned = assigned.filter_map(|pair| pair[0].name().parse().ok()).collect();
        let mut reader = Reader { layout, unnamed, assigned, ..Reader::new(types, header) };
        reader.parameters(&parameters)?;
        for block in 0..reader.layout.blocks.len() {
            reader.block(BlockId(block))?;
        }

        let Reader { header, body, mut promises, .. } = reader;
        let computes_floats = |node: &Node| matches!(node.op, Op::Lane(op) | Op::Reduce(op) if op.takes_floats());
        if let Some(span) = header.attributes.odd_floats.filter(|_| body.contains(&computes_floats)) {
            return Err(Diagnostic::unsupported(span, "a floating-point environment other than the default"));
        }
        promises.function = header.attributes.promises();
        promises.note_convention(String::new(), header.values());
        promises.values.extend(header.result.1.others);
        Ok(Function { parameters, result: header.result.0, body, promises })
    }

    pub fn signature(&self, domain: &Domain) -> String {
        let parameters: Vec<String> = self.parameters.iter().map(|parameter| parameter.ty.render(domain)).collect();
        format!("{} ({})", self.result.render(domain), parameters.join(", "))
    }

    /// Narrows the domain to what `vscale_range` promises.
    pub fn limit_scale(&self, domain: &mut Domain) {
        let written =
            self.promises.function.iter().find_map(|promise| promise.strip_prefix("vscale_range(")?.strip_suffix(')'));
        let Some(bounds) = written.filter(|_| !domain.vars.is_empty()) else { return };
        let bounds: Option<Vec<Size>> = bounds.split(',').map(|it| it.parse::<u32>().ok().map(Size::of)).collect();
        let Some(bounds) = bounds else { return };
        let scale = Size::var(SizeVar(0));
        domain.conditions.extend(bounds.first().map(|least| Condition::at_least(&scale, least)));
        domain
            .conditions
            .extend(bounds.last().filter(|most| **most != Size::of(0)).map(|most| Condition::at_least(most, &scale)));
        domain.conditions.push(Condition { size: scale, relation: Relation::PowerOfTwo });
    }
}

impl<'m, 't, 'a> Reader<'m, 't, 'a> {
    pub fn new(types: TypeReader<'m, 'a>, header: Header) -> Self {
        Reader {
            types,
            header,
            layout: Layout::default(),
            body: Body::default(),
            promises: Promises::default(),
            registers: FxHashMap::default(),
            unnamed: 0,
            assigned: FxHashSet::default(),
            user: BlockId(0),
            free: None,
            typed: FxHashMap::default(),
        }
    }

    pub fn push(&mut self, op: Op, args: Vec<Value>, ty: Type, span: Span) -> Value {
        self.body.push(Node::new(op, args, ty, span))
    }

    fn parameters(&mut self, parameters: &[Parameter]) -> Parsed<()> {
        for (index, (ty, attributes, _, span)) in self.header.parameters.clone().into_iter().enumerate() {
            let input = self.push(Op::Input(index), Vec::new(), ty, span);
            let value = self.restrict(input, &attributes, span);
            self.promises
                .values
                .extend(attributes.others.iter().map(|attribute| format!("{attribute}` on `parameter {}", index + 1)));
            self.define(&parameters[index].name[1..], value, span)?;
        }
        Ok(())
    }

    /// Applies the attributes that have a meaning: those that make poison, then `noundef`.
    pub fn restrict(&mut self, mut value: Value, attributes: &ValueAttributes, span: Span) -> Value {
        for (restriction, ..) in &attributes.restrictions {
            value = self.push(Op::Restrict(restriction.clone()), vec![value], self.body[value].ty.clone(), span);
        }
        if attributes.is_noundef {
            self.push(Op::NoUndef, vec![value], Type::Void, span);
        }
        value
    }

    fn define(&mut self, name: &str, value: Value, span: Span) -> Parsed<()> {
        self.body.nodes[value.0].name = Some(format!("%{name}"));
        match self.registers.insert(name.to_owned(), (value, BlockId(self.body.blocks.len()))) {
            Some(_) => Err(Diagnostic::error(span, format!("`%{name}` is defined twice"))),
            None => Ok(()),
        }
    }

    pub fn register(&self, token: Token, ty: &Type) -> Parsed<Value> {
        let fault = |message: String| Diagnostic::error(token.span, format!("`{}` {message}", token.text));
        match self.registers.get(token.name()) {
            None => Err(fault("is not defined before this use".to_owned())
                .suggest(token.text, self.body.nodes.iter().filter_map(|node| node.name.as_deref()))),
            Some(&(_, block)) if !self.layout.dominates(block, self.user) => {
                Err(fault("is not defined on every path to this use".to_owned()))
            }
            Some(&(value, _)) if self.body[value].ty != *ty => Err(fault(format!(
                "has type {}, but {} is expected here",
                self.render(&self.body[value].ty),
                self.render(ty)
            ))),
            Some(&(value, _)) => Ok(value),
        }
    }

    pub fn render(&self, ty: &Type) -> String {
        ty.render(self.types.domain)
    }

    fn block(&mut self, block: BlockId) -> Parsed<()> {
        let mut cursor = Cursor::new(self.layout.blocks[block.0]);
        loop {
            self.user = block;
            let first = cursor.peek();
            if first.kind == Kind::Hash {
                cursor.next();
                cursor.skip_group();
            } else if let Some(exit) = self.terminator(&mut cursor)? {
                self.body.end_block(exit, cursor.since(first.span));
                self.attachments(&mut cursor, false)?;
                return cursor.finish();
            } else if cursor.is_done() {
                return Err(Diagnostic::error(
                    first.span,
                    "this block does not end with `ret`, `br`, `switch` or `unreachable`",
                ));
            } else {
                self.statement(&mut cursor)?;
            }
        }
    }

    fn statement(&mut self, cursor: &mut Cursor<'t, 'a>) -> Parsed<()> {
        let first = cursor.peek();
        let register = (first.kind == Kind::Local).then(|| cursor.next());
        if register.is_some() {
            cursor.expect("=")?;
        }
        let (known, value) = (self.body.nodes.len(), self.instruction(cursor, first.span)?);
        let is_call = self.body.nodes[known..].iter().any(|node| matches!(node.op, Op::Call(_)));
        let (span, attributes) = (cursor.since(first.span), self.attachments(cursor, is_call)?);
        if !cursor.peek().starts_line
            && cursor.peek().kind != Kind::Local
            && !super::instruction::is_opcode(cursor.peek())
        {
            return Err(cursor.unexpected("the end of the instruction"));
        }
        attributes.check(&self.body[value].ty)?;
        let value = self.restrict(value, &attributes, span);
        let name = match (register, &self.body[value].ty) {
            (None, Type::Void) => return Ok(()),
            (Some(register), Type::Void) => {
                return Err(Diagnostic::error(register.span, "this instruction has no result to name"));
            }
            (Some(register), _) => register.name().to_owned(),
            // With several blocks the count may be off, which only matters if the value is used.
            (None, _) if self.registers.contains_key(&self.unnamed.to_string()) || self.layout.blocks.len() > 1 => {
                return Ok(());
            }
            (None, _) => self.unnamed.to_string(),
        };
        let is_taken = register.is_none() && self.assigned.contains(&self.unnamed);
        self.unnamed = name.parse().map_or(self.unnamed, |number: usize| number.saturating_add(1));
        if is_taken {
            return Ok(());
        }
        self.define(&name, value, first.span)
    }

    /// The metadata after an instruction. That which has a meaning acts as an attribute does.
    fn attachments(&mut self, cursor: &mut Cursor<'t, 'a>, is_call: bool) -> Parsed<ValueAttributes> {
        let mut attributes = ValueAttributes::default();
        while cursor.peek().is(",") && cursor.ahead(1).kind == Kind::Metadata {
            cursor.next();
            let kind = cursor.next();
            match kind.text {
                "!range" => {
                    let (ranges, ty) = self.types.ranges(cursor)?;
                    attributes.restrictions.push((crate::ir::Restriction::Ranges(ranges), ty, kind.span));
                    continue;
                }
                "!noundef" => attributes.is_noundef = true,
                text if UNMODELLED.contains(&text) || is_call && ABOUT_MEMORY.contains(&text) => {
                    return Err(Diagnostic::unsupported(kind.span, format_args!("`{}`", kind.text)));
                }
                _ => {}
            }
            cursor.next();
            if cursor.peek().is_joined && cursor.peek().nesting() > 0 {
                cursor.skip_group();
            }
        }
        Ok(attributes)
    }

    fn terminator(&mut self, cursor: &mut Cursor<'t, 'a>) -> Parsed<Option<Exit>> {
        let start = cursor.peek().span;
        let exit = if cursor.eat("unreachable") {
            Exit::Unreachable
        } else if cursor.eat("ret") {
            let ((expected, attributes), span, ty) =
                (self.header.result.clone(), cursor.peek().span, self.types.read(cursor)?);
            if ty != expected {
                return Err(Diagnostic::error(
                    span,
                    format!("this returns {}, but the function's type is {}", self.render(&ty), self.render(&expected)),
                ));
            }
            let value = (ty != Type::Void).then(|| self.operand(cursor, &ty)).transpose()?;
            let value = value.map(|value| self.restrict(value, &attributes, cursor.since(start)));
            if self.header.attributes.has("noreturn") {
                Exit::Unreachable
            } else {
                Exit::Return(value.into_iter().collect())
            }
        } else if cursor.peek().is("br") && cursor.ahead(1).is("label") {
            cursor.next();
            Exit::Jump(self.label(cursor)?)
        } else if cursor.eat("br") {
            cursor.expect("i1")?;
            let on = self.operand(cursor, &Type::int(1))?;
            let [then, default] = [
                cursor.expect(",").and_then(|()| self.label(cursor))?,
                cursor.expect(",").and_then(|()| self.label(cursor))?,
            ];
            Exit::Switch { on, cases: vec![(1.into(), then)], default }
        } else if cursor.eat("switch") {
            self.switch(cursor)?
        } else {
            return Ok(None);
        };
        Ok(Some(exit))
    }

    fn switch(&mut self, cursor: &mut Cursor<'t, 'a>) -> Parsed<Exit> {
        let span = cursor.peek().span;
        let on = self.typed_operand(cursor)?;
        let ty = self.body[on].ty.clone();
        let Type::Scalar(crate::ir::Scalar::Int(width)) = &ty else {
            return Err(Diagnostic::error(span, "`switch` needs an integer"));
        };
        let default = cursor.expect(",").and_then(|()| self.label(cursor))?;
        let mut cases = indexmap::IndexMap::new();
        cursor.expect("[")?;
        while !cursor.eat("]") {
            let (span, case) = (cursor.peek().span, self.typed_operand(cursor)?);
            let value = match &self.body[case].op {
                Op::Literal(value) if self.body[case].ty == ty => word::wrap(value, width.fixed()).into(),
                _ => {
                    return Err(Diagnostic::error(
                        span,
                        format!("a case must be a constant of type {}", self.render(&ty)),
                    ));
                }
            };
            if cases.insert(value, cursor.expect(",").and_then(|()| self.label(cursor))?).is_some() {
                return Err(Diagnostic::error(span, "this case is listed twice"));
            }
        }
        Ok(Exit::Switch { on, cases: cases.into_iter().collect(), default })
    }

    fn label(&mut self, cursor: &mut Cursor<'t, 'a>) -> Parsed<BlockId> {
        cursor.expect("label")?;
        Ok(self
            .layout
            .block(cursor.take(Kind::Local, "a block's label")?)?
            .expect("a reached block's successors are reached"))
    }
}
