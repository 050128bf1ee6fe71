//! A fault of the compiler's: how it is reduced, which others are like it, and the file that reports it.

use std::collections::BTreeSet;
use std::io::Result;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::case::{Case, is_odd};
use super::reduce;
use super::subject::{Compiled, Subject, Trial};
use crate::batch::{decide, digest, files};
use crate::ir::{Flags, Type};
use crate::prove::{Needs, Prover};
use crate::report::{Verdict, tame};
use crate::syntax::Source;

/// A compiler is said to hang only if it takes this long on the reduced function, and many times its usual time.
const HANG: Duration = Duration::from_secs(5);
const HANG_IN_PATIENCES: u32 = 10;
/// A smaller function that is still wrong is nearly always refuted at once.
const REDUCTION_SHARE: u32 = 3;
/// If more instructions are left, the fault may need a rare input, and it gets this many times the usual time.
const FEW_INSTRUCTIONS: usize = 3;
const REDUCTION_PATIENCE: u32 = 5;
const LONGEST_NAME: usize = 60;
const MOST_MESSAGE_LINES: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// With what the counterexample needs, unless that is plain values.
    Miscompile(Option<&'static str>),
    /// With the words of the compiler's message, if it has one.
    Crash(Option<String>),
    Hang,
}

/// Faults with the same signature are one group.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Signature {
    pub kind: Kind,
    /// Those of the reduced function. A crash's message tells more, and then there are none.
    pub traits: BTreeSet<String>,
}

impl Kind {
    pub fn of(trial: &Trial) -> Option<Kind> {
        match trial {
            Trial::Checked { outcome, .. } => {
                let needs = outcome.needs().filter(|needs| *needs != Needs::Plain);
                trial.is_refuted().then(|| Kind::Miscompile(needs.map(|needs| needs.words())))
            }
            Trial::Crashed(messages) => Some(Kind::Crash(complaint(messages))),
            Trial::Hung => Some(Kind::Hang),
        }
    }

    pub fn word(&self) -> &'static str {
        match self {
            Kind::Miscompile(_) => "miscompile",
            Kind::Crash(_) => "crash",
            Kind::Hang => "hang",
        }
    }
}

/// Without the registers, types, numbers and flags that differ from one function to the next.
fn complaint(messages: &str) -> Option<String> {
    let markers = ["LLVM ERROR:", "Assertion", "UNREACHABLE", "error:"];
    let line = messages.lines().find_map(|line| markers.iter().find_map(|marker| Some(line.split_once(marker)?.1)))?;
    let line = line.split("(in function").next().unwrap_or(line);
    let words = line.split_whitespace().map(|word| word.trim_end_matches([':', ',', '!', '.']));
    let is_plain =
        |word: &&str| word.chars().all(|it| it.is_ascii_alphabetic() || it == '_') && Flags::named(word).is_none();
    Some(Vec::from_iter(words.filter(|word| !word.is_empty()).filter(is_plain)).join(" "))
        .filter(|words| !words.is_empty())
}

impl Signature {
    pub fn of(kind: Kind, case: &Case) -> Signature {
        let mut traits = case.operations();
        let has_vector = case.body.nodes.iter().any(|node| matches!(node.ty, Type::Vector(..)));
        traits.extend(has_vector.then(|| "vector".to_owned()));
        traits.extend(case.switches().next().map(|_| "switch".to_owned()));
        traits.extend(case.widths().into_iter().any(is_odd).then(|| "odd-width".to_owned()));
        traits.extend(case.interface.result.extension.map(|extension| extension.word().to_owned()));
        Signature { traits: if matches!(kind, Kind::Crash(Some(_))) { BTreeSet::new() } else { traits }, kind }
    }

    pub fn title(&self) -> String {
        let traits = Vec::from_iter(self.traits.iter().map(String::as_str)).join(", ");
        match &self.kind {
            Kind::Crash(Some(words)) => words.clone(),
            Kind::Miscompile(Some(needs)) => format!("{traits}, with {needs}"),
            _ if traits.is_empty() => "passing a value".to_owned(),
            _ => traits,
        }
    }

    /// The digest keeps apart the files of titles that start alike, and of other commands.
    fn stem(&self, command: &str) -> String {
        let words = Vec::from_iter(
            self.title()
                .to_lowercase()
                .split(|it: char| !it.is_ascii_alphanumeric())
                .filter(|it| !it.is_empty())
                .map(str::to_owned),
        );
        let name: String = words.join("-").chars().take(LONGEST_NAME).collect();
        format!("{}-{name}-{}", self.kind.word(), &digest::of_words([&self.title(), command])[..6])
    }
}

impl Subject<'_> {
    /// A function with the same kind of fault, no part of which can be left out.
    pub fn reduced(&self, case: Case, kind: &Kind) -> Result<Case> {
        let usual = self.verifier.prover.time_limit;
        let case = self.reduced_within(usual / REDUCTION_SHARE, case, kind)?;
        if case.instructions().count() <= FEW_INSTRUCTIONS || !matches!(kind, Kind::Miscompile(_)) {
            return Ok(case);
        }
        self.reduced_within(usual.saturating_mul(REDUCTION_PATIENCE), case, kind)
    }

    fn reduced_within(&self, time_limit: Duration, mut case: Case, kind: &Kind) -> Result<Case> {
        let prover = Prover { time_limit, ..self.verifier.prover.clone() };
        let prover = matches!(kind, Kind::Miscompile(_)).then_some(&prover);
        loop {
            let (mut smaller, mut found) = (reduce::smaller(&case), None);
            let mut hear = |number: usize, trial: Trial| {
                found = (Kind::of(&trial).as_ref() == Some(kind)).then_some(number);
                if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            if !smaller.is_empty() {
                self.try_each(&Vec::from_iter(smaller.iter().enumerate()), prover, &mut hear)?;
            }
            match found {
                Some(number) => case = smaller.swap_remove(number),
                None => return Ok(case),
            }
        }
    }

    /// Tries the function once more, alone, and writes it with what goes wrong. `None` if the fault does not show.
    pub fn report(&self, case: &Case, signature: &Signature, folder: &Path) -> Result<Option<PathBuf>> {
        let (stem, time_limit) =
            (folder.join(signature.stem(self.command)), HANG.max(HANG_IN_PATIENCES * self.patience));
        let (path, module) = (stem.with_extension("ll"), self.module([("f".to_owned(), case)]).unwrap_or_default());
        let module = format!("; {}\n{module}", tame(self.command));
        let save = |path: &Path, text: &str| files::save(path, |out| out.write_all(text.as_bytes()));
        let account = match (self.compile(&module, time_limit)?, &signature.kind) {
            _ if self.verifier.is_cancelled() => return Ok(None),
            (Compiled::Hung { .. }, Kind::Hang) => {
                format!("The compiler does not end within {} s.", time_limit.as_secs())
            }
            (Compiled::Crashed { messages }, Kind::Crash(_)) => {
                // A frame of a stack trace is only an address.
                let lines =
                    messages.lines().filter(|line| !line.contains(" 0x0") && !line.starts_with("Stack dump without"));
                Vec::from_iter(lines.take(MOST_MESSAGE_LINES)).join("\n")
            }
            (Compiled::Output { text, .. }, Kind::Miscompile(_)) => {
                let output = stem.with_extension(if self.prints_assembly { "s" } else { "out" });
                let [before, after] = [(&path, &module), (&output, &text)]
                    .map(|(path, text)| Source::new(path.display().to_string(), text));
                let outcome = self.verifier.check(&self.verifier.prover, &decide::namesakes(&before, &after, None)[0]);
                if outcome.verdict != Verdict::Refuted {
                    return Ok(None);
                }
                save(&output, &text)?;
                let program = outcome.counterexample().and_then(|found| found.program.as_ref());
                program.map_or(Ok(()), |program| save(&stem.with_extension("sh"), program))?;
                outcome.explanation().unwrap_or_default().to_owned()
            }
            _ => return Ok(None),
        };
        let comments =
            String::from_iter(account.lines().map(|line| format!("; {}", tame(line)).trim_end().to_owned() + "\n"));
        save(&path, &format!("{module}\n{comments}")).map(|()| Some(path))
    }
}
