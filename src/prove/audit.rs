//! Checks a proved claim again at a few typings, by routes that share no prover and no simplifier with the proof.

use std::time::Duration;

use indexmap::IndexSet;
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::answer::Answer;
use super::budget::Budget;
use super::smt::{self, Strategy};
use super::{Undef, query, typings};
use crate::eval::{self, Chooser, Datum, Ending, Freedom, Machine};
use crate::ir::{InputKind, Rewrite, Scalar, Site, Typing, word};
use crate::syntax::Claim;

/// Widths, each with a lane count. The last is past where widths are proved one by one.
const SIZES: [(u32, u32); 5] = [(1, 1), (3, 2), (8, 3), (32, 4), (130, 5)];
const MOST_CASES: usize = 8;
const QUERY_TIME: Duration = Duration::from_millis(500);
const RUNS: u64 = 200;
/// An input on which the source has more ways to choose is passed over.
const MOST_SOURCE_RUNS: usize = 256;

/// How many checks agreed with the proof, and how many came to no answer.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Audit {
    pub typings: usize,
    pub queries_agreed: usize,
    pub queries_undecided: usize,
    /// Runs of the interpreter on which the rule applied.
    pub runs_agreed: usize,
}

/// Gives what a solver printed for a script, or `None` if it did not end in time.
pub type SecondSolver<'s> = dyn Fn(&str, Duration) -> std::io::Result<Option<String>> + 's;

pub struct Auditor<'a> {
    pub undef: Undef,
    /// Whether the proof leaves out no width and no lane count.
    pub is_total: bool,
    pub second_solver: Option<&'a SecondSolver<'a>>,
    pub budget: &'a Budget,
}

impl Auditor<'_> {
    /// `Err` says what disagrees, or what kept the second solver from answering.
    pub fn audit(&self, claim: &Claim) -> Result<Audit, String> {
        let mut audit = Audit::default();
        for (variant, typing) in self.cases(claim) {
            let (general, rewrite) = (&claim.variants[variant], claim.variants[variant].at(&typing));
            let sizes = Some(general.domain.render_typing(&typing)).filter(|sizes| !sizes.is_empty());
            let choices =
                sizes.into_iter().chain(general.variant.iter().map(|(name, member)| format!("{name}={member}")));
            let place: String =
                choices.enumerate().map(|(at, it)| format!("{}{it}", if at == 0 { " at " } else { ", " })).collect();
            let disagreement =
                |who: &str| format!("it was proved, but {who} finds it wrong{place}; this is a bug in foldproof");
            audit.typings += 1;
            audit.runs_agreed += self.interpret(&rewrite).ok_or_else(|| disagreement("the interpreter"))?;
            for (solver, is_unsat) in self.solve(&rewrite)? {
                match is_unsat {
                    Some(true) => audit.queries_agreed += 1,
                    Some(false) => return Err(disagreement(solver)),
                    None => audit.queries_undecided += 1,
                }
            }
        }
        Ok(audit)
    }

    /// Variants with typings that the proof covers, spread over both.
    fn cases(&self, claim: &Claim) -> IndexSet<(usize, Typing)> {
        let count = claim.variants.len();
        let case = |number: usize| {
            let variant = if count <= MOST_CASES { number % count } else { number * (count - 1) / (MOST_CASES - 1) };
            let (domain, (width, lanes)) = (&claim.variants[variant].domain, SIZES[number % SIZES.len()]);
            let typing = typings::near(domain, width, lanes)
                .filter(|it| self.is_total || typings::is_always_covered(domain, it));
            Some((variant, typing.or_else(|| typings::first_typing(domain))?))
        };
        (0..count.clamp(SIZES.len(), MOST_CASES)).filter(|_| count > 0).filter_map(case).collect()
    }

    /// Each solver's answer to each query: whether it is `unsat`.
    fn solve(&self, rewrite: &Rewrite) -> Result<Vec<(&'static str, Option<bool>)>, String> {
        let models: IndexSet<Undef> = [Undef::None, self.undef.min(Undef::Lanes)].into();
        let scripts =
            models.into_iter().map(|undef| self.budget.enforce(|| query(rewrite, undef, true)).ok().flatten());
        let mut answers = Vec::new();
        for script in scripts.collect::<IndexSet<_>>() {
            let time = QUERY_TIME.min(self.budget.wall_time());
            let Some(script) = script.filter(|_| !time.is_zero()) else {
                answers.push(("Z3", None));
                continue;
            };
            let assertions =
                script.trim_start_matches("(set-logic ALL)\n").trim_end_matches("(check-sat)\n").to_owned();
            let is_of_bits = !["(forall", "(declare-fun", "to_fp"].iter().any(|word| script.contains(word));
            let strategy = if is_of_bits { Strategy::Bits } else { Strategy::Quantified };
            answers.push(match smt::solve(assertions, strategy, &Budget::new(time, self.budget.memory_mb)) {
                Answer::Unsat(_) => ("Z3", Some(true)),
                Answer::Sat(_) => ("Z3, given the plain query,", Some(false)),
                Answer::Unknown(_) => ("Z3", None),
            });
            let Some(solver) = self.second_solver else { continue };
            let said = solver(&script, 4 * time).map_err(|cause| format!("the second solver failed: {cause}"))?;
            let is_unsat = match said.as_deref().map(str::trim) {
                Some("unsat") => Some(true),
                Some("sat") => Some(false),
                Some("unknown" | "timeout") | None => None,
                Some(other) => {
                    return Err(format!("the second solver said `{}`", other.chars().take(200).collect::<String>()));
                }
            };
            answers.push(("the second solver", is_unsat));
        }
        Ok(answers)
    }

    /// On how many seeded inputs the source allows a run of the target. `None` if on one it does not.
    fn interpret(&self, rewrite: &Rewrite) -> Option<usize> {
        let mut agreed = 0;
        for seed in (0..RUNS).take_while(|_| !self.budget.is_spent()) {
            let (rng, mut drawn) = (&mut fastrand::Rng::with_seed(seed), Vec::new());
            let inputs = rewrite.inputs.iter().map(|input| {
                Vec::from_iter(
                    input.ty.scalars().into_iter().map(|scalar| self.draw(scalar, input.kind, &mut drawn, rng)),
                )
            });
            let inputs: Vec<Vec<Datum>> = inputs.collect();
            let mut world = |site: Site, freedom: Freedom, width: u32| {
                let rng = &mut fastrand::Rng::with_seed(site.seed() ^ seed);
                match (freedom, width) {
                    (Freedom::Returns, _) => BigUint::from(rng.u8(..8) > 0),
                    // These say whether a callee's result is poison or undef.
                    (Freedom::Answer, 1 | 2) => BigUint::ZERO,
                    _ => word::corner(rng, width),
                }
            };
            let target = Machine::new(&rewrite.target, &inputs, rewrite.big_endian, &mut world).run();
            let source = |chooser: &mut dyn Chooser| {
                let mut machine = Machine::new(&rewrite.source, &inputs, rewrite.big_endian, chooser);
                let outcome = rewrite.precondition.is_none_or(|it| machine.satisfies(it)).then(|| machine.run());
                outcome.filter(|it| !matches!(it.ending, Ending::Undefined(_) | Ending::Exhausted))
            };
            let Some(first) = source(&mut world) else { continue };
            if !eval::allows(&first, &target) {
                let is_own = |freedom| matches!(freedom, Freedom::Live | Freedom::Once);
                let Some(all) = eval::each_run(MOST_SOURCE_RUNS, is_own, &mut world, source) else { continue };
                all.iter().find(|run| run.as_ref().is_none_or(|run| eval::allows(run, &target)))?;
            }
            agreed += 1;
        }
        Some(agreed)
    }

    /// Often a corner value, or one that was drawn before, since preconditions ask for those.
    fn draw(&self, scalar: &Scalar, kind: InputKind, drawn: &mut Vec<BigUint>, rng: &mut fastrand::Rng) -> Datum {
        let (width, oddity) = (scalar.width().fixed(), if kind == InputKind::Value { rng.u8(..24) } else { u8::MAX });
        let mut bits = || {
            let value = match (drawn.get(rng.usize(..4 * drawn.len() + 1)), scalar.format()) {
                (Some(earlier), _) => word::truncate(earlier.clone(), width),
                (None, Some(format)) => format.corner(rng).into(),
                (None, None) => word::corner(rng, width),
            };
            drawn.push(value.clone());
            value
        };
        match oddity {
            0 => Datum::Poison,
            1 if self.undef >= Undef::Lanes => Datum::Undef,
            2 | 3 if self.undef == Undef::Bits => Datum::one_of(vec![bits(), bits()]),
            _ => Datum::Bits(bits()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prove::tests::variants;

    fn audit(rule: &str) -> Result<Audit, String> {
        let budget = &Budget::new(Duration::from_secs(60), 400);
        Auditor { undef: Undef::Bits, is_total: true, second_solver: None, budget }
            .audit(&Claim::of_rule(variants(rule).unwrap()))
    }

    #[test]
    fn each_route_finds_a_rule_that_was_wrongly_proved() {
        for (route, rule) in [
            ("the interpreter", "%r = add %x, %y\n=>\n%r = add nsw %x, %y"),
            ("the interpreter", "%r = mul %x, 3\n=>\n%r = add (shl %x, 1), %x"),
            ("the interpreter", "For: N >= 8\n%r = icmp ule (ctpop iN %x), 127\n=>\n%r = true"),
            ("Z3", "%r = icmp eq i32 (mul %x, 77777), 123456789\n=>\n%r = false"),
            ("Z3", "%r = shl i32 %x, 1\n=>\n%r = select (icmp eq (mul %x, 77777), 123456789), 1, (shl %x, 1)"),
        ] {
            let complaint = audit(rule).err().unwrap_or_default();
            assert!(
                complaint.contains(&format!("but {route}")) && complaint.contains("a bug in foldproof"),
                "{rule}\n{complaint}"
            );
        }
        assert!(audit("%r = mul %x, 2\n=>\n%r = shl %x, 1").is_ok_and(|audit| audit.queries_undecided == 0));
    }
}
