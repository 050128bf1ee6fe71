//! Rules that are often right and often only just wrong, and a judge of them that tries everything.

use num_bigint::BigUint;

use super::pick;
use crate::eval::{self, Chooser, Datum, Freedom, Machine, Outcome};
use crate::ir::{Body, ChoiceId, InputKind, Rewrite};

/// A mutation replaces a word by another of its group.
const GROUPS: [&[&str]; 10] = [
    &["add", "sub", "xor", "or", "and", "mul"],
    &["shl", "lshr", "ashr"],
    &["udiv", "sdiv", "urem", "srem"],
    &["umin", "umax", "smin", "smax", "uadd_sat", "ssub_sat"],
    &["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"],
    &["zext", "sext"],
    &["0", "1", "-1", "2"],
    &["%x", "%y", "%a", "%b", "undef"],
    &["C", "C1", "C2"],
    &["lo", "hi"],
];

pub fn expression(rng: &mut fastrand::Rng, depth: u32) -> String {
    let operand = |rng: &mut fastrand::Rng| expression(rng, depth - 1);
    match rng.u8(0..if depth == 0 { 3 } else { 16 }) {
        0..3 => pick(rng, &["%x", "%x", "%x", "%y", "%y", "%y", "C", "C", "0", "-1", "1", "undef"]).to_string(),
        3 => format!("(freeze {})", operand(rng)),
        4 => format!(
            "(select (icmp {} {}, iN {}), {}, {})",
            pick(rng, GROUPS[4]),
            operand(rng),
            operand(rng),
            operand(rng),
            operand(rng)
        ),
        5 => format!("({} {})", pick(rng, &["ctpop", "ctlz", "cttz", "abs"]), operand(rng)),
        6 => format!(
            "(trunc ({} i(2*N) ({} iN {}), (zext iN {})))",
            pick(rng, &["add", "mul", "lshr"]),
            pick(rng, GROUPS[5]),
            operand(rng),
            operand(rng)
        ),
        _ => {
            let op = *pick(rng, &[0, 0, 0, 0, 1, 1, 2, 3]);
            let op = *pick(rng, GROUPS[op]);
            let flags: &[&str] = match op {
                "add" | "sub" | "mul" | "shl" => &["", "", "nsw", "nuw"],
                "lshr" | "ashr" | "udiv" | "sdiv" => &["", "exact"],
                "or" => &["", "disjoint"],
                _ => &[""],
            };
            format!("({op} {} {}, {})", pick(rng, flags), operand(rng), operand(rng))
        }
    }
}

/// One small change: another operation, predicate, operand or constant; a flag, freeze or precondition less; a flag more.
pub fn mutate(rng: &mut fastrand::Rng, text: &str) -> String {
    let mut pieces: Vec<String> = text.split_inclusive([' ', ',', '(', ')', '\n']).map(str::to_owned).collect();
    for _ in 0..200 {
        let at = rng.usize(..pieces.len());
        let word = pieces[at].trim_end_matches([' ', ',', '(', ')', '\n']).to_owned();
        let is_flagged = pieces.get(at + 1).is_some_and(|next| ["nsw ", "nuw "].contains(&next.as_str()));
        let new = match (word.as_str(), GROUPS.iter().find(|group| group.contains(&word.as_str()))) {
            ("nsw" | "nuw" | "exact" | "disjoint" | "freeze" | "noundef", _) => String::new(),
            ("Pre:", _) => ";".to_owned(),
            ("&&", _) => "||".to_owned(),
            ("add" | "sub" | "mul" | "shl", _) if rng.bool() && !is_flagged => {
                format!("{word} {}", pick(rng, &["nsw", "nuw"]))
            }
            (_, Some(group)) => pick(rng, group).to_string(),
            _ => continue,
        };
        if new != word {
            pieces[at] = pieces[at].replacen(&word, &new, 1);
            break;
        }
    }
    pieces.concat()
}

pub fn rule(rng: &mut fastrand::Rng) -> String {
    let source = expression(rng, 2);
    let mut target = match rng.u8(0..6) {
        0 => expression(rng, 1),
        1 => source.replacen("%x", &format!("({} %x, %x)", pick(rng, &["and", "or", "umax"])), 1),
        2 => format!("(sub (add {source}, %y), %y)"),
        _ => source.clone(),
    };
    for _ in 0..rng.u8(0..3) {
        target = mutate(rng, &target);
    }
    let conditions = [
        "isPowerOf2(C)",
        "C u< N",
        "MaskedValueIsZero(%x, C)",
        "C > 0",
        "isPowerOf2(%y)",
        "WillNotOverflowSignedAdd(%x, %y)",
        "noundef(%x)",
    ];
    let precondition = if rng.u8(0..3) == 0 { format!("Pre: {}\n", pick(rng, &conditions)) } else { String::new() };
    format!("{precondition}%r = iN {source}\n=>\n%r = iN {target}")
}

/// For each way to make the once-made choices, each outcome that a use can then see.
fn behaviours(
    rewrite: &Rewrite,
    body: &Body,
    inputs: &[Vec<Datum>],
    is_source: bool,
    world: &mut dyn Chooser,
) -> Option<Vec<Vec<Option<Outcome>>>> {
    let all = eval::each_run(
        64,
        |freedom| freedom == Freedom::Once,
        world,
        |once: &mut dyn Chooser| {
            eval::each_run(
                300,
                |freedom| freedom == Freedom::Live,
                once,
                |chooser| {
                    let mut machine = Machine::new(body, inputs, rewrite.big_endian, chooser);
                    rewrite
                        .precondition
                        .is_none_or(|precondition| !is_source || machine.satisfies(precondition))
                        .then(|| machine.run())
                },
            )
        },
    );
    all?.into_iter().collect()
}

/// Refinement by its definition, on the interpreter. `None` if some inputs leave too much to try, and
/// those that are tried show no fault.
pub fn is_right(rewrite: &Rewrite) -> Option<bool> {
    let options = |kind: InputKind, width: u32| {
        // At two bits, every set of values.
        let members = |set: u8| (0..4u8).filter(|value| set >> value & 1 == 1).map(BigUint::from).collect();
        let partial = (3..15u8).filter(|set| width == 2 && set.count_ones() > 1).map(|set| Datum::one_of(members(set)));
        let odd = [Datum::Poison, Datum::Undef].into_iter().chain(partial).filter(move |_| kind == InputKind::Value);
        (0..1u32 << width.min(16)).map(|value| Datum::Bits(value.into())).chain(odd).collect::<Vec<_>>()
    };
    let lanes = rewrite
        .inputs
        .iter()
        .flat_map(|input| input.ty.scalars().into_iter().map(|scalar| options(input.kind, scalar.width().fixed())));
    let (lanes, mut failures): (Vec<Vec<Datum>>, _) = (lanes.collect(), 0);
    for mut number in
        0..lanes.iter().try_fold(1usize, |count, lane| Some(count * lane.len()).filter(|count| *count <= 1500))?
    {
        let mut digits = lanes.iter().map(|lane| {
            let datum = lane[number % lane.len()].clone();
            number /= lane.len();
            datum
        });
        let inputs: Vec<Vec<Datum>> =
            rewrite.inputs.iter().map(|input| digits.by_ref().take(input.ty.lane_count()).collect()).collect();
        // Undef is the usual cause, and giving up is what takes longest.
        if failures > 1 || failures > 0 && inputs.concat().iter().any(Datum::varies) {
            continue;
        }
        let is_callees = |freedom| matches!(freedom, Freedom::Returns | Freedom::Oddity | Freedom::Answer);
        let none = &mut |_: ChoiceId, _: Freedom, _: u32| BigUint::ZERO;
        let worlds =
            eval::each_run(64, is_callees, none, |world| refines(rewrite, &inputs, world)).unwrap_or(vec![None]);
        if worlds.contains(&Some(false)) {
            return Some(false);
        }
        failures += usize::from(worlds.contains(&None));
    }
    (failures == 0).then_some(true)
}

/// On these inputs, and with callees that do what `world` says.
fn refines(rewrite: &Rewrite, inputs: &[Vec<Datum>], world: &mut dyn Chooser) -> Option<bool> {
    let source = behaviours(rewrite, &rewrite.source, inputs, true, world)?;
    let target = behaviours(rewrite, &rewrite.target, inputs, false, world)?;
    let covers = |old: &Vec<Option<Outcome>>, new: &Vec<Option<Outcome>>| {
        new.iter().flatten().all(|new| old.iter().any(|old| old.as_ref().is_none_or(|old| eval::allows(old, new))))
    };
    Some(target.iter().all(|new| source.iter().any(|old| covers(old, new))))
}
