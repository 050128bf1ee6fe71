//! Reads one function into a body: its parameters, blocks and terminators.

use rustc_hash::{FxHashMap, FxHashSet};

use super::annotations::{self, Annotation, Change};
use super::attributes::ValueAttributes;
use super::blocks::Layout;
use super::call::OpenCall;
use super::header::{Header, key_or_number};
use super::module::Module;
use super::names::key;
use super::promises::Promises;
use super::types::TypeReader;
use crate::ir::{
    BlockId, Body, Condition, Domain, Exit, Flags, LaneOp, Node, Op, Relation, Restriction, Size, SizeVar, Span, Type,
    Value, word,
};
use crate::syntax::cursor::Cursor;
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::lexer::{Kind, Token};

pub struct Function {
    pub header: Header,
    pub body: Body,
    pub promises: Promises,
}

pub struct Reader<'m, 't, 'a> {
    pub types: TypeReader<'m, 'a>,
    pub header: Header,
    pub layout: Layout<'t, 'a>,
    pub body: Body,
    pub promises: Promises,
    /// The call to an unknown function that was read last, until its metadata has been.
    pub open_call: Option<OpenCall>,
    /// The parameters that each `ret` so far has returned.
    always_returned: Vec<Value>,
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
        let mut header = types.header(&mut cursor)?;
        header.rule_out_null(module.definitions[name].name_span);
        let (tokens, close) = module.body(name, cursor)?;
        let layout = Layout::of(tokens, header.first_unnamed, close)?;
        let assigned = tokens.windows(2).filter(|pair| pair[0].kind == Kind::Local && pair[1].is("="));
        let assigned = assigned.filter_map(|pair| key(&pair[0]).parse().ok()).collect();
        let mut reader = Reader { layout, assigned, ..Reader::new(types, header) };
        let parameters = reader.parameters()?;
        for block in 0..reader.layout.blocks.len() {
            reader.block(BlockId(block))?;
        }

        let Reader { header, body, mut promises, always_returned, .. } = reader;
        if let Some(span) = header.attributes.odd_floats.filter(|_| body.computes_floats()) {
            return Err(Diagnostic::unsupported(span, "a floating-point environment other than the default"));
        }
        promises.has_branches = body.blocks.len() > 1;
        promises.own.extend(header.annotations("parameter"));
        promises.own.insert(Annotation::equal(header.function_type()).on("the function"));
        let is_kept = |it: &Annotation| {
            (1..)
                .zip(&parameters)
                .any(|(number, value)| it.place == format!("parameter {number}") && always_returned.contains(value))
        };
        // These say something of what the body computes, and nothing of a body that keeps them by its form.
        for annotation in promises.own.extract_if(.., |it| it.name == "returned" || it.is_fast_math()) {
            let is_open = if annotation.name == "returned" { !is_kept(&annotation) } else { body.computes_floats() };
            promises.of_body.extend(is_open.then_some(annotation));
        }
        Ok(Function { header, body, promises })
    }

    pub fn signature(&self, domain: &Domain) -> String {
        let parameters: Vec<String> = self.header.parameters.iter().map(|it| it.ty.render(domain)).collect();
        format!("{} ({})", self.header.result.0.render(domain), parameters.join(", "))
    }

    /// Narrows the domain to what `vscale_range` promises.
    pub fn limit_scale(&self, domain: &mut Domain) {
        let written =
            self.promises.own.iter().find_map(|promise| promise.text.strip_prefix("vscale_range(")?.strip_suffix(')'));
        let Some(bounds) = written.filter(|_| !domain.vars.is_empty()) else { return };
        let bounds: Option<Vec<Size>> = bounds.split(", ").map(|it| it.parse::<u32>().ok().map(Size::of)).collect();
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
            open_call: None,
            always_returned: Vec::new(),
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

    fn parameters(&mut self) -> Parsed<Vec<Value>> {
        for (index, parameter) in self.header.parameters.clone().into_iter().enumerate() {
            let input = self.push(Op::Input(index), Vec::new(), parameter.ty, parameter.span);
            let value = self.restrict(input, &parameter.attributes, parameter.span);
            self.define(parameter.key, parameter.name, value, parameter.span)?;
            self.always_returned.push(value);
        }
        Ok(self.always_returned.clone())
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

    fn define(&mut self, key: String, name: String, value: Value, span: Span) -> Parsed<()> {
        if self.registers.insert(key, (value, BlockId(self.body.blocks.len()))).is_some() {
            return Err(Diagnostic::error(span, format!("`{name}` is defined twice")));
        }
        self.body.nodes[value.0].name = Some(name);
        Ok(())
    }

    pub fn register(&self, token: Token, ty: &Type) -> Parsed<Value> {
        let fault = |message: String| Diagnostic::error(token.span, format!("`{}` {message}", token.text));
        match self.registers.get(&*key(&token)) {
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
        let (mut cursor, numbers) = (Cursor::new(self.layout.blocks[block.0]), self.layout.numbers[block.0].clone());
        self.unnamed = numbers.start;
        loop {
            self.user = block;
            let first = cursor.peek();
            if first.text.starts_with("#dbg_") {
                cursor.next();
                cursor.skip_group();
            } else if let Some(exit) = self.terminator(&mut cursor)? {
                self.body.end_block(exit, cursor.since(first.span));
                self.attachments(&mut cursor)?;
                // The blocks were numbered before their instructions were read.
                if self.unnamed != numbers.end && self.layout.has_unnamed_blocks {
                    return Err(Diagnostic::unsupported(first.span, "this mix of unnamed values and unnamed blocks"));
                }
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
        let value = self.instruction(cursor, first.span)?;
        let (span, attributes) = (cursor.since(first.span), self.attachments(cursor)?);
        if !cursor.peek().starts_line
            && cursor.peek().kind != Kind::Local
            && !super::instruction::is_opcode(cursor.peek())
        {
            return Err(cursor.unexpected("the end of the instruction"));
        }
        attributes.check(&self.body[value].ty)?;
        let value = self.restrict(value, &attributes, span);
        match (register, &self.body[value].ty) {
            (None, Type::Void) => return Ok(()),
            (Some(register), Type::Void) => {
                return Err(Diagnostic::error(register.span, "this instruction has no result to name"));
            }
            _ => {}
        }
        // People forget that a value with no name takes a number, and use that number themselves.
        let is_taken = register.is_none() && self.assigned.contains(&self.unnamed);
        let key = key_or_number(register.as_ref(), &mut self.unnamed);
        let name = format!("%{}", register.map_or(key.as_str(), |it| it.name()));
        if is_taken { Ok(()) } else { self.define(key, name, value, first.span) }
    }

    /// The metadata after an instruction. That which has a meaning acts as an attribute does.
    pub fn attachments(&mut self, cursor: &mut Cursor<'t, 'a>) -> Parsed<ValueAttributes> {
        let (mut attributes, mut others, mut written) = (ValueAttributes::default(), Vec::new(), Vec::new());
        while cursor.peek().is(",") && cursor.ahead(1).kind == Kind::Metadata {
            cursor.next();
            let (mut operand, annotation) = (cursor.clone(), self.types.attachment(cursor));
            let kind = operand.next();
            written.extend(
                (annotation.change != Change::Either).then(|| (annotation.name.clone(), kind.span.start.to_string())),
            );
            match kind.text {
                "!range" => {
                    let (ranges, ty) = self.types.ranges(&mut operand)?;
                    attributes.restrictions.push((Restriction::Ranges(ranges), Some(ty), kind.span));
                }
                "!noundef" => attributes.is_noundef = true,
                _ => others.extend((annotation.change != Change::Either).then_some(annotation)),
            }
        }
        others.extend(annotations::repeated(written));
        match self.open_call.take() {
            Some(call) => self.close_call(call, others),
            None => self.promises.of_body.extend(others),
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
            self.always_returned.retain(|parameter| Some(*parameter) == value);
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
