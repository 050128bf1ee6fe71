//! Recognises rewrites whose lanes never interact, so that one lane stands for any number.
//!
//! Poison is per lane and UB is the disjunction over lanes, so a proof for one lane holds in
//! each. The check must exclude anything that lanes could share, bar constants.

use super::{Body, Exit, InputKind, Node, Op, Rewrite, Size, Type};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// The same defined value in every lane.
    Uniform,
    PerLane,
    /// A claim about all lanes at once, which implies the claim about each.
    Fact,
}

impl Rewrite {
    fn first_lane_count(&self) -> Option<Size> {
        self.leaf_types().into_iter().find_map(|ty| if let Type::Vector(lanes, _) = ty { Some(lanes) } else { None })
    }

    fn is_lanewise(&self, body: &Body, lanes: &Size) -> bool {
        let role = |input: &super::Input| if input.kind == InputKind::Constant { Role::Uniform } else { Role::PerLane };
        let roles = roles(body, &self.inputs.iter().map(role).collect::<Vec<_>>(), lanes);
        roles.is_some_and(|roles| body.results().iter().all(|result| roles[result.0] != Role::Fact))
    }

    pub(super) fn has_lanewise_source(&self) -> bool {
        self.first_lane_count().is_some_and(|lanes| self.is_lanewise(&self.source, &lanes))
    }

    /// The same rewrite on scalars, if it is lane-wise and its lane count matters nowhere else.
    pub fn one_lane(&self) -> Option<Rewrite> {
        let lanes = self
            .first_lane_count()
            .filter(|_| self.memory.is_none())
            .filter(|lanes| self.is_lanewise(&self.source, lanes) && self.is_lanewise(&self.target, lanes))?;
        let mut scalar = self.clone();
        scalar.retype(&|ty| Type::Scalar(ty.element().expect("a leaf has an element").clone()), &Size::clone);
        let counts_lanes = |size: &Size| size.vars().any(|var| lanes.vars().any(|counted| counted == var));
        let in_width = scalar.leaf_types().iter().any(|ty| counts_lanes(&ty.element().expect("a leaf").width()));
        if in_width || scalar.contains(&|node| matches!(&node.op, Op::Size(size) if counts_lanes(size))) {
            return None;
        }
        // Dropping a condition only widens the claim.
        scalar.domain.conditions.retain(|condition| !counts_lanes(&condition.size));
        let sizes: Vec<_> = self.domain.all_vars().map(|var| counts_lanes(&Size::var(var)).then_some(1)).collect();
        Some(scalar.specialise(&sizes))
    }
}

fn roles(body: &Body, inputs: &[Role], lanes: &Size) -> Option<Vec<Role>> {
    if !matches!(body.blocks.as_slice(), [block] if matches!(block.exit, Exit::Return(_))) {
        return None;
    }
    let mut roles: Vec<Role> = Vec::new();
    for node in &body.nodes {
        let args: Vec<Role> = node.args.iter().map(|arg| roles[arg.0]).collect();
        let role = role(body, node, &args, inputs, lanes)?;
        let spans_lanes = node.ty.leaves().iter().all(|ty| matches!(ty, Type::Vector(own, _) if own == lanes));
        let is_scalar = node.ty.leaves().iter().all(|ty| matches!(ty, Type::Scalar(_)));
        if !(spans_lanes || is_scalar && role != Role::PerLane) {
            return None;
        }
        roles.push(role);
    }
    Some(roles)
}

fn role(body: &Body, node: &Node, args: &[Role], inputs: &[Role], lanes: &Size) -> Option<Role> {
    use super::LaneOp::{And, Or};
    let inherited = args.iter().copied().max().unwrap_or(Role::Uniform);
    if inherited == Role::Fact {
        return (matches!(node.op, Op::Lane(And | Or)) && !args.contains(&Role::PerLane)).then_some(Role::Fact);
    }
    let has_float = |ty: &Type| ty.leaves().iter().any(|leaf| leaf.element().is_some_and(|it| it.format().is_some()));
    match &node.op {
        Op::Input(index) => Some(inputs[*index]),
        Op::Literal(_) | Op::Size(_) | Op::BigEndian | Op::Poison => Some(Role::Uniform),
        Op::Undef | Op::Freeze => Some(Role::PerLane),
        Op::Holds => Some(Role::Fact),
        // These may choose, and lanes that shared a choice would not be independent.
        Op::Lane(super::LaneOp::MulFix { .. }) => Some(Role::PerLane),
        Op::Lane(_) if has_float(&node.ty) => Some(Role::PerLane),
        Op::Lane(_) | Op::Copy | Op::Restrict(_) | Op::NoUndef | Op::ExtractValue(_) | Op::InsertValue(_) => {
            Some(inherited)
        }
        Op::Aggregate if !matches!(node.ty, Type::Vector(..)) => Some(inherited),
        Op::Splat if inherited == Role::Uniform || body[node.args[0]].ty == node.ty => Some(inherited),
        Op::Bitcast if body[node.args[0]].ty.lanes() == node.ty.lanes() => Some(inherited),
        Op::Apply(expansion) => {
            let inner = roles(&expansion.body, args, lanes)?;
            expansion.body.results().iter().map(|result| inner[result.0]).max().filter(|role| *role != Role::Fact)
        }
        _ => None,
    }
}
