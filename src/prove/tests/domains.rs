//! What is deduced about widths and lane counts, against the typings themselves.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{PROVER, SETTINGS, budget, first_task, for_seeds, pick, variants};
use crate::ir::{Claim, Condition, Domain, Relation, Scope, Size, SizeKind, SizeVar};
use crate::prove::driver::claim::decide_claim;
use crate::prove::driver::{typings, vacuity, widths};
use crate::prove::reduce::lanes::LaneSplit;
use crate::prove::verdict::Verdict;

const SIDE: i64 = 20;

/// `a*N + b*M + c*N*M + d`, and its value.
fn size(rng: &mut fastrand::Rng) -> (Size, impl Fn(i64, i64) -> i64 + use<>) {
    let [a, b] = [(); 2].map(|()| *pick(rng, &[0, 0, 1, 1, -1, -1, 2, -2, 3]));
    let (c, d) = (*pick(rng, &[0, 0, 0, 0, 1, -1, -2]), rng.i64(-12..=24));
    let [n, m] = [0, 1].map(|var| Size::var(SizeVar(var)));
    ((&(&n.times(a) + &m.times(b)) + &(&n * &m).times(c)).plus(d), move |n, m| a * n + b * m + c * n * m + d)
}

/// With the typings that it admits, among those up to `SIDE`.
fn domain(rng: &mut fastrand::Rng) -> (Domain, BTreeSet<Vec<u32>>) {
    let mut domain = Domain::default();
    ["N", "M"].into_iter().for_each(|name| drop(domain.declare(name.to_owned(), SizeKind::Width)));
    let mut admitted: Vec<(i64, i64)> = (1..=SIDE).flat_map(|n| (1..=SIDE).map(move |m| (n, m))).collect();
    for _ in 0..rng.u8(1..4) {
        let ((size, value), zero) = (size(rng), Size::of(0));
        let (condition, holds): (_, fn(i64) -> bool) = match rng.u8(0..9) {
            0 => (Condition::equal(&size.plus(1), &Size::of(1)), |it| it == 0),
            1 => (Condition { size, relation: Relation::NonZero }, |it| it != 0),
            2 => (Condition { size, relation: Relation::MultipleOf(3) }, |it| it % 3 == 0),
            3 => (Condition { size, relation: Relation::PowerOfTwo }, |it| (0..12).any(|log| it == 1 << log)),
            4 => (Condition::above(&size, &zero), |it| it > 0),
            _ => (Condition::at_least(&size, &zero), |it| it >= 0),
        };
        domain.conditions.push(condition);
        admitted.retain(|&(n, m)| holds(value(n, m)));
    }
    (domain, admitted.into_iter().map(|(n, m)| vec![n as u32, m as u32]).collect())
}

#[test]
fn each_bound_holds_of_every_typing_and_none_is_left_out() {
    let [inhabited] = for_seeds(1, |rng| {
        let (domain, admitted) = domain(rng);
        let is_near = |typing: &Vec<u32>| typing.iter().all(|size| i64::from(*size) <= SIDE);
        let listed: BTreeSet<Vec<u32>> = typings::ascending(&domain, &budget(60_000)).filter(is_near).collect();
        assert_eq!(listed, admitted, "{domain:?}");
        for (size, value) in [(); 8].map(|()| size(rng)) {
            let least = admitted.iter().map(|typing| value(typing[0].into(), typing[1].into())).min();
            assert!(least.is_none() || domain.lower_bound(&size) <= least, "{size:?} in {domain:?}");
        }
        for var in domain.all_vars() {
            let most = admitted.iter().map(|typing| i64::from(typing[var.0])).max();
            assert!(domain.maximum(var).is_none_or(|bound| Some(bound) >= most), "{domain:?}");
        }
        assert!(admitted.is_empty() || !vacuity::has_no_typing(&domain, &budget(100)), "{domain:?}");
        [usize::from(!admitted.is_empty())]
    });
    assert!(inhabited > 200);
}

#[test]
fn an_open_size_takes_each_value_that_a_proof_promises() {
    let values = |kind: SizeKind, least: u32| {
        let mut domain = Domain::default();
        let size = domain.declare("N".to_owned(), kind);
        typings::values(&domain.with(Condition::at_least(&size, &Size::of(least))), SizeVar(0))
    };
    assert_eq!(values(SizeKind::Width, 1), (1..=128).collect::<Vec<_>>());
    assert_eq!(values(SizeKind::Width, 100), (100..=163).collect::<Vec<_>>());
    assert_eq!(values(SizeKind::Lanes, 1), [1, 2, 3, 4, 8, 16, 32, 64]);
}

/// Each is wrong at a type that would be skipped, had the types been cut short or taken for all.
#[test]
fn types_that_were_not_all_checked_are_not_proved() {
    let only_at = |size: &str| format!("(select (icmp eq i32 {size}), ~%x, %x)");
    let five = "%r = add i8 %x, (and 0, (reduce_or <A x i8> %a) | (reduce_or <B x i8> %b) | (reduce_or <D x i8> %d) | \
                (reduce_or <E x i8> %e) | (reduce_or <F x i8> %f))";
    for (text, milliseconds) in [
        (format!("{five}\n=>\n%r = {}", only_at("A * B * D * E * F, 1073741824")), 300),
        (format!("%r = add i8 %x, (and 0, (reduce_or <300*L x i8> %a))\n=>\n%r = {}", only_at("L, 64")), 300),
        (format!("%r = add iN %x, 0\n=>\n%r = {}", only_at("N, 120")), 0),
        (format!("For: N * N == 16000000\n%r = add iN %x, 0\n=>\n%r = {}", only_at("N, 4000")), 300),
        (
            format!(
                "For: N * N == 16008000 * L - 16007999\n%r = add iN %x, (and 0, (reduce_or <L x iN> %a))\n=>\n%r = {}",
                only_at("L, 1")
            )
            .replace("eq", "ne"),
            5000,
        ),
    ] {
        let verdict = decide_claim(&Claim::of_rule(variants(&text).expect(&text)), SETTINGS, &budget(milliseconds));
        assert!(matches!(verdict, Verdict::Unknown(..) | Verdict::Refuted(_)), "{text}");
    }
}

/// The domain has one narrow typing, and the next is far down the list.
#[test]
fn a_list_of_typings_that_ends_with_the_budget_is_no_proof() {
    let rule = "For: (N * M + K) % 14518 == 2\n%r = add iN %x, (and 0, zext(iM %y) | 0 & zext(iK %z))\n=>\n\
                %r = select (icmp eq i32 N, 1), %x, ~%x";
    let rule = rule.replace("zext(", "ZExtOrTrunc(");
    let task = first_task(&variants(&rule).unwrap()[0], SETTINGS).unwrap();
    for microseconds in (0..6).map(|step| 50 << step) {
        let verdict = widths::prove(&task, &PROVER.budget("test", Duration::from_micros(microseconds)));
        assert!(matches!(verdict, Verdict::Unknown(..) | Verdict::Refuted(_)), "{microseconds}");
    }
    let sparse = "For: N <= 127, M <= 127, N * M == 16129\n%r = add iN %x, (ZExtOrTrunc iM %y)\n=>\n%r = %x";
    assert!(!vacuity::has_no_typing(&variants(sparse).unwrap()[0].domain, &budget(0)));
}

#[test]
fn every_combination_of_three_sizes_comes_once() {
    let mut all: Vec<Vec<u32>> = typings::combinations(vec![vec![0, 1, 2], vec![0, 1, 2, 3], vec![0, 1, 2]]).collect();
    all.sort();
    assert_eq!(all, Vec::from_iter((0..36).map(|number| vec![number / 12, number / 3 % 4, number % 3])));
}

#[test]
fn a_verdict_claims_no_more_types_than_were_proved() {
    let verdict = |text: &str| decide_claim(&Claim::of_rule(variants(text).unwrap()), SETTINGS, &budget(30_000));
    assert!(matches!(verdict("Pre: C u< 0\n%r = add %x, C\n=>\n%r = %x"), Verdict::Vacuous(_)));
    // One variant holds at every width, and the other up to i776.
    let rule = "For: X in {0, 3}\n%r = select (fcmp ord half %f, %f), iN %x, %x\n=>\n%r = select (icmp eq i32 N * X, 2331), 0, %x";
    let Verdict::Proved(proof) = verdict(rule) else { panic!("{rule}") };
    assert!(proof.scope.stops_short() && !proof.scope.is_total());
    assert!(!proof.scope.is_every_width(&Claim::of_rule(variants(rule).unwrap())));
}

fn scope(rule: &str) -> (Scope, Claim) {
    let claim = Claim::of_rule(variants(rule).unwrap());
    (decide_claim(&claim, SETTINGS, &budget(30_000)).proof().expect(rule).scope, claim)
}

#[test]
fn a_scope_has_just_the_sizes_that_were_proved() {
    let rule = "For: L <= 2\n%r = ctpop iN (reduce_xor <L x iN> %v)\n=>\n%r = ctpop (bitreverse (reduce_xor %v))";
    let (scope, claim) = scope(rule);
    let contains = |lanes: u32, width: u32| {
        let vars = claim.variants[0].domain.vars.iter();
        scope.contains(0, &Vec::from_iter(vars.map(|var| if var.kind == SizeKind::Width { width } else { lanes })))
    };
    assert_eq!([contains(2, 128), contains(2, 129), contains(3, 8)], [true, false, false]);
}

/// The second variant applies only at i3000, where it is wrong.
#[test]
fn a_variant_that_never_applied_still_limits_the_scope() {
    let rule = "For: X in {0, 3}\nPre: (i32 X) == 0 || (i32 N) * X == 9000\n%r = add iN %x, 0\n=>\n%r = select (icmp eq i32 N * X, 9000), 0, %x";
    let (scope, claim) = scope(rule);
    assert!(!scope.contains(1, &[3000]) && !scope.is_total() && !scope.is_every_width(&claim));
}

/// One lane stands for all four, but not one `vscale` for all.
#[test]
fn a_size_that_is_no_width_is_not_left_to_the_proof_for_one_lane() {
    let rule = "%r = add <4 x i8> %x, 0\n=>\n%r = %x";
    let mut rewrite = variants(rule).unwrap().remove(0);
    rewrite.domain.declare("vscale".to_owned(), SizeKind::Scale);
    assert!(rewrite.one_lane().is_some() && !LaneSplit::of(&rewrite, SETTINGS).is_one_lane);
}
