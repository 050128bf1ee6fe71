//! Runs a helper: by its rules if ISLE has them, and otherwise by its definition.

use super::attempt::{Attempt, Datum, Host};
use crate::foreign::case::{Step, Stop};
use crate::foreign::definitions::{Definition, Field};
use crate::foreign::inline::{self, Call};
use crate::ir::{Span, Value};
use crate::syntax::Diagnostic;
use crate::syntax::isle::{Rule, Term};

const DEEPEST_CALL: usize = 32;
const MOST_NODES: usize = 100_000;

impl Attempt<'_> {
    pub fn construct(&mut self, name: &str, args: Vec<Datum>, span: Span) -> Step<Option<Datum>> {
        let term = self.program.terms.get(name);
        if let Some(term) = term.filter(|term| !term.rules.is_empty()) {
            return self.run_term(name, term, &args, span);
        }
        let function = term.and_then(|term| term.constructor.as_deref()).unwrap_or(name);
        let Some(definition) = self.definitions(function).first() else { return self.undefined(span, function) };
        let value = |(arg, to): (&Datum, &Field)| match arg {
            Datum::Host(host) if host.sort == to.sort => Some(host.value),
            _ => None,
        };
        let values: Option<Vec<Value>> = args.iter().zip(&definition.parameters).map(value).collect();
        match values.filter(|_| args.len() == definition.parameters.len() && definition.results.len() == 1) {
            Some(values) => Ok(self.compute(definition, &values, span)?.and_then(|mut results| results.pop())),
            None => self.error(span, format_args!("the definition of `{function}` is not for these operands")),
        }
    }

    pub fn compute(&mut self, definition: &'static Definition, args: &[Value], span: Span) -> Step<Option<Vec<Datum>>> {
        let results =
            definition.results.iter().map(|result| self.host_type(&result.sort, span)).collect::<Step<_>>()?;
        let (span, name) = (self.place(span), definition.short_name());
        let computed = inline::compute(self.case, &Call { definition, args, results, lanes: None, span })?;
        if self.case.truth_of(computed.panics) == Some(true) {
            return self.panic(span, format!("`{name}` is not for these operands"));
        }
        self.case.fault_if(computed.panics, span, || format!("the compiler panics in `{name}`"));
        let hosts = definition.results.iter().zip(computed.results).map(|(it, value)| Host { sort: &it.sort, value });
        Ok(self.test(computed.succeeds)?.then(|| hosts.map(Datum::Host).collect()))
    }

    fn run_term(&mut self, name: &str, term: &Term, args: &[Datum], span: Span) -> Step<Option<Datum>> {
        if self.calls.len() >= DEEPEST_CALL || self.nodes.len() + self.case.graph.body().nodes.len() > MOST_NODES {
            return self.unsupported(span, "a helper that recurses this far");
        }
        let Some(sort) = term.signature.last() else { return self.error(span, format_args!("`{name}` has no `decl`")) };
        let rules = Vec::from_iter(&term.rules);
        let rules = if term.is_multi { Vec::from_iter(self.case.choices.among(rules)) } else { rules };
        let (outer, may_fail) = (std::mem::take(&mut self.scope), self.may_fail);
        self.calls.push((name.to_owned(), span));
        let mut result = None;
        for rule in rules {
            self.scope.clear();
            self.may_fail = may_fail || !term.is_multi;
            let has_matched = self.match_rule(rule, args)?;
            self.may_fail = may_fail;
            if has_matched {
                result = Some(self.evaluate_as(&rule.result, sort)?);
                break;
            }
        }
        if result.is_none() && !term.is_partial && !term.is_multi {
            return self.panic(span, format!("no rule of `{name}` matches"));
        }
        self.calls.pop();
        self.scope = outer;
        Ok(result.flatten())
    }

    pub fn match_rule(&mut self, rule: &Rule, args: &[Datum]) -> Step<bool> {
        let patterns = match rule.patterns(self.program) {
            Ok(patterns) if patterns.operands.len() == args.len() => patterns,
            Ok(_) => {
                return self.error(rule.head.span, format_args!("`{}` takes {} operand(s)", rule.term(), args.len()));
            }
            Err(fault) => return Err(Stop::Refused(Diagnostic { span: self.place(fault.span), ..fault })),
        };
        if !self.match_all(&patterns.operands, args)? {
            return Ok(false);
        }
        for (pattern, value) in &patterns.conditions {
            let Some(datum) = self.evaluate(value, None)? else { return Ok(false) };
            if !self.matches(pattern, &datum)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
