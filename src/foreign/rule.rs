//! A rule's claim, from all its cases.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexSet;
use num_bigint::BigUint;

use super::account::account;
use super::case::{Case, Step, Stop};
use super::choices::Choices;
use super::definitions::Definitions;
use super::goal::{Goal, goals};
use super::likeness::Seen;
use crate::ir::{Claim, Rewrite, Span, limits};
use crate::syntax::{Account, Diagnostic, Entry, Excerpt, Imported, Parsed, Source};

/// The most ways in which one rule may be tried, most of which end at once.
const MOST_RUNS: usize = 200_000;
const LONGEST_NAME: usize = 80;

/// One rule in a compiler's language.
pub trait Translation: Send + Sync {
    fn span(&self) -> Span;

    fn definitions(&self) -> Parsed<&'static Definitions>;

    /// Matches the rule, fires it, and concludes `case`.
    fn run(&self, case: &mut Case, after_earlier_rules: bool) -> Step<()>;

    fn has_earlier_rules(&self) -> bool {
        false
    }

    fn usual_timeout(&self) -> Duration;

    /// Its own tokens, and those of the compiler's helpers that it uses.
    fn tokens(&self) -> Vec<String>;

    /// All else that its claims depend on.
    fn surroundings(&self) -> Vec<String>;
}

struct Rule(Arc<dyn Translation>);

pub fn entry<'a>(file: &'a Source, name: &str, translation: impl Translation + 'static) -> Entry<'a> {
    let name = match name.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    };
    let excerpt = Excerpt { file, span: translation.span(), name };
    let translation: Arc<dyn Translation> = Arc::new(translation);
    let [for_claim, for_tokens, rule] = [0; 3].map(|_| Rule(translation.clone()));
    let sides = [excerpt.clone(), excerpt];
    let mut entry = Entry::of_functions(sides, move || for_claim.claim(false), move || for_tokens.0.tokens());
    // Many rules have one pattern, so a command names a rule by its line.
    (entry.is_rule, entry.has_namesake) = (true, true);
    entry.imported = Some(Box::new(rule));
    entry
}

fn case_name(run: usize, goal: &Goal, after_earlier_rules: bool) -> String {
    let of_compiler = if goal.is_of_compiler { ".compiler" } else { "" };
    format!("{}{of_compiler}{}", run + 1, if after_earlier_rules { ".ordered" } else { "" })
}

impl Rule {
    fn cases(&self, after_earlier_rules: bool) -> Parsed<impl Iterator<Item = Parsed<Case>>> {
        let (definitions, mut next) = (self.0.definitions()?, Some(Choices::default()));
        Ok(std::iter::from_fn(move || {
            let mut case = Case::new(definitions, next.take()?);
            let ended = self.0.run(&mut case, after_earlier_rules);
            next = std::mem::take(&mut case.choices).advanced();
            Some(if let Err(Stop::Refused(fault)) = ended { Err(fault) } else { Ok(case) })
        }))
    }

    fn claim(&self, after_earlier_rules: bool) -> Parsed<Claim> {
        let refuse = |construct: String| Err(Diagnostic::unsupported(self.0.span(), construct));
        let (mut variants, mut seen) = (Vec::new(), Seen::default());
        let [mut covers, mut notes, mut hazards] = [0; 3].map(|_| IndexSet::new());
        for (run, case) in self.cases(after_earlier_rules)?.enumerate() {
            if run >= MOST_RUNS || variants.len() > limits::VARIANTS {
                return refuse("a rule with this many typings".to_owned());
            }
            let mut case = case?;
            hazards.extend(case.hazard.take());
            for goal in goals(&mut case) {
                if goal.rests_on_a_choice(&case.graph) {
                    return refuse("a condition on bits that the compiler leaves open".to_owned());
                } else if seen.is_new(&case.graph, &goal) {
                    variants.push(goal.rewrite(&case.graph, case_name(run, &goal, after_earlier_rules)));
                }
                if !goal.is_of_compiler {
                    covers.extend(std::mem::take(&mut case.covers));
                    notes.extend(std::mem::take(&mut case.notes));
                }
            }
        }
        let covers =
            if covers.is_empty() { "the types as written".to_owned() } else { Vec::from_iter(covers).join(", ") };
        let (assumptions, hazards) = ([covers].into_iter().chain(notes).collect(), Vec::from_iter(hazards));
        Ok(Claim { assumptions, hazards, ..Claim::of_rule(variants) })
    }
}

impl Imported for Rule {
    fn identity(&self) -> Vec<String> {
        [self.0.tokens(), self.0.surroundings()].concat()
    }

    fn usual_timeout(&self) -> Duration {
        self.0.usual_timeout()
    }

    fn claim_after_earlier_rules(&self) -> Option<Parsed<Claim>> {
        self.0.has_earlier_rules().then(|| self.claim(true))
    }

    fn account(&self, variant: &Rewrite, inputs: &[Vec<BigUint>]) -> Account {
        let name = &variant.variant[0].1;
        let is_ordered = name.ends_with(".ordered");
        let run =
            name.split('.').next().and_then(|number| number.parse::<usize>().ok()).expect("a case has a number") - 1;
        let case = self.cases(is_ordered).ok().and_then(|mut cases| cases.nth(run)?.ok());
        let mut case = case.expect("the variant came of this run");
        let goal = goals(&mut case).into_iter().find(|goal| case_name(run, goal, is_ordered) == *name);
        account(case, &goal.expect("the variant came of this goal"), inputs)
    }
}
