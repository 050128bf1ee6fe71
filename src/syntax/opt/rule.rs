//! Turns a parsed rule into rewrites: one for each float type and byte order that it leaves open.

use super::ast::{Expr, Rule, Statement};
use super::definition::Definitions;
use super::draft::{Builder, DraftOp, Part, Scope, Solution};
use super::precondition::single_use;
use super::sets::Choices;
use crate::ir::{Body, Firing, Inference, Input, InputKind, LaneOp, Mismatch, Op, Rewrite, Size, Span, Value, limits};
use crate::syntax::diagnostic::{At, Diagnostic, Parsed};
use crate::syntax::lexer::Token;

type SpelledWidths = Vec<(String, u32)>;

/// What one side defines and returns.
#[derive(Default)]
struct Outputs<'a> {
    registers: Vec<(Token<'a>, Value)>,
    returned: Option<(Vec<Value>, Span)>,
}

/// Also returns the widths that the rule spells out. With `erase`, those become variables.
pub fn elaborate<'a>(
    rule: &Rule<'a>,
    definitions: &Definitions<'a>,
    choices: &Choices,
    erase: bool,
) -> Parsed<(Vec<Rewrite>, SpelledWidths)> {
    let mut builder = Builder::new(Inference::default(), Some(definitions), erase);
    for statement in rule.source.iter().chain(&rule.target) {
        expressions(statement).iter().try_for_each(|expr| builder.declare_sizes(expr))?;
    }
    let source = builder.side(&rule.source)?;
    builder.scope.part = Part::Precondition;
    let before_constants = builder.scope.draft.nodes.len();
    rule.computed.iter().try_for_each(|(name, expr)| builder.computed_constant(*name, expr))?;
    let of_constants = before_constants..builder.scope.draft.nodes.len();
    let mut conjuncts = rule.precondition.as_ref().map_or(Ok(Vec::new()), |expr| builder.precondition(expr))?;
    let before_guard = builder.scope.draft.nodes.len();
    let guard = rule.guard.as_ref().map(|expr| builder.claim(expr, true)).transpose()?;
    builder.source = std::mem::replace(&mut builder.scope, Scope { part: Part::Target, ..Scope::default() });
    let target = builder.side(&rule.target)?;
    for condition in &rule.conditions {
        builder.condition(condition)?;
    }
    let results = builder.pair_results(rule, &source, &target)?;
    let firing = Firing {
        targets: rule.targets.clone(),
        guard,
        questions: builder.questions.clone(),
        results: builder.source.draft.results.iter().copied().zip(builder.scope.draft.results.clone()).collect(),
        in_either_order: false,
    };
    builder.hide_undemanded()?;

    std::mem::swap(&mut builder.scope, &mut builder.source);
    conjuncts.append(&mut builder.hypotheses);
    let span = rule.precondition.as_ref().map_or(rule.arrow, |expr| expr.span);
    let mut precondition = conjuncts.first().copied();
    for &next in conjuncts.iter().skip(1) {
        precondition = Some(builder.lane_op(LaneOp::And, precondition.into_iter().chain([next]).collect(), span)?);
    }
    let (source, target) = (std::mem::take(&mut builder.scope.draft), std::mem::take(&mut builder.source.draft));

    let placed = |(span, Mismatch(message)): (Span, Mismatch)| {
        Diagnostic::error(if span == Span::default() { rule.arrow } else { span }, message)
    };
    builder.inference.settle_shapes().map_err(placed)?;
    let registers = builder.inputs.iter().filter(|(.., kind)| *kind != InputKind::Constant).map(|(_, slot, _)| *slot);
    for slot in registers.chain(source.results.iter().map(|result| source.nodes[result.0].slot)) {
        builder.inference.generalise(slot);
    }
    let mut rewrites = Vec::new();
    for (mut inference, formats) in builder.inference.clone().settle_floats().map_err(placed)? {
        builder.widen_free_widths(&mut inference, &[&source, &target]);
        if inference.free_size_count() > limits::FREE_SIZES {
            let message = format!("this rule leaves more than {} widths and lane counts free", limits::FREE_SIZES);
            return Err(Diagnostic::error(rule.arrow, message).hint("write out some of its types"));
        }
        let mut solution = Solution::new(inference);
        let (source, target) = (solution.body(&source, rule.arrow)?, solution.body(&target, rule.arrow)?);
        let inputs = builder.inputs.iter().map(|(name, slot, kind)| {
            Ok(Input { name: name.clone(), ty: solution.ty(*slot, rule.arrow)?, kind: *kind })
        });
        let inputs = inputs.collect::<Parsed<_>>()?;
        let variant = choices
            .iter()
            .cloned()
            .chain(formats.iter().map(|format| ("type".to_owned(), format.name().to_owned())))
            .collect();
        let big_endian = rule.big_endian.unwrap_or(false);
        // These join the source, whose UB would excuse the target.
        let mut guests = source.nodes[before_guard..].iter().chain(&source.nodes[of_constants.clone()]);
        if let Some(node) = guests.find(|node| node.has_effect()) {
            let message = "`When:`, `Let:` and a target's analysis cannot hold an operation that may be UB";
            return Err(Diagnostic::error(node.span, message).hint("the operators `/`, `%`, `/u` and `%u` are total"));
        }
        for node in source.nodes.iter().chain(&target.nodes) {
            let size = node.wrapping_size(&solution.domain).and_then(Size::as_constant);
            if let Some((size, width)) = size.zip(node.ty.element().and_then(|it| it.width().as_constant())) {
                let fault = Diagnostic::error(node.span, format!("this is {size}, which does not fit in i{width}"));
                return Err(
                    fault.hint("a width takes the type of what it is compared or combined with; extend that first")
                );
            }
        }
        let has_order = depends_on_byte_order(&source) || depends_on_byte_order(&target);
        let rewrite = Rewrite {
            doubt: None,
            repetition: None,
            domain: solution.domain,
            inputs,
            precondition,
            source,
            target,
            results: results.clone(),
            big_endian,
            variant,
            firing: Firing { in_either_order: rule.big_endian.is_none() && !has_order, ..firing.clone() },
        };
        if rule.big_endian.is_some() || !has_order {
            rewrites.push(rewrite);
            continue;
        }
        for (big_endian, order) in [(false, "little"), (true, "big")] {
            let variant = [rewrite.variant.clone(), vec![("endian".to_owned(), order.to_owned())]].concat();
            rewrites.push(Rewrite { big_endian, variant, ..rewrite.clone() });
        }
    }
    Ok((rewrites, builder.annotated))
}

fn expressions<'s, 'a>(statement: &'s Statement<'a>) -> &'s [Expr<'a>] {
    match statement {
        Statement::Assign { value, .. } => std::slice::from_ref(value),
        Statement::Return(values, _) => values,
    }
}

fn depends_on_byte_order(body: &Body) -> bool {
    body.nodes.iter().any(|node| match &node.op {
        Op::BigEndian => true,
        Op::Bitcast => body[node.args[0]].ty.lanes() != node.ty.lanes(),
        op => op.nested().is_some_and(depends_on_byte_order),
    })
}

impl<'a> Builder<'a, '_> {
    fn side(&mut self, statements: &[Statement<'a>]) -> Parsed<Outputs<'a>> {
        let mut outputs = Outputs::default();
        for statement in statements {
            match statement {
                Statement::Assign { span, .. } | Statement::Return(_, span) if outputs.returned.is_some() => {
                    return Err(Diagnostic::error(*span, "nothing can follow `ret`"));
                }
                Statement::Assign { registers, value, span } => {
                    outputs.registers.extend(self.assign(registers, value, *span)?)
                }
                Statement::Return(values, span) => {
                    let values = self.values(values)?;
                    self.computed.extend(values.iter().map(|value| self.scope.draft.nodes[value.0].slot));
                    outputs.returned = Some((values, *span));
                }
            }
        }
        Ok(outputs)
    }

    /// Makes both sides return what is compared, and names each of those values.
    fn pair_results(&mut self, rule: &Rule<'a>, source: &Outputs<'a>, target: &Outputs<'a>) -> Parsed<Vec<String>> {
        let single_use = rule.precondition.as_ref().map_or(Vec::new(), single_use);
        let mut pairs: Vec<(String, Value, Value, Span)> = Vec::new();
        for &(register, new) in &target.registers {
            match self.source.values.get(register.text) {
                Some(old) if matches!(self.source.draft.nodes[old.0].op, DraftOp::Core(Op::Input(_))) => {
                    return Err(Diagnostic::error(
                        register.span,
                        format!("the target cannot redefine the input `{}`", register.text),
                    ));
                }
                // Its only user is being replaced, so nothing else sees it change.
                Some(&old) if single_use.contains(&register.text) && self.uses.get(&(old, false)) == Some(&1) => {}
                Some(&old) => pairs.push((register.text.to_owned(), old, new, register.span)),
                None => {}
            }
        }
        match (&source.returned, &target.returned) {
            (Some((old, _)), Some((new, span))) if old.len() == new.len() => {
                pairs.extend(old.iter().zip(new).map(|(&old, &new)| ("the result".to_owned(), old, new, *span)));
            }
            (_, Some((_, span))) | (Some((_, span)), _) => {
                return Err(Diagnostic::error(*span, "both sides must return the same number of values"));
            }
            (None, None) => {}
        }

        for (outputs, own, other, is_target) in
            [(source, &self.source, &self.scope, false), (target, &self.scope, &self.source, true)]
        {
            let is_idle = |(register, value): &&(Token, Value)| {
                let is_call = matches!(own.draft.nodes[value.0].op, DraftOp::Core(Op::Call(_)));
                !is_call && !self.uses.contains_key(&(*value, is_target)) && !other.values.contains_key(register.text)
            };
            if let Some((register, _)) = outputs.registers.iter().find(is_idle) {
                let hint = if is_target {
                    "the source has no register of that name to replace"
                } else {
                    "the target must define the register that holds the result"
                };
                return Err(Diagnostic::error(
                    register.span,
                    format!("`{}` is never used, and only one side defines it", register.text),
                )
                .hint(hint));
            }
        }
        let makes_calls = self.source.draft.nodes.iter().any(|node| matches!(node.op, DraftOp::Core(Op::Call(_))));
        if pairs.is_empty() && !makes_calls && source.returned.is_none() {
            return Err(Diagnostic::error(rule.arrow, "the two sides have no result to compare")
                .hint("define the same register on both"));
        }
        for &(_, old, new, span) in &pairs {
            self.inference.unify(self.source.draft.nodes[old.0].slot, self.slot(new)).at(span)?;
            self.source.draft.results.push(old);
            self.scope.draft.results.push(new);
        }
        Ok(pairs.into_iter().map(|(name, ..)| name).collect())
    }
}
