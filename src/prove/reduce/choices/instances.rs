//! Ways for the source to choose, refined by counterexample.
//!
//! The formula says that every way tried leads to a violation. If it has no model, the source
//! always has a way out, whichever terms were tried: a bad guess costs time, never soundness.

use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::{Candidates, candidates};
use super::problem::Problem;
use crate::encode::Obligation;
use crate::prove::answer::{Answer, GaveUp, Provers};
use crate::prove::budget::Budget;
use crate::prove::driver::formula;
use crate::prove::driver::schedule::Effort;
use crate::term::{Assignment, Op, Program, Substitution, TRUE, Term, Terms, Var};

const MOST_ROUNDS: usize = 40;
/// Numbers from a model seldom generalise, so few rounds are spent on them.
const MOST_NUMERIC_ROUNDS: usize = 8;

/// For each choice of the source, the position of a candidate.
type Picks = Vec<usize>;

/// Ways that agree on the once-made choices. The source must commit to those before the
/// target's live choices are made, so each group faces its own copy of them.
struct Group {
    ways: Vec<Picks>,
    copies: Substitution,
}

pub struct Instances<'p> {
    problem: &'p Problem,
    candidates: Vec<Vec<Term>>,
    always_open: FxHashSet<(Term, Term)>,
    groups: Vec<Group>,
    /// Each undef flag, with the bits that it overrides.
    flags: Vec<(Term, Term)>,
}

impl<'p> Instances<'p> {
    pub fn new(obligation: &mut Obligation, problem: &'p Problem) -> Self {
        let groups = vec![Group { ways: vec![vec![0; problem.source.len()]], copies: Substitution::default() }];
        let Candidates { lists, always_open } = candidates(obligation, problem);
        Instances { problem, candidates: lists, always_open, groups, flags: obligation.undef_flags.clone() }
    }

    /// What a proof by the present ways assumes: nothing, if each read of an input is one that the target's
    /// reads show to be possible.
    pub fn assumption(&self) -> Provers {
        let is_open = |picks: &Picks| {
            self.problem.source.iter().zip(picks).zip(&self.candidates).all(|((choice, &pick), list)| {
                !self.problem.wide_reads.contains(&choice.var) || self.always_open.contains(&(choice.var, list[pick]))
            })
        };
        Provers::whole_lanes_if(!self.groups.iter().flat_map(|group| &group.ways).all(is_open))
    }

    /// The likeliest way.
    pub fn first_way(&self) -> Substitution {
        self.problem.source.iter().zip(&self.candidates).map(|(choice, list)| (choice.var, list[0])).collect()
    }

    pub fn conjunction(&self, terms: &mut Terms) -> Term {
        let mut all = TRUE;
        for group in &self.groups {
            for picks in &group.ways {
                let chosen = self
                    .problem
                    .source
                    .iter()
                    .zip(picks)
                    .zip(&self.candidates)
                    .map(|((choice, &pick), list)| (choice.var, list[pick]));
                let instance = terms.substitute(self.problem.violation, &chosen.collect());
                let instance = terms.substitute(instance, &group.copies);
                all = terms.and(all, instance);
            }
        }
        all
    }

    /// The formulas for the likeliest ways, each alone: the first two candidates of operations'
    /// choices and of the others, in each combination. The last is left in place.
    /// Each comes with what it assumes.
    pub fn first_guesses(&mut self, terms: &mut Terms) -> Vec<(Term, Provers)> {
        let mut guesses = Vec::new();
        for (of_operations, of_others) in [(0, 0), (0, 1), (1, 1), (1, 0)] {
            self.groups[0].ways[0] = self
                .problem
                .source
                .iter()
                .map(|choice| if choice.is_operations { of_operations } else { of_others })
                .zip(&self.candidates)
                .map(|(pick, list)| (list.len() - 1).min(pick))
                .collect();
            let guess = (self.formula(terms), self.assumption());
            if !guesses.contains(&guess) {
                guesses.push(guess);
            }
        }
        guesses
    }

    /// Has no model only if the problem has none.
    pub fn formula(&self, terms: &mut Terms) -> Term {
        let formula = self.conjunction(terms);
        let always_undef = self.redundant_flags(terms, formula);
        terms.substitute(formula, &always_undef)
    }

    /// Where an input occurs only as `ite(undef, read, bits)`, a defined input is just the
    /// case in which all its reads agree, so the flag may as well be set.
    fn redundant_flags(&self, terms: &Terms, formula: Term) -> Substitution {
        let mut other_uses: FxHashMap<Term, bool> =
            self.flags.iter().flat_map(|&(flag, bits)| [(flag, false), (bits, false)]).collect();
        let mut readers: FxHashMap<Term, Term> = FxHashMap::default();
        let (reachable, flags) = (terms.reachable(&[formula]), FxHashSet::from_iter(&self.flags));
        for &term in &reachable {
            match terms.operands(term, Op::Ite) {
                Some([flag, read, bits])
                    if flags.contains(&(flag, bits))
                        && terms.as_var(read).is_some()
                        && !other_uses.contains_key(&read) =>
                {
                    if readers.insert(read, flag).is_some() {
                        return Substitution::default();
                    }
                }
                _ => {
                    for arg in terms[term].args() {
                        other_uses.entry(*arg).and_modify(|used| *used = true);
                    }
                }
            }
        }
        // A read that is also used bare is not free to equal the input's bits.
        for &term in &reachable {
            let args = terms[term].args();
            for (position, arg) in args.iter().enumerate() {
                if let Some(flag) =
                    readers.get(arg).filter(|flag| !(terms[term].op == Op::Ite && position == 1 && args[0] == **flag))
                {
                    other_uses.insert(*flag, true);
                }
            }
        }
        self.flags
            .iter()
            .filter(|(flag, bits)| !other_uses[flag] && !other_uses[bits])
            .map(|&(flag, _)| (flag, TRUE))
            .collect()
    }

    /// Adds ways until the formula has no model at `typing`, or one that no way escapes.
    pub fn refine(&mut self, terms: &mut Terms, typing: &[u32], effort: Effort, budget: &Budget) -> Answer {
        let mut numeric_rounds = 0;
        for _ in 0..if effort == Effort::Quick { 4 } else { MOST_ROUNDS } {
            let conjunction = self.conjunction(terms);
            let always_undef = self.redundant_flags(terms, conjunction);
            let formula = terms.substitute(conjunction, &always_undef);
            let roots = [
                vec![formula, self.problem.violation],
                self.problem.source.iter().map(|choice| choice.var).collect(),
                self.candidates.concat(),
            ]
            .concat();
            let (mut fixed, roots) = terms.at(typing, &roots);
            let mut model = match formula::decide(&mut fixed, roots[0], effort, budget) {
                Answer::Sat(model) => model,
                answer => return answer.resting_on(self.assumption()),
            };
            model.extend(always_undef.keys().map(|&flag| (var(terms, flag), BigUint::from(1u8))));
            self.problem.source.iter().for_each(|choice| drop(model.remove(&var(terms, choice.var))));
            if self.add_escape(terms, &fixed, &roots[1..], &model) {
                continue;
            }
            if !self.problem.hidden.is_empty() || !typing.is_empty() {
                break;
            }
            match self.problem.escape(terms, &model, effort, budget) {
                Answer::Unsat(_) => return Answer::Sat(model),
                Answer::Sat(values) if numeric_rounds < MOST_NUMERIC_ROUNDS => self.add_numbers(terms, &model, &values),
                _ => break,
            }
            numeric_rounds += 1;
        }
        Answer::Unknown(if budget.is_spent() {
            GaveUp::Time
        } else {
            GaveUp::because("no way was found for the source's undef to match the target")
        })
    }

    /// `roots` are the violation, the choices and the candidates, in `fixed`.
    fn add_escape(&mut self, terms: &mut Terms, fixed: &Terms, roots: &[Term], model: &Assignment) -> bool {
        let (choices, candidates) = roots[1..].split_at(self.candidates.len());
        let (mut values, mut program) = (Program::new(fixed, candidates), Program::new(fixed, &roots[..1]));
        let inputs: FxHashMap<Var, usize> = program.inputs().into_iter().map(|(id, _)| id).zip(0..).collect();
        let positions: Vec<Option<usize>> = choices.iter().map(|&it| inputs.get(&var(fixed, it)).copied()).collect();
        let is_ordered = !self.problem.hidden.is_empty();
        // Each group is tried with its once-made choices; then a new group, with any.
        for group in (0..self.groups.len()).map(Some).chain(is_ordered.then_some(None)) {
            let (base, mut model) = (&self.groups[group.unwrap_or(0)], model.clone());
            for (&original, &copy) in &base.copies {
                model.insert(var(terms, original), model.get(&var(terms, copy)).cloned().unwrap_or_default());
            }
            values.run_on(&model);
            program.run_on(&model);
            let mut rest = candidates.iter().map(|&candidate| values.value(candidate).clone());
            let table: Vec<Vec<BigUint>> =
                self.candidates.iter().map(|list| rest.by_ref().take(list.len()).collect()).collect();
            let is_free = |index: &usize| {
                positions[*index].is_some() && (!is_ordered || group.is_none() || self.problem.source[*index].live)
            };
            let free: Vec<usize> = (0..table.len()).filter(is_free).collect();
            let found = search(&base.ways[0], &free, &table, |picks| {
                positions.iter().enumerate().for_each(|(index, position)| {
                    position.iter().for_each(|&at| program.set(at, table[index][picks[index]].clone()))
                });
                !program.run().holds(roots[0])
            });
            match (found, group) {
                (Some(picks), Some(group)) => self.groups[group].ways.push(picks),
                (Some(picks), None) if self.groups.len() < 6 => {
                    let copies =
                        self.problem.hidden.iter().map(|&hidden| (hidden, terms.fresh(terms.width(hidden)))).collect();
                    self.groups.push(Group { ways: vec![picks], copies });
                }
                _ => continue,
            }
            return true;
        }
        false
    }

    /// Adds the way that a solver found, by candidates with the same values where there are any.
    fn add_numbers(&mut self, terms: &mut Terms, model: &Assignment, values: &Assignment) {
        let mut program = Program::new(terms, &self.candidates.concat());
        program.run_on(model);
        let picks = self.problem.source.iter().zip(&mut self.candidates).map(|(choice, list)| {
            let wanted = values.get(&var(terms, choice.var)).cloned().unwrap_or_default();
            list.iter().position(|&candidate| *program.value(candidate) == wanted).unwrap_or_else(|| {
                list.push(terms.constant_like(wanted, choice.var));
                list.len() - 1
            })
        });
        let picks = picks.collect();
        self.groups[0].ways.push(picks);
    }
}

fn var(terms: &Terms, term: Term) -> Var {
    terms.as_var(term).expect("a choice is a variable")
}

/// Picks that `escapes` accepts, as close to `base` as is easily found.
fn search(
    base: &Picks,
    free: &[usize],
    table: &[Vec<BigUint>],
    mut escapes: impl FnMut(&Picks) -> bool,
) -> Option<Picks> {
    let changed = |changes: &mut dyn Iterator<Item = (usize, usize)>| {
        let mut picks = base.clone();
        changes.for_each(|(index, pick)| picks[index] = pick.min(table[index].len() - 1));
        picks
    };
    let longest = table.iter().map(Vec::len).max().unwrap_or(0);
    let singles = (0..longest)
        .flat_map(|pick| free.iter().filter(move |&&index| pick < table[index].len()).map(move |&index| (index, pick)))
        .take(600);
    let singles = singles.map(|change| changed(&mut std::iter::once(change)));
    let uniform = (0..longest).map(|pick| changed(&mut free.iter().map(|&index| (index, pick))));
    let mut rng = fastrand::Rng::with_seed(0);
    let random = (0..600).map(|trial| {
        changed(&mut free.iter().map(|&index| (index, rng.usize(0..table[index].len().min(2 + trial / 40)))))
    });

    let mut picks = singles.chain(uniform).chain(random).find(&mut escapes)?;
    for &index in free {
        let own = std::mem::replace(&mut picks[index], base[index]);
        if own != base[index] && !escapes(&picks) {
            picks[index] = own;
        }
    }
    Some(picks)
}
