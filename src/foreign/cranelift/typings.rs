//! Every way to give an instruction's operands and result their types.

use std::sync::{LazyLock, PoisonError, RwLock};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::types::{Sort, VALUE_TYPES, ValueType, host_type};
use crate::foreign::case::{Case, Step, error};
use crate::foreign::choices::Choices;
use crate::foreign::definitions::{Definition, Definitions, Field};
use crate::foreign::inline::{self, Call, Runner};
use crate::ir::{Span, Type, Value};

/// The sorts of what an instruction with no value gives: where it goes next, or nothing.
const EFFECTS: [&str; 2] = ["Jump", "Nothing"];

pub struct Typing {
    pub definition: &'static Definition,
    /// The type that ISLE names first.
    pub controlling: Option<ValueType>,
    /// `None` for an immediate.
    pub operands: Vec<Option<ValueType>>,
    /// `None` if it gives no value.
    pub result: Option<ValueType>,
    pub is_whole: bool,
}

impl Runner for Case {
    fn case(&mut self) -> &mut Case {
        self
    }

    fn primitive(&mut self, _: &str, _: &[Value], _: &Type) -> Option<Value> {
        None
    }
}

fn is_value(definitions: &Definitions, field: &Field) -> bool {
    host_type(definitions.base(&field.sort)).is_none()
}

pub fn is_instruction(definitions: &Definitions, definition: &Definition) -> bool {
    let result = &definition.results[0];
    is_value(definitions, result) || EFFECTS.contains(&result.sort.as_str())
}

impl Typing {
    /// Of one lane, where the definition is on scalars.
    pub fn ty(&self, definitions: &Definitions, field: &Field, ty: Option<ValueType>) -> Type {
        match ty {
            Some(ty) if self.is_whole => ty.whole(),
            Some(ty) => ty.lane(),
            None => Type::int(host_type(definitions.base(&field.sort)).expect("it is no value").0),
        }
    }

    pub fn lanes(&self) -> Option<u32> {
        self.result.map(|ty| ty.lanes).filter(|lanes| *lanes > 1 && !self.is_whole)
    }
}

/// Those of all the overloads. They are found once, and kept.
pub fn of(definitions: &'static Definitions, overloads: &'static [Definition], span: Span) -> Step<&'static [Typing]> {
    static FOUND: LazyLock<RwLock<FxHashMap<usize, &'static [Typing]>>> = LazyLock::new(RwLock::default);
    let key = overloads.as_ptr().addr();
    if let Some(known) = FOUND.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
        return Ok(known);
    }
    let (mut finder, mut all) = (Finder { case: Case::new(definitions, Choices::default()), span }, Vec::new());
    for definition in overloads {
        all.extend(finder.typings(definition)?);
    }
    Ok(FOUND.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(all.leak()))
}

struct Finder {
    case: Case,
    span: Span,
}

impl Finder {
    /// `types.NAME` of `ty`, unless it fails.
    fn ask(&mut self, name: &str, ty: ValueType, bits: u32) -> Step<Option<i64>> {
        let (name, span) = (format!("types.{}", self.case.definitions.base(name)), self.span);
        let Some(definition) = self.case.definitions.named(&name).first().filter(|it| it.parameters.len() == 1) else {
            return error(span, format!("an instruction's definition needs `{name}`, which is not defined"));
        };
        let args = &[self.case.graph.literal(ty.code(), &Type::int(32))];
        let call = Call { definition, args, results: vec![Type::int(bits)], lanes: None, span };
        let computed = inline::compute(&mut self.case, &call)?;
        match (self.case.truth_of(computed.succeeds), self.case.graph.as_number(computed.results[0])) {
            (Some(succeeds), Some(answer)) => Ok(succeeds.then_some(answer)),
            _ => error(span, format!("`{name}` must depend on its type alone")),
        }
    }

    fn range(&mut self, variable: &str) -> Step<Vec<ValueType>> {
        let answers = VALUE_TYPES.iter().map(|ty| Ok(self.ask(variable, *ty, 1)?.filter(|it| *it != 0).map(|_| *ty)));
        answers.filter_map(Result::transpose).collect()
    }

    fn typings(&mut self, definition: &'static Definition) -> Step<Vec<Typing>> {
        let definitions = self.case.definitions;
        let fields = Vec::from_iter(definition.results.iter().take(1).chain(&definition.parameters));
        let sorts = Vec::from_iter(fields.iter().map(|it| is_value(definitions, it).then(|| Sort::read(&it.sort))));
        let variables = IndexSet::<&str>::from_iter(sorts.iter().flatten().map(|sort| sort.variable));
        let is_whole = sorts.iter().flatten().any(|sort| sort.is_whole);
        if definition.results.len() > 1 || variables.len() > 3 {
            return error(self.span, format!("`{}` may have one result and three type variables", definition.name));
        }
        let mut ways: Vec<Vec<ValueType>> = vec![Vec::new()];
        for variable in &variables {
            let range = self.range(variable)?;
            // A variable that may be a vector has as many lanes as the first.
            let is_scalar = is_whole || range.iter().all(|ty| ty.lanes == 1);
            let fits =
                |way: &[ValueType], ty: ValueType| is_scalar || way.first().is_none_or(|it| it.lanes == ty.lanes);
            let longer = |way: &Vec<ValueType>| {
                Vec::from_iter(range.iter().filter(|ty| fits(way, **ty)).map(|ty| [&way[..], &[*ty]].concat()))
            };
            ways = ways.iter().flat_map(longer).collect();
        }
        let mut typings = Vec::new();
        for way in ways {
            let Some(types) =
                self.types(&sorts, |variable| way[variables.get_index_of(variable).expect("it is one")])?
            else {
                continue;
            };
            let (controlling, operands) = (way.first().copied(), types[1..].to_vec());
            let typing = Typing { definition, controlling, operands, result: types[0], is_whole };
            let mut plain =
                Vec::from_iter(fields.iter().zip(types).map(|(field, ty)| typing.ty(definitions, field, ty)));
            plain.rotate_left(1);
            match definitions.instance(definition, plain) {
                Ok(body) => typings.extend(body.map(|_| typing)),
                Err(fault) => {
                    return error(self.span, format!("in the definition of `{}`: {}", definition.name, fault.message));
                }
            }
        }
        Ok(typings)
    }

    /// `None` if a function of a type fails.
    fn types(
        &mut self,
        sorts: &[Option<Sort>],
        chosen: impl Fn(&str) -> ValueType,
    ) -> Step<Option<Vec<Option<ValueType>>>> {
        let mut types = Vec::new();
        for sort in sorts {
            types.push(match sort {
                None => None,
                Some(Sort { variable, function: None, .. }) => Some(chosen(variable)),
                Some(Sort { variable, function: Some(function), .. }) => {
                    match self.ask(function, chosen(variable), 32)?.and_then(ValueType::of_code) {
                        None => return Ok(None),
                        derived => derived,
                    }
                }
            });
        }
        Ok(Some(types))
    }
}
