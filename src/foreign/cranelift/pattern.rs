//! Matches ISLE's patterns.

use super::attempt::{Attempt, Datum, Found, NodeId};
use super::types::{VALUE_TYPES, ValueType};
use super::typings::is_instruction;
use crate::foreign::case::{Step, Stop};
use crate::ir::Span;
use crate::syntax::isle::{Form, FormKind};

/// They hand their pattern what they are given.
const TRANSPARENT: [&str; 2] = ["inst_data_value_tupled", "def_inst"];

impl Attempt<'_> {
    pub fn match_all(&mut self, patterns: &[Form], data: &[Datum]) -> Step<bool> {
        for (pattern, datum) in patterns.iter().zip(data) {
            if !self.matches(pattern, datum)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn matches(&mut self, pattern: &Form, datum: &Datum) -> Step<bool> {
        let wanted = match &pattern.kind {
            FormKind::Symbol(name) if name == "_" => return Ok(true),
            FormKind::Symbol(name) if !name.starts_with(['$', '#']) && !["true", "false"].contains(&name.as_str()) => {
                let Some(bound) = self.scope.get(name).cloned() else {
                    self.scope.insert(name.clone(), datum.clone());
                    return Ok(true);
                };
                bound
            }
            FormKind::List(_) => return stacker::maybe_grow(128 << 10, 2 << 20, || self.match_term(pattern, datum)),
            _ => self.evaluate(pattern, Some(self.sort_of(datum)))?.ok_or(Stop::NoMatch)?,
        };
        self.are_equal(datum, &wanted, pattern.span)
    }

    fn are_equal(&mut self, datum: &Datum, wanted: &Datum, span: Span) -> Step<bool> {
        match (datum, wanted) {
            (Datum::Node(a), Datum::Node(b)) => self.are_one_value(*a, *b, span),
            (Datum::Host(a), Datum::Host(b)) if a.sort == b.sort => {
                let same = self.case.same(a.value, b.value);
                self.test(same)
            }
            (Datum::Variant(a, none), Datum::Variant(b, _)) if none.is_empty() => Ok(a == b),
            (Datum::Variant(..), Datum::Variant(..)) => self.unsupported(span, "a comparison of variants with fields"),
            _ => self.error(span, format_args!("expected `{}`, found `{}`", self.sort_of(datum), self.sort_of(wanted))),
        }
    }

    /// That two values are not one says nothing of what they compute.
    fn are_one_value(&mut self, node: NodeId, bound: NodeId, span: Span) -> Step<bool> {
        if node == bound {
            return Ok(true);
        } else if self[node].is_built || self[bound].is_built {
            return self.unsupported(span, "a comparison with a value that the rule builds");
        }
        let may_be = self.type_of(node)? == self.type_of(bound)?;
        if !may_be || self.may_fail && self.case.choices.either() {
            return Ok(false);
        }
        self[node].pending.push(Found::Same(bound));
        Ok(true)
    }

    pub fn type_of(&mut self, node: NodeId) -> Step<Option<ValueType>> {
        let ty = self[node].ty.unwrap_or_else(|| self.case.choices.among(VALUE_TYPES.clone()));
        Ok(*self[node].ty.insert(ty))
    }

    fn match_term(&mut self, pattern: &Form, datum: &Datum) -> Step<bool> {
        let Some((name, args)) = pattern.call() else { return self.error(pattern.span, "expected a term's name") };
        let function = self.program.terms.get(name).and_then(|term| term.extractor.as_deref()).unwrap_or(name);
        let overloads = self.definitions(function);
        match (function, datum, args) {
            ("and", ..) => self.match_all(args, &vec![datum.clone(); args.len()]),
            (_, _, [only]) if TRANSPARENT.contains(&name) => self.matches(only, datum),
            ("value_type", Datum::Node(node), [only]) => match self.type_of(*node)? {
                Some(ty) => {
                    let ty = self.of_type(ty);
                    self.matches(only, &ty)
                }
                None => Ok(false),
            },
            (_, Datum::Variant(own, fields), _) if name.contains('.') => match own == name {
                true if fields.len() != args.len() => {
                    self.error(pattern.span, format_args!("`{name}` has {} field(s)", fields.len()))
                }
                is_it => Ok(is_it && self.match_all(args, fields)?),
            },
            (_, Datum::Host(_), []) if name.contains('.') => {
                let member = self.evaluate(pattern, None)?.ok_or(Stop::NoMatch)?;
                self.are_equal(datum, &member, pattern.span)
            }
            (_, Datum::Node(node), _)
                if overloads.first().is_some_and(|it| is_instruction(self.case.definitions, it)) =>
            {
                self.match_instruction(pattern, overloads, *node)
            }
            _ => self.extract(pattern, function, datum),
        }
    }

    fn extract(&mut self, pattern: &Form, function: &str, datum: &Datum) -> Step<bool> {
        let ((name, args), span) = (pattern.call().expect("it is a call"), pattern.span);
        let Some(definition) = self.definitions(&format!("{function}.match")).first() else {
            return self.undefined(span, function);
        };
        let value = match (datum, &definition.parameters[..]) {
            (Datum::Host(host), [only]) if host.sort == only.sort => host.value,
            _ => return self.error(span, format_args!("`{name}` cannot match `{}`", self.sort_of(datum))),
        };
        let gives = Vec::from_iter(definition.results.iter().filter(|result| result.sort != "Nothing"));
        if gives.len() != args.len() {
            return self.error(span, format_args!("`{name}` takes {} pattern(s), not {}", gives.len(), args.len()));
        }
        self.compute(definition, &[value], span)?.map_or(Ok(false), |parts| self.match_all(args, &parts))
    }
}
