//! Looks for faults in a compiler, with random functions and with mutations of the user's.

mod case;
mod fault;
mod generate;
mod mutate;
mod reduce;
mod seeds;
mod subject;

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde::Serialize;

use super::{Refusal, Verifier, threads};
use crate::report::Verdict;
use crate::syntax::asm::Architecture;
use case::Case;
use fault::{Kind, Signature};
use seeds::Seeds;
use subject::{Subject, Trial};

/// How many functions the compiler is given at once. It takes as long to start as to compile some dozens.
const BATCH: usize = 48;

pub struct Request<'r> {
    pub command: &'r str,
    pub paths: &'r [PathBuf],
    pub verifier: &'r Verifier,
    pub seed: u64,
    /// It ends at whichever of these comes first.
    pub count: Option<usize>,
    pub time_limit: Option<Duration>,
    pub folder: &'r Path,
}

#[derive(Clone, Default, Serialize)]
pub struct Tally {
    pub cases: usize,
    pub proved: usize,
    pub refuted: usize,
    pub unknown: usize,
    pub unsupported: usize,
    pub crashed: usize,
    pub hung: usize,
    /// How many GlobalISel left to SelectionDAG.
    pub fallbacks: usize,
    /// The faults that did not show again when their function was compiled alone.
    pub unconfirmed: usize,
    pub seed_functions: usize,
    pub skipped_seed_functions: usize,
    /// Why cases were unsupported, and how often.
    pub reasons: BTreeMap<String, usize>,
    pub groups: Vec<Group>,
}

/// Faults that are alike.
#[derive(Clone, Serialize)]
pub struct Group {
    pub kind: &'static str,
    pub title: String,
    pub count: usize,
    /// The number of the first case that has it, whose reduction is in `file`.
    pub case: usize,
    pub file: PathBuf,
    #[serde(skip)]
    signature: Signature,
}

pub enum Progress<'p> {
    Counted(&'p Tally),
    Found(&'p Group),
}

struct Hunt<'h> {
    request: &'h Request<'h>,
    subject: Subject<'h>,
    seeds: Seeds,
    tally: Mutex<Tally>,
    on_progress: &'h (dyn Fn(Progress) + Sync),
}

impl Request<'_> {
    pub fn run(&self, on_progress: &(dyn Fn(Progress) + Sync)) -> Result<Tally, Refusal> {
        let (start, seeds) = (Instant::now(), seeds::read(self.paths)?);
        let subject = Subject::probe(self.command, self.verifier, seeds.triple.clone()).map_err(|cause| {
            Refusal::Said(format!("the pass fails on a function that only returns its argument: {cause}"))
        })?;
        std::fs::create_dir_all(self.folder).map_err(Refusal::to_write(self.folder))?;
        let tally =
            Tally { seed_functions: seeds.cases.len(), skipped_seed_functions: seeds.skipped, ..Tally::default() };
        let hunt = Hunt { request: self, subject, seeds, tally: Mutex::new(tally), on_progress };

        let (next, has_failed, failure) = (AtomicUsize::new(0), AtomicBool::new(false), Mutex::new(Ok(())));
        let is_over = || {
            self.time_limit.is_some_and(|limit| start.elapsed() >= limit)
                || self.verifier.is_cancelled()
                || has_failed.load(Ordering::Relaxed)
        };
        threads::on_each(self.verifier.options.jobs, || {
            let firsts = std::iter::repeat_with(|| next.fetch_add(BATCH, Ordering::Relaxed));
            let mut batches = firsts.map(|first| first..(first + BATCH).min(self.count.unwrap_or(usize::MAX)));
            while let Some(numbers) = batches.next().filter(|numbers| !numbers.is_empty() && !is_over()) {
                if let Err(cause) = hunt.batch(numbers, &is_over) {
                    has_failed.store(true, Ordering::Relaxed);
                    *failure.lock().unwrap_or_else(PoisonError::into_inner) = Err(cause);
                }
            }
        });
        failure.into_inner().unwrap_or_else(PoisonError::into_inner).map_err(Refusal::to_write(self.folder))?;
        let mut tally = hunt.tally().clone();
        tally.groups.sort_by(|a, b| a.signature.cmp(&b.signature));
        Ok(tally)
    }
}

impl Hunt<'_> {
    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// It depends only on its number, the seed, the user's functions and whether the machine has vectors.
    fn case(&self, number: usize) -> Case {
        let rng = &mut Rng::with_seed(
            Rng::with_seed(self.request.seed).u64(..) ^ Rng::with_seed(number as u64).u64(..).rotate_left(1),
        );
        let architecture = self.subject.triple.as_deref().and_then(Architecture::of_triple);
        match rng.choice(&self.seeds.cases).filter(|_| number.is_multiple_of(2)) {
            Some(seed) => mutate::function(seed, rng),
            None => generate::function(
                rng,
                !self.subject.prints_assembly || !architecture.is_some_and(Architecture::is_riscv),
            ),
        }
    }

    fn batch(&self, numbers: Range<usize>, is_over: &dyn Fn() -> bool) -> std::io::Result<()> {
        let cases: BTreeMap<usize, Case> = numbers.map(|number| (number, self.case(number))).collect();
        let mut noted = Ok(());
        let numbered = Vec::from_iter(cases.iter().map(|(number, case)| (*number, case)));
        self.subject.try_each(&numbered, Some(&self.request.verifier.prover), &mut |number, trial| {
            if self.request.verifier.is_cancelled() {
                return ControlFlow::Break(());
            }
            self.count(&trial);
            noted =
                Kind::of(&trial).zip(cases.get(&number)).map_or(Ok(()), |(kind, case)| self.note(number, case, kind));
            if noted.is_err() || is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        noted
    }

    fn count(&self, trial: &Trial) {
        let tally = &mut *self.tally();
        tally.cases += 1;
        *match trial {
            Trial::Crashed(_) => &mut tally.crashed,
            Trial::Hung => &mut tally.hung,
            Trial::Checked { outcome, has_fallen_back } => {
                tally.fallbacks += usize::from(*has_fallen_back);
                match outcome.verdict {
                    Verdict::Proved => &mut tally.proved,
                    Verdict::Refuted => &mut tally.refuted,
                    Verdict::Unknown | Verdict::Vacuous => &mut tally.unknown,
                    Verdict::Unsupported | Verdict::Error => {
                        *tally.reasons.entry(outcome.reason.clone().unwrap_or_default()).or_default() += 1;
                        &mut tally.unsupported
                    }
                }
            }
        } += 1;
        (self.on_progress)(Progress::Counted(tally));
    }

    /// Counts a fault in the group that `is_own` picks, unless that has yet to see so early a case.
    fn joins(&self, number: usize, is_own: impl Fn(&Signature) -> bool) -> bool {
        let mut tally = self.tally();
        let group = tally.groups.iter_mut().find(|group| is_own(&group.signature) && group.case < number);
        group.map(|group| group.count += 1).is_some()
    }

    fn note(&self, number: usize, case: &Case, kind: Kind) -> std::io::Result<()> {
        // To reduce a crash or a hang is slow, so one whose function has all the traits of a known one is taken for that.
        let whole = Signature::of(kind.clone(), case);
        let is_miscompile = matches!(kind, Kind::Miscompile(_));
        if !is_miscompile && self.joins(number, |known| known.kind == kind && known.traits.is_subset(&whole.traits)) {
            return Ok(());
        }
        let reduced = self.subject.reduced(case.clone(), &kind)?;
        let signature = Signature::of(kind, &reduced);
        if self.joins(number, |known| *known == signature) {
            return Ok(());
        }
        // Two threads must not write one file.
        static REPORTING: Mutex<()> = Mutex::new(());
        let _alone = REPORTING.lock().unwrap_or_else(PoisonError::into_inner);
        if self.joins(number, |known| *known == signature) {
            return Ok(());
        }
        let file = self.subject.report(&reduced, &signature, self.request.folder)?;
        let tally = &mut *self.tally();
        match (file, tally.groups.iter_mut().find(|group| group.signature == signature)) {
            (None, _) => tally.unconfirmed += 1,
            (Some(_), Some(group)) => (group.count, group.case) = (group.count + 1, number),
            (Some(file), None) => {
                let group = Group {
                    kind: signature.kind.word(),
                    title: signature.title(),
                    count: 1,
                    case: number,
                    file,
                    signature,
                };
                (self.on_progress)(Progress::Found(&group));
                tally.groups.push(group);
            }
        }
        Ok(())
    }
}
