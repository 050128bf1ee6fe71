//! The state with which a function's instructions become nodes.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::annotations::{self, Annotation, Change};
use super::attributes::ValueAttributes;
use super::function::Function;
use super::names::key;
use super::promises::Promises;
use super::types::TypeReader;
use crate::ir::{BlockId, Body, Node, Op, Restriction, Span, Type, Value};
use crate::syntax::cursor::Cursor;
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::lexer::{Kind, Token};

pub struct Reader<'m, 'a> {
    pub types: TypeReader<'m, 'a>,
    pub function: Function<'m, 'a>,
    pub body: Body,
    pub promises: Promises,
    /// The call to an unknown function that was read last, until its metadata has been.
    pub open_call: Option<OpenCall>,
    /// The parameters that each `ret` so far has returned.
    pub always_returned: Vec<Value>,
    registers: FxHashMap<String, (Value, BlockId)>,
    /// The block in which an operand must be available: for a phi, the predecessor.
    pub user: BlockId,
    /// If `Some`, instructions are read on their own: each register or constant expression is an input, listed here.
    pub free: Option<Vec<Token<'a>>>,
}

/// A call to an unknown function, whose metadata is yet to be read.
pub struct OpenCall {
    pub node: Value,
    /// Of its arguments and its result, without the operands of bundles.
    pub types: String,
    pub annotations: BTreeSet<Annotation>,
}

impl<'m, 'a> Reader<'m, 'a> {
    pub fn new(types: TypeReader<'m, 'a>, function: Function<'m, 'a>) -> Self {
        Reader {
            types,
            function,
            body: Body::default(),
            promises: Promises::default(),
            open_call: None,
            always_returned: Vec::new(),
            registers: FxHashMap::default(),
            user: BlockId(0),
            free: None,
        }
    }

    pub fn push(&mut self, op: Op, args: Vec<Value>, ty: Type, span: Span) -> Value {
        self.body.push(Node::new(op, args, ty, span))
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

    pub fn define(&mut self, key: String, name: String, value: Value, span: Span) -> Parsed<()> {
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
            Some(&(_, block)) if !self.function.cfg.dominates(block.0, self.user.0) => {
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

    /// The metadata after an instruction. That which has a meaning acts as an attribute does.
    pub fn attachments(&mut self, cursor: &mut Cursor<'m, 'a>) -> Parsed<ValueAttributes> {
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
}
