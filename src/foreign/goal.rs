//! What must be proved of one case: that the compiler does not go wrong in it, and that its results are kept.

use super::case::{Application, Case, Fault};
use super::equalities::Equalities;
use super::linear;
use crate::ir::{Body, Exit, LaneOp, Node, Op, Rewrite, Span, Type, Value};
use crate::machine::Graph;

pub struct Goal {
    pub is_of_compiler: bool,
    pub precondition: Value,
    names: Vec<&'static str>,
    /// The source's results, and the target's.
    pub results: [Vec<Value>; 2],
    pub equalities: Equalities,
}

fn any(case: &mut Case, faults: fn(&Case) -> &[Fault]) -> Option<[Value; 2]> {
    let conditions = Vec::from_iter(faults(case).iter().map(|fault| fault.condition));
    (!conditions.is_empty()).then(|| [case.graph.truth(false), case.graph.any(conditions)])
}

pub fn goals(case: &mut Case) -> Vec<Goal> {
    let (mut goals, has_fired) = (Vec::new(), !case.results.is_empty());
    if let Some([never, goes_wrong]) = any(case, |case| &case.faults) {
        // No promise excuses the compiler, which also meets code that never runs.
        let applies = case.graph.binary(LaneOp::Or, goes_wrong, if has_fired { case.reached } else { never });
        goals.push(Goal::new(case, true, vec![applies], vec![("the compiler goes wrong", [never, goes_wrong])]));
    }
    if has_fired {
        let breach = any(case, |case| &case.breaches).map(|values| ("a promise is broken", values));
        let (conditions, results) = ([&case.promises[..], &[case.reached]].concat(), case.results.clone());
        goals.push(Goal::new(case, false, conditions, breach.into_iter().chain(results).collect()));
    }
    goals.retain(|goal| case.truth_of(goal.precondition) != Some(false));
    goals
}

impl Goal {
    fn new(
        case: &mut Case,
        is_of_compiler: bool,
        mut conditions: Vec<Value>,
        results: Vec<(&'static str, [Value; 2])>,
    ) -> Goal {
        conditions.extend(&case.facts);
        let values = Vec::from_iter(results.iter().flat_map(|(_, values)| *values));
        let is_reached = reached_with_invariants(case, &mut conditions, &values);
        let (graph, mut equalities) = (&mut case.graph, Equalities::default());
        let stated = graph.all(conditions);
        let mut conditions = vec![equalities.learn(graph, stated)];
        let applications = case.applications.iter().filter(|it| is_reached[it.result.0]).map(|it| {
            let mut args = equalities.apply(graph, &[&it.args[..], &[it.result]].concat());
            Application { function: it.function.clone(), result: args.pop().expect("it was just added"), args }
        });
        let applications = Vec::from_iter(applications);
        for (at, later) in applications.iter().enumerate() {
            conditions.extend(applications[..at].iter().filter_map(|earlier| congruence(case, earlier, later)));
        }
        let stated = case.graph.all(conditions);
        let precondition = equalities.learn(&mut case.graph, stated);
        let values = equalities.apply(&mut case.graph, &values);
        let of_side = |side: usize| values.iter().skip(side).step_by(2).copied().collect();
        let names = results.iter().map(|(name, _)| *name).collect();
        Goal { is_of_compiler, precondition, names, results: [0, 1].map(of_side), equalities }
    }

    pub fn roots(&self) -> Vec<Value> {
        [&[self.precondition][..], &self.results[0], &self.results[1]].concat()
    }

    /// The graph's inputs that it reads, by their numbers.
    pub fn inputs(&self, graph: &Graph) -> Vec<usize> {
        let nodes = graph.body().nodes.iter().zip(graph.reaching(self.roots()));
        nodes
            .filter_map(
                |(node, is_read)| if let (Op::Input(at), true) = (&node.op, is_read) { Some(*at) } else { None },
            )
            .collect()
    }

    /// A source may pick its choices, so it could make such a precondition false. A NaN's bits change no comparison.
    pub fn rests_on_a_choice(&self, graph: &Graph) -> bool {
        let (mut by_bits, mut by_nan): (Vec<bool>, Vec<bool>) = (Vec::new(), Vec::new());
        for node in &graph.body().nodes[..=self.precondition.0] {
            let passes_nan = !matches!(node.op, Op::Lane(LaneOp::FCmp(_)));
            by_bits.push(node.op == Op::Freeze || node.args.iter().any(|arg| by_bits[arg.0]));
            by_nan.push(node.contains(&Node::chooses) || passes_nan && node.args.iter().any(|arg| by_nan[arg.0]));
        }
        by_bits[self.precondition.0] || by_nan[self.precondition.0]
    }

    pub fn rewrite(&self, graph: &Graph, case_name: String) -> Rewrite {
        let inputs = self.inputs(graph);
        let condition = Some(self.precondition).filter(|it| graph.as_number(*it) != Some(-1));
        let (source, precondition) = extract(graph, &inputs, &self.results[0], condition);
        Rewrite {
            source,
            precondition,
            target: extract(graph, &inputs, &self.results[1], None).0,
            inputs: inputs.iter().map(|at| graph.inputs()[*at].clone()).collect(),
            results: self.names.iter().map(|name| (*name).to_owned()).collect(),
            variant: vec![("case".to_owned(), case_name)],
            ..Rewrite::default()
        }
    }
}

/// For each node, whether the goal depends on it. Adds the invariants of those inputs to `conditions`.
fn reached_with_invariants(case: &Case, conditions: &mut Vec<Value>, results: &[Value]) -> Vec<bool> {
    let (mut invariants, mut applications) = (case.invariants.clone(), Vec::from_iter(&case.applications));
    let mut operands = results.to_vec();
    loop {
        let is_reached = case.graph.reaching(conditions.iter().chain(&operands).copied());
        let before = conditions.len() + operands.len();
        conditions.extend(invariants.extract_if(.., |(input, _)| is_reached[input.0]).map(|(_, fact)| fact));
        operands.extend(applications.extract_if(.., |it| is_reached[it.result.0]).flat_map(|it| &it.args));
        if conditions.len() + operands.len() == before {
            return is_reached;
        }
    }
}

/// Equal operands give equal results.
fn congruence(case: &mut Case, a: &Application, b: &Application) -> Option<Value> {
    let types = |it: &Application| Vec::from_iter(it.args.iter().chain([&it.result]).map(|it| case.graph.ty(*it)));
    let is_of_floats = |types: &[&Type]| types.iter().any(|ty| ty.element().is_some_and(|it| it.format().is_some()));
    if a.function != b.function || types(a) != types(b) || is_of_floats(&types(a)) {
        return None;
    }
    let each = Vec::from_iter(a.args.iter().zip(&b.args).map(|(&a, &b)| match case.graph.ty(a).int_width() {
        Some(..=64) => {
            let apart = linear::difference(&mut case.graph, a, b);
            case.graph.equals(apart, 0)
        }
        _ => case.same(a, b),
    }));
    let (premise, conclusion) = (case.graph.all(each), case.same(a.result, b.result));
    Some(case.implies(premise, conclusion))
}

/// A body that returns `results`, and where `condition` is in it.
fn extract(graph: &Graph, inputs: &[usize], results: &[Value], condition: Option<Value>) -> (Body, Option<Value>) {
    let (mut body, mut moved) = (Body::default(), Vec::new());
    for (node, is_needed) in graph.body().nodes.iter().zip(graph.reaching(results.iter().copied().chain(condition))) {
        moved.push(Value(body.nodes.len()));
        if is_needed {
            let mut node = node.clone();
            node.args.iter_mut().for_each(|arg| *arg = moved[arg.0]);
            if let Op::Input(index) = &mut node.op {
                *index = inputs.binary_search(index).expect("the goal reads it");
            }
            body.push(node);
        }
    }
    body.end_block(Exit::Return(results.iter().map(|result| moved[result.0]).collect()), Span::default());
    (body, condition.map(|condition| moved[condition.0]))
}
