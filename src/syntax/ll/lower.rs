//! Lowers a function to a body, for the prover and the interpreter.

use rustc_hash::FxHashSet;

use super::annotations::Annotation;
use super::function::Function;
use super::header::Header;
use super::memory::{Layouts, Linker};
use super::module::Module;
use super::promises::Promises;
use super::reader::Reader;
use super::statements::{Role, Statement};
use super::types::TypeReader;
use crate::ir::memory::{MemoryOp, Storage};
use crate::ir::{
    Block, BlockId, Body, Condition, Domain, Exit, Node, Op, Relation, Side, Size, SizeVar, Span, Type, Value, word,
};
use crate::syntax::cursor::Cursor;
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::lexer::{Kind, Token};

pub struct Lowered {
    pub header: Header,
    pub body: Body,
    pub promises: Promises,
    pub hands_on_barrier: bool,
}

impl Lowered {
    /// With no `linker`, all that needs memory is unsupported.
    pub fn read(module: &Module, name: &str, domain: &mut Domain, linker: Option<&mut Linker>) -> Parsed<Lowered> {
        let tokens = module.tokens_of(name);
        let reader = Reader::whole(module, (name, &tokens), domain, linker)?;
        let hands_on_barrier = reader.hands_on_barrier();
        let Reader { function: Function { header, .. }, body, mut promises, always_returned, .. } = reader;
        if let Some(span) = header.attributes.odd_floats.filter(|_| body.computes_floats()) {
            return Err(Diagnostic::unsupported(span, "a floating-point environment other than the default"));
        }
        (promises.has_branches, promises.has_loop) = (body.blocks.len() > 1, body.has_loop());
        promises.own.extend(header.annotations("parameter"));
        promises.own.insert(Annotation::equal(header.function_type()).on("the function"));
        let is_kept =
            |it: &Annotation| always_returned.iter().any(|(number, _)| it.place == format!("parameter {}", number + 1));
        // These say something of what the body computes, and nothing of a body that keeps them by its form.
        for annotation in promises.own.extract_if(.., |it| it.name == "returned" || it.is_fast_math()) {
            let is_open = if annotation.name == "returned" { !is_kept(&annotation) } else { body.computes_floats() };
            promises.of_body.extend(is_open.then_some(annotation));
        }
        Ok(Lowered { header, body, promises, hands_on_barrier })
    }

    /// For a use that cannot take one.
    pub fn without_loop(self) -> Parsed<Lowered> {
        let closes_loop = |(own, block): &(usize, &Block)| block.exit.successors().iter().any(|next| next.0 <= *own);
        match self.body.blocks.iter().enumerate().find(closes_loop) {
            Some((_, block)) => Err(Diagnostic::unsupported(block.exit_span, "a loop")),
            None => Ok(self),
        }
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

impl<'m, 'a> Reader<'m, 'a> {
    pub fn whole(
        module: &'m Module<'a>,
        (name, tokens): (&str, &'m [Token<'a>]),
        domain: &'m mut Domain,
        linker: Option<&'m mut Linker>,
    ) -> Parsed<Self> {
        let mut types = TypeReader::new(module, domain);
        types.layouts = linker.as_ref().map(|linker| Layouts::new(linker.layout.clone()));
        let mut function = Function::read(&mut types, name, tokens)?;
        function.header.rule_out_null(module.definitions[name].name_span);
        if let Some(&block) = function.cfg.predecessors(0).first() {
            let label = function.branches(block).find(|label| function.block(label).is_ok_and(|it| it == 0));
            return Err(Diagnostic::error(label.expect("it branches there").span, "this branches to the entry block"));
        }
        let has_loop =
            function.cfg.back_edge().is_some() || linker.as_ref().is_some_and(|it| it.has_loop && !it.is_in_library);
        let mut reader = Reader::new(types, function);
        (reader.linker, reader.late_operands) = (linker, has_loop.then(Vec::new));
        reader.parameters()?;
        reader.blocks()?;
        reader.check_unreached_lifetimes()?;
        // It comes first, since it refuses too large a nest.
        if has_loop {
            reader.mark_progress()?;
        }
        reader.promises.scopes =
            std::mem::take(&mut reader.scope_mentions).in_loops(&reader.body, &reader.function.cfg);
        if has_loop {
            reader.close_loops()?;
        }
        Ok(reader)
    }

    fn parameters(&mut self) -> Parsed<()> {
        for (index, parameter) in self.function.header.parameters.clone().into_iter().enumerate() {
            let input = self.push(Op::Input(index), Vec::new(), parameter.ty, parameter.span);
            let value = self.passed_in_memory(input, &parameter.attributes, Some(index), parameter.span)?;
            let value = self.restrict(value, &parameter.attributes, parameter.span)?;
            self.define(parameter.key, parameter.name, value, parameter.span)?;
            self.always_returned.push((index, value));
        }
        Ok(())
    }

    fn blocks(&mut self) -> Parsed<()> {
        let statements = self.function.statements.iter();
        let written = statements.filter(|it| it.role == Role::Instruction && !it.is_implicit());
        let numbers: FxHashSet<usize> = written.filter_map(|it| it.name.as_ref()?.parse().ok()).collect();
        for block in 0..self.function.cfg.block_count() {
            for statement in self.function.blocks[block].clone() {
                self.user = BlockId(block);
                self.statement(statement, &numbers)?;
            }
        }
        Ok(())
    }

    /// Such a marker still makes its `alloca` dead until another starts it. That matters only in a target.
    fn check_unreached_lifetimes(&self) -> Parsed<()> {
        let is_target = self.linker.as_ref().is_some_and(|linker| linker.side == Side::Target);
        let is_scoped = |register: &Token| {
            let is_it = |node: &&Node| node.name.as_deref() == Some(register.text);
            let own = self.body.nodes.iter().find(is_it).and_then(|node| node.op.memory());
            matches!(own, Some(MemoryOp::Allocate(local)) if local.storage == Storage::Scoped)
        };
        let unreached = self.function.blocks[self.function.cfg.block_count()..].iter().cloned().flatten();
        for tokens in unreached.filter(|_| is_target).map(|statement| self.function.tokens(statement)) {
            let mut rest = tokens.iter().skip_while(|token| !token.text.contains("llvm.lifetime.start"));
            if let Some(register) = rest.find(|token| token.kind == Kind::Local).filter(|it| !is_scoped(it)) {
                return Err(Diagnostic::unsupported(register.span, "a lifetime that starts only where no run goes"));
            }
        }
        Ok(())
    }

    /// `numbers` are those that the text itself gives to registers.
    fn statement(&mut self, number: usize, numbers: &FxHashSet<usize>) -> Parsed<()> {
        let Statement { role, span: whole, .. } = self.function.statements[number];
        let cursor = &mut Cursor::new(self.function.tokens(number));
        match role {
            Role::Label | Role::UseList => return Ok(()),
            Role::Debug if cursor.peek().kind == Kind::Hash => {
                cursor.next();
                cursor.skip_group();
                return cursor.finish();
            }
            Role::Debug | Role::Instruction => {}
        }
        let first = self.body.nodes.len();
        if let Some(exit) = self.terminator(cursor)? {
            self.body.end_block(exit, cursor.since(whole));
            self.loop_metadata(cursor.rest())?;
            self.attachments(cursor, first)?;
            cursor.finish()?;
            return self.name(number, None, numbers);
        }
        let invoked =
            (cursor.peek().is("invoke") && self.linker.is_some()).then(|| self.invoke(cursor, whole)).transpose()?;
        let value = invoked.as_ref().map_or_else(|| self.instruction(cursor, whole), |(value, _)| Ok(*value))?;
        let span = cursor.since(whole);
        self.loop_metadata(if invoked.is_some() { cursor.rest() } else { &[] })?;
        let attributes = self.attachments(cursor, first)?;
        if !cursor.is_done() {
            return Err(cursor.misplaced("the end of the instruction"));
        }
        attributes.check(&self.body[value].ty)?;
        let unwound = invoked.as_ref().map(|(_, exit)| exit.operands()[0]);
        let value = self.restrict_unless(value, &attributes, unwound, span)?;
        self.name(number, (self.body[value].ty != Type::Void).then_some(value), numbers)?;
        invoked.into_iter().for_each(|(_, exit)| self.body.end_block(exit, span));
        Ok(())
    }

    /// Its result, and the branch on whether it has unwound.
    fn invoke(&mut self, cursor: &mut Cursor<'m, 'a>, start: Span) -> Parsed<(Value, Exit)> {
        let (value, unwound) = self.call_or_invoke(cursor, start)?;
        let default = cursor.expect("to").and_then(|()| self.label(cursor))?;
        let pad = cursor.expect("unwind").and_then(|()| self.label(cursor))?;
        Ok((value, Exit::Switch { on: unwound.expect("it is an `invoke`"), cases: vec![(1.into(), pad)], default }))
    }

    fn name(&mut self, number: usize, value: Option<Value>, numbers: &FxHashSet<usize>) -> Parsed<()> {
        let Statement { name, written, span, .. } = &self.function.statements[number];
        let register = Span { end: span.start + written.map_or(0, str::len), ..*span };
        match (name.clone(), written, value) {
            (None, _, None) => Ok(()),
            (_, Some(_), None) => Err(Diagnostic::error(register, "this instruction has no result to name")),
            (Some(key), Some(written), Some(value)) => {
                let name = format!("%{}", written[1..].trim_matches('"'));
                self.define(key.into_owned(), name, value, register)
            }
            // People forget that a value with no name takes a number, and use that number themselves.
            (Some(key), None, Some(_)) if key.parse().is_ok_and(|number| numbers.contains(&number)) => Ok(()),
            (Some(key), None, Some(value)) => self.define(key.to_string(), format!("%{key}"), value, *span),
            // The values were numbered before their types were read.
            _ => Err(Diagnostic::unsupported(*span, "leaving out the name of this instruction's value")),
        }
    }

    fn terminator(&mut self, cursor: &mut Cursor<'m, 'a>) -> Parsed<Option<Exit>> {
        let start = cursor.peek().span;
        let exit = if cursor.eat("unreachable") {
            Exit::Unreachable
        } else if cursor.eat("ret") {
            let ((expected, attributes), span, ty) =
                (self.function.header.result.clone(), cursor.peek().span, self.types.read(cursor)?);
            if ty != expected {
                return Err(Diagnostic::error(
                    span,
                    format!("this returns {}, but the function's type is {}", self.render(&ty), self.render(&expected)),
                ));
            }
            let value = (ty != Type::Void).then(|| self.operand(cursor, &ty)).transpose()?;
            self.always_returned.retain(|(_, parameter)| Some(*parameter) == value);
            let value = value.map(|value| self.restrict(value, &attributes, cursor.since(start))).transpose()?;
            if self.function.header.attributes.has("noreturn") {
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
        } else if cursor.eat("resume") {
            self.resume(cursor, start).map(|()| Exit::Unreachable)?
        } else if cursor.eat("switch") {
            self.switch(cursor)?
        } else {
            return Ok(None);
        };
        Ok(Some(exit))
    }

    fn switch(&mut self, cursor: &mut Cursor<'m, 'a>) -> Parsed<Exit> {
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

    fn label(&mut self, cursor: &mut Cursor<'m, 'a>) -> Parsed<BlockId> {
        cursor.expect("label")?;
        self.function.block(&cursor.next()).map(BlockId)
    }
}
