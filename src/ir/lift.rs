//! Turns a pair of functions written at one width into a claim about every width.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;

use super::{
    Body, Condition, Domain, Exit, Expansion, Flags, LaneOp, Node, Op, Properties, Relation, Restriction, Rewrite,
    Scalar, Size, SizeKind, Type, Value, word,
};

impl Rewrite {
    /// The narrowest width above 1 becomes `N`, and its multiples stay multiples. The constants
    /// 0, 1 and -1, the signed extremes, a width and a width less 1 follow; others must fit.
    /// It comes with its domain narrowed to the written widths. `Err` names what ties the functions to those.
    pub fn lifted(&self) -> Result<(Rewrite, Domain), String> {
        if self.has_loop() {
            return Err("a loop".to_owned());
        }
        let mut widths = BTreeSet::new();
        for body in [&self.source, &self.target] {
            let immediates = immediates(body);
            for (node, _) in body.nodes.iter().zip(immediates).filter(|(_, is_immediate)| !is_immediate) {
                let keeps_width = match &node.op {
                    Op::Bitcast => body[node.args[0]].ty != node.ty,
                    op => matches!(op, Op::Apply(_) | Op::Size(_) | Op::Lane(LaneOp::Frexp) | Op::Memory(_)),
                };
                if keeps_width {
                    return Err(format!("`{}`", node.op.name()));
                }
                widths.extend(node.ty.leaves().into_iter().filter_map(int_width).filter(|width| *width > 1));
            }
        }
        let base = *widths.first().ok_or("a function with no integer wider than i1")?;
        let mut lifted = self.clone();
        let unit = lifted.domain.declare("N".to_owned(), SizeKind::Width);
        let size = |width: u32| {
            if width.is_multiple_of(base) {
                unit.times((width / base).into())
            } else {
                lifted.domain.declare(format!("W{width}"), SizeKind::Width)
            }
        };
        let sizes: BTreeMap<u32, Size> = widths.iter().copied().zip(widths.iter().copied().map(size)).collect();

        let leaf = |ty: &Type| {
            int_width(ty)
                .and_then(|width| sizes.get(&width))
                .map_or_else(|| ty.clone(), |size| ty.with_element(Scalar::Int(size.clone())))
        };
        lifted.inputs.iter_mut().for_each(|input| input.ty = input.ty.map_leaves(&leaf));
        for body in [&mut lifted.source, &mut lifted.target] {
            let (written, immediates) = (body.clone(), immediates(body));
            for (node, _) in body.nodes.iter_mut().zip(immediates).filter(|(_, is_immediate)| !is_immediate) {
                let width = int_width(&node.ty);
                node.ty = node.ty.map_leaves(&leaf);
                if let (Op::Literal(value), Some(width)) = (node.op.clone(), width.filter(|width| *width > 1)) {
                    node.op = constant(
                        word::signed(&word::wrap(&value, width), width),
                        width,
                        node,
                        &sizes,
                        &mut lifted.domain,
                    );
                }
            }
            constrain(body, &written, &mut lifted.domain);
        }
        let as_written = sizes.iter().map(|(&width, size)| Condition::equal(size, &Size::of(width)));
        let written = as_written.fold(lifted.domain.clone(), |domain, condition| domain.with(condition));
        Ok((lifted, written))
    }
}

fn int_width(ty: &Type) -> Option<u32> {
    if let Some(Scalar::Int(width)) = ty.element() { Some(width.fixed()) } else { None }
}

/// The literals that are lane indices or an intrinsic's settings, whose types are not the data's.
fn immediates(body: &Body) -> Vec<bool> {
    let mut immediates = vec![false; body.nodes.len()];
    for node in body.nodes.iter().filter(|node| {
        matches!(node.op, Op::ExtractElement | Op::InsertElement | Op::Lane(LaneOp::IsFpClass | LaneOp::MulFix { .. }))
    }) {
        let last = node.args[node.args.len() - 1];
        immediates[last.0] = body[last].args.is_empty() && !matches!(body[last].op, Op::Input(_) | Op::Call(_));
    }
    immediates
}

fn constant(value: BigInt, width: u32, node: &Node, sizes: &BTreeMap<u32, Size>, domain: &mut Domain) -> Op {
    let own = &sizes[&width];
    let by_shift = |name: &str, op: LaneOp, shifted: i32, amount: Size| {
        let mut body = Body::default();
        let args = [Op::Literal(shifted.into()), Op::Size(amount)]
            .map(|op| body.push(Node::new(op, Vec::new(), node.ty.clone(), node.span)));
        let result = body
            .push(Node { flags: Flags::TOTAL, ..Node::new(Op::Lane(op), args.to_vec(), node.ty.clone(), node.span) });
        body.end_block(Exit::Return(vec![result]), node.span);
        Op::Apply(Box::new(Expansion {
            name: name.to_owned(),
            is_built_in: true,
            properties: Properties::empty(),
            body,
        }))
    };
    let mut near_width = [(width, own)]
        .into_iter()
        .chain(sizes.iter().map(|(&other, size)| (other, size)))
        .flat_map(|(other, size)| [(other, size.clone()), (other - 1, size.plus(-1))]);
    if value.bits() <= 1 {
        Op::Literal(value)
    } else if value == -BigInt::from(word::power(width - 1)) {
        by_shift("signbit", LaneOp::Shl, 1, own.plus(-1))
    } else if let Some((_, size)) = near_width.find(|(number, _)| value == (*number).into()) {
        Op::Size(size)
    } else if value == word::ones(width - 1).into() {
        by_shift("signed maximum", LaneOp::LShr, -1, Size::of(1))
    } else {
        make_room(domain, own, &value);
        Op::Literal(value)
    }
}

fn make_room(domain: &mut Domain, width: &Size, value: &BigInt) {
    domain.conditions.push(Condition::at_least(width, &Size::of(word::signed_width(value) as u32)));
}

/// What the lifted types must satisfy for the body to stay well formed.
fn constrain(body: &mut Body, written: &Body, domain: &mut Domain) {
    let width = |body: &Body, value: Value| body[value].ty.element().map_or(Size::of(1), Scalar::width);
    let keep = |domain: &mut Domain, number: &mut BigInt, value: Value, size: &Size| {
        let bits = width(written, value).fixed();
        *number = word::signed(&word::wrap(number, bits), bits);
        make_room(domain, size, number);
    };
    for index in 0..body.nodes.len() {
        let (own, first) = (width(body, Value(index)), body.nodes[index].args.first().map(|&arg| width(body, arg)));
        match (&mut body.nodes[index].op, first) {
            (Op::Lane(LaneOp::ZExt | LaneOp::SExt), Some(from)) => {
                domain.conditions.push(Condition::above(&own, &from))
            }
            (Op::Lane(LaneOp::Trunc), Some(from)) => domain.conditions.push(Condition::above(&from, &own)),
            (Op::Lane(LaneOp::SCmp | LaneOp::UCmp), _) => {
                domain.conditions.push(Condition::at_least(&own, &Size::of(2)))
            }
            (Op::Lane(LaneOp::Bswap), _) => {
                domain.conditions.push(Condition { size: own, relation: Relation::MultipleOf(16) })
            }
            (Op::Restrict(Restriction::Ranges(ranges)), _) => ranges
                .iter_mut()
                .flat_map(|(low, high)| [low, high])
                .for_each(|bound| keep(domain, bound, Value(index), &own)),
            _ => {}
        }
    }
    for block in 0..body.blocks.len() {
        let size = body.blocks[block].exit.operands().first().map(|&on| width(body, on));
        if let (Exit::Switch { on, cases, .. }, Some(size)) = (&mut body.blocks[block].exit, size) {
            cases.iter_mut().for_each(|(case, _)| keep(domain, case, *on, &size));
        }
    }
    domain.conditions.retain(|condition| condition.size.as_constant().is_none());
}
