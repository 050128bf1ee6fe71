//! A case on given inputs, in the rule's own names.

use num_bigint::BigUint;

use super::case::{Case, Content, Label};
use super::goal::Goal;
use crate::eval::Datum;
use crate::ir::{Op, Side, Type, Value};
use crate::syntax::{Account, Shown};

pub fn account(mut case: Case, goal: &Goal, inputs: &[Vec<BigUint>]) -> Account {
    let faults = if goal.is_of_compiler { &case.faults } else { &case.breaches };
    let conditions = goal.equalities.apply(&mut case.graph, &Vec::from_iter(faults.iter().map(|it| it.condition)));
    for label in &mut case.labels {
        if let Content::Value(value) = &mut label.content {
            *value = goal.equalities.apply(&mut case.graph, &[*value])[0];
        }
    }
    let (graph, read) = (&case.graph, goal.inputs(&case.graph));
    let values = graph.evaluate(|index| match read.binary_search(&index) {
        Ok(at) => inputs[at].iter().cloned().map(Datum::Bits).collect(),
        Err(_) => vec![Datum::Bits(BigUint::ZERO); graph.inputs()[index].ty.lane_count()],
    });
    let is_idle_input = |op: &Op| matches!(op, Op::Input(index) if !read.contains(index));
    let matters = |value: Value| {
        !graph
            .body()
            .nodes
            .iter()
            .zip(graph.reaching([value]))
            .any(|(node, is_read)| is_read && is_idle_input(&node.op))
    };
    let number = |lane: &Datum| if let Datum::Bits(bits) = lane { Some(bits.clone()) } else { None };
    let show = |Label { name, span, sort, content, .. }: &Label| {
        let (ty, lanes, words) = match content {
            Content::Value(value) if !matters(*value) => return None,
            Content::Value(value) => {
                (graph.ty(*value).clone(), values[value.0].iter().map(number).collect::<Option<_>>()?, None)
            }
            Content::Words(words) => (Type::Void, Vec::new(), Some(words.clone())),
        };
        Some(Shown { name: name.clone(), span: *span, sort: sort.clone(), ty, lanes, words })
    };
    let of = |side: Option<Side>| case.labels.iter().filter(|label| label.side == side).filter_map(show).collect();
    let holds = |condition: &Value| values[condition.0] == [Datum::Bits(1u8.into())];
    let mistake = faults.iter().zip(&conditions).find(|(_, condition)| holds(condition));
    Account {
        variables: of(None),
        operations: [Some(Side::Source), Some(Side::Target)].map(of),
        mistake: mistake.map(|(fault, _)| (fault.span, fault.message.clone())),
    }
}
