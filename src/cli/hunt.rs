//! `hunt`.

use std::cmp::Reverse;
use std::io::Write;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::ProgressStyle;
use serde::Serialize;

use super::arguments::{Hunt, HuntFormat};
use super::failure::Failure;
use super::{output, progress};
use crate::batch::hunt::{Group, Progress, Request, Tally};
use crate::batch::{Options, Verifier};
use crate::report::tame;

const FOUND: u8 = 1;
const NOTHING_DECIDED: u8 = 3;
/// Nearly every fault shows at once, so more cases find more than longer proofs do.
const USUAL_TIMEOUT: Duration = Duration::from_millis(40);
const USUAL_LENGTH: Duration = Duration::from_secs(60);
/// A log has no bar, and gets a line this often.
const LOG_INTERVAL: Duration = Duration::from_secs(30);
const MOST_REASONS: usize = 5;

#[derive(Serialize)]
struct Document<'d> {
    schema: u32,
    seed: u64,
    seconds: f64,
    #[serde(flatten)]
    tally: &'d Tally,
}

pub fn hunt(arguments: Hunt) -> Result<u8, Failure> {
    if arguments.checking.filter.is_some() {
        return Err(Failure::Usage("`hunt` takes no `--filter`".to_owned()));
    }
    let verifier = &Verifier::new(Options {
        deterministic: true,
        timeout: arguments.checking.timeout.unwrap_or(USUAL_TIMEOUT),
        triple: arguments.machine.triple.clone(),
        ..arguments.checking.options()
    });
    let request = Request {
        command: &arguments.pass,
        paths: &arguments.paths,
        verifier,
        seed: arguments.seed,
        count: arguments.count.map(usize::from),
        time_limit: arguments.seconds.or(arguments.count.is_none().then_some(USUAL_LENGTH)),
        folder: &arguments.out,
    };
    let (start, bar) = (Instant::now(), progress::start(0, verifier));
    bar.set_style(ProgressStyle::with_template("{spinner} {elapsed}: {msg}").expect("the template is valid"));
    let logged = Mutex::new(start);
    let tally = request.run(&|progress: Progress| match progress {
        Progress::Found(group) => bar.suspend(|| output::note(format_args!("found {}", line(group)))),
        Progress::Counted(tally) if !bar.is_hidden() => bar.set_message(counts(tally)),
        Progress::Counted(tally) => {
            if let Some(mut last) = logged.lock().ok().filter(|last| last.elapsed() >= LOG_INTERVAL) {
                *last = Instant::now();
                output::note(counts(tally));
            }
        }
    });
    bar.finish_and_clear();
    output::warn_of_files(verifier);
    let (tally, seconds, out) = (tally?, start.elapsed().as_secs_f64(), &mut std::io::stdout().lock());
    match arguments.format {
        HuntFormat::Text => summary(out, &tally, seconds)?,
        HuntFormat::Json => {
            let document = Document { schema: 1, seed: arguments.seed, seconds, tally: &tally };
            serde_json::to_writer_pretty(&mut *out, &document)
                .map_err(std::io::Error::from)
                .and_then(|()| writeln!(out))?
        }
    }
    let status = match () {
        _ if !tally.groups.is_empty() => FOUND,
        _ if tally.proved == 0 => NOTHING_DECIDED,
        _ => 0,
    };
    Ok(progress::unless_interrupted(status, verifier))
}

fn line(group: &Group) -> String {
    tame(&format!("{}: {}  {}", group.kind, group.title, group.file.display()))
}

fn counts(tally: &Tally) -> String {
    let counts = [
        (tally.proved, "proved"),
        (tally.refuted, "refuted"),
        (tally.crashed, "crashed"),
        (tally.hung, "ran too long"),
        (tally.unknown, "unknown"),
        (tally.unsupported, "unsupported"),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!(", {count} {word}"));
    format!("{} cases{}", tally.cases, String::from_iter(counts))
}

fn summary(out: &mut impl Write, tally: &Tally, seconds: f64) -> std::io::Result<()> {
    tally.groups.iter().try_for_each(|group| writeln!(out, "{:>6}  {}", group.count, line(group)))?;
    let mut reasons = Vec::from_iter(&tally.reasons);
    reasons.sort_by_key(|(_, count)| Reverse(**count));
    reasons.iter().take(MOST_REASONS).try_for_each(|(reason, count)| writeln!(out, "{count:>6}  {}", tame(reason)))?;
    let remarks = [
        (tally.fallbacks, "left by GlobalISel to SelectionDAG"),
        (tally.unconfirmed, "failed in a batch but not alone, or were only slow"),
        (tally.seed_functions, "of the given functions were there to mutate"),
        (tally.skipped_seed_functions, "of them were skipped for their memory, pointers, calls, loops or length"),
    ];
    remarks
        .iter()
        .filter(|(count, _)| *count > 0)
        .try_for_each(|(count, remark)| writeln!(out, "{count:>6}  {remark}"))?;
    let plural = if tally.groups.len() == 1 { "" } else { "s" };
    writeln!(out, "{} in {seconds:.1} s: {} kind{plural} of fault", counts(tally), tally.groups.len())
}
