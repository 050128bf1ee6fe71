//! What a proof covers, in words that claim no more than it does.

use indexmap::IndexSet;

use super::answer::Provers;
use super::budget::Budget;
use super::task::Task;
use super::{Settings, Undef, typings};
use crate::ir::{Domain, Relation, Rewrite, SizeKind, SizeVar};
use crate::syntax::Claim;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Widths {
    Every,
    /// One at a time: all of a bounded domain, or an unbounded one up to the usual limit.
    Each,
}

#[derive(Clone)]
pub enum Lanes {
    AsWritten,
    /// Fixed, and proved by one lane.
    AsOne,
    Every,
    Listed {
        counts: Vec<(String, Vec<u32>)>,
        is_all: bool,
    },
    TooMany,
}

/// What was proved of one variant.
pub struct Part {
    pub domain: Domain,
    pub widths: Widths,
    pub lanes: Lanes,
    pub provers: Provers,
    /// It is the variant for a float type, of a rule that may have another for integers, and has no width to vary.
    pub is_of_floats: bool,
    /// The domain in which it also holds with its annotations erased.
    pub general: Option<Domain>,
}

pub struct Coverage {
    pub every_width: bool,
    /// No width, no lane count and no kind of undef that was asked for is left out.
    pub is_total: bool,
    /// The rule claims widths without end, and was proved only up to the usual limit.
    pub stops_short: bool,
    pub text: String,
    pub provers: Provers,
}

impl Coverage {
    pub fn of(claim: &Claim, parts: Vec<Part>, settings: Settings) -> Coverage {
        let distinct: IndexSet<String> = parts.iter().map(Part::describe).collect();
        let mut clauses = vec![distinct.into_iter().collect::<Vec<_>>().join(", or by variant: ")];
        let names: IndexSet<&str> =
            claim.variants.iter().flat_map(|rewrite| &rewrite.variant).map(|(name, _)| name.as_str()).collect();
        let names: Vec<&str> =
            names.into_iter().map(|name| if name.starts_with('%') { "predicate" } else { name }).collect();
        clauses.extend(
            (claim.variants.len() > 1)
                .then(|| format!("all {} variants by {}", claim.variants.len(), names.join(", "))),
        );
        let provers = parts.iter().fold(Provers::empty(), |all, part| all | part.provers);
        match settings.undef {
            Undef::None => clauses.push("inputs not undef".to_owned()),
            Undef::Bits if !provers.assumes_whole_lanes() => {}
            _ => clauses.push("undef only in whole lanes".to_owned()),
        }
        clauses.extend(
            claim
                .variants
                .iter()
                .any(Rewrite::has_wrapping_size)
                .then(|| "a size wraps in a type that is too narrow".to_owned()),
        );
        let stops_short = parts.iter().any(Part::stops_short);
        let omits_lanes = parts.iter().any(|part| matches!(part.lanes, Lanes::Listed { is_all: false, .. }));
        Coverage {
            every_width: parts.iter().any(Part::is_unbounded)
                && parts.iter().all(|part| part.is_unbounded() || part.is_of_floats),
            is_total: !stops_short && !omits_lanes && !provers.assumes_whole_lanes(),
            stops_short,
            text: clauses.join("; "),
            provers,
        }
    }

    /// Whether there are widths, and each can grow without end.
    pub fn is_unbounded(domain: &Domain) -> bool {
        let mut widths = domain.all_vars().filter(|var| domain.vars[var.0].kind == SizeKind::Width).peekable();
        widths.peek().is_some() && widths.all(|var| domain.maximum(var).is_none())
    }

    /// The first `count` typings of a task.
    pub fn partial(task: &Task, count: usize) -> String {
        let unhurried = Budget::new(std::time::Duration::from_secs(1), 0);
        let last = count.checked_sub(1).and_then(|last| typings::ascending(task.domain(), &unhurried).nth(last));
        let choices = task.rewrite.variant.iter().map(|(name, member)| format!(", {name}={member}"));
        let place: String = task.lanes.iter().map(|(name, count)| format!(", {name}={count}")).chain(choices).collect();
        match last {
            Some(last) if last.len() == 1 => format!("each width up to {}{place}", task.domain().render_typing(&last)),
            Some(last) => {
                format!("the {count} narrowest typings, ending at {}{place}", task.domain().render_typing(&last))
            }
            None => String::new(),
        }
    }
}

impl Part {
    fn stops_short(&self) -> bool {
        let is_endless =
            |var: SizeVar| self.domain.vars[var.0].kind == SizeKind::Width && !typings::values(&self.domain, var).1;
        self.widths == Widths::Each && self.domain.all_vars().any(is_endless)
    }

    fn is_unbounded(&self) -> bool {
        self.general.as_ref().is_some_and(Coverage::is_unbounded)
            || self.widths == Widths::Every && Coverage::is_unbounded(&self.domain)
    }

    fn describe(&self) -> String {
        let mut text = describe_widths(&self.domain, self.widths);
        if let Some(general) = &self.general {
            text = format!("{text}, and with its annotated widths free, {}", describe_widths(general, Widths::Every));
        }
        match &self.lanes {
            Lanes::Every => format!("{text}; every lane count"),
            Lanes::Listed { counts, is_all } => {
                let lists = counts.iter().map(|(name, counts)| format!("{name} = {}", ranges(counts)));
                format!(
                    "{text}; {}{}",
                    lists.collect::<Vec<_>>().join("; "),
                    if *is_all { "" } else { " (no other lane counts)" }
                )
            }
            _ => text,
        }
    }
}

fn describe_widths(domain: &Domain, widths: Widths) -> String {
    let minima = domain.minima();
    let vars: Vec<_> = domain.all_vars().filter(|var| domain.vars[var.0].kind == SizeKind::Width).collect();
    if vars.is_empty() {
        return "the types as written".to_owned();
    }
    let each = vars.iter().map(|&var| {
        let (name, least, (values, is_bounded)) =
            (&domain.vars[var.0].name, minima[var.0], typings::values(domain, var));
        match (widths, values.last()) {
            (_, Some(most)) if is_bounded || widths == Widths::Each => format!("each {name} from {least} to {most}"),
            _ if least > 1 => format!("every {name} >= {least}"),
            _ => format!("every {name}"),
        }
    });
    // A bound on one variable is already in its range.
    let relations = domain.conditions.iter().filter(|condition| {
        let is_bound = condition.relation == Relation::NonNegative
            && (condition.size.terms().len() == 1
                || condition.size.terms().iter().all(|(_, factor)| *factor > 0)
                    && condition.holds_of(condition.size.eval(&minima)));
        !is_bound && condition.size.vars().any(|var| vars.contains(&var))
    });
    let relations: IndexSet<String> = relations.map(|condition| domain.render_condition(condition)).collect();
    let relations: String = relations
        .iter()
        .enumerate()
        .map(|(index, relation)| format!("{}{relation}", if index == 0 { " with " } else { " and " }))
        .collect();
    each.collect::<Vec<_>>().join(", ") + &relations
}

/// `1 to 4, 8, 16`, of ascending numbers.
pub fn ranges(numbers: &[u32]) -> String {
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => run.iter().map(u32::to_string).collect::<Vec<_>>().join(", "),
    });
    runs.collect::<Vec<_>>().join(", ")
}
