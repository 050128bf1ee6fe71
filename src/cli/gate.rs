//! `gate`.

use std::time::Instant;

use super::arguments::Gate;
use super::failure::Failure;
use super::{output, progress};
use crate::batch::gate::{self, Baseline, Earlier, Policy};
use crate::batch::{Verifier, files};
use crate::report::Report;
use crate::syntax::Entry;

pub fn gate(arguments: Gate) -> Result<u8, Failure> {
    let (start, checking) = (Instant::now(), &arguments.checking);
    let policy = Policy::load(arguments.config.clone().or_else(|| Policy::find(&arguments.paths[0])).as_deref())?;
    let mut options = checking.gate_options();
    options.timeout = checking.timeout.or(policy.timeout).unwrap_or(options.timeout);
    options.unroll = checking.unroll.or(policy.unroll).unwrap_or(options.unroll);
    options.accept_bounded |= policy.accept_bounded;
    options.cache = options.cache.filter(|_| !arguments.no_cache);
    let verifier = &Verifier::new(options);
    let path = arguments.baseline.as_ref().unwrap_or(&policy.baseline);
    let is_read = !arguments.write_baseline && (arguments.baseline.is_some() || path.exists());
    let mut baseline = if is_read { Baseline::load(path)? } else { Baseline::default() };

    let sources = files::find(&arguments.paths);
    let entries: Vec<Entry> = sources.iter().flat_map(files::entries).collect();
    let mut chosen: Vec<usize> = (0..entries.len()).filter(|&at| checking.wants(&entries[at])).collect();
    checking.expect_match(chosen.len())?;
    let gate = gate::Gate::new(verifier, &policy, &entries);
    if let Some(reference) = &arguments.since {
        let is_changed = Earlier::load(&arguments.paths, reference)?.changed(&gate);
        chosen.retain(|&at| is_changed[at]);
        output::note(format_args!("new or changed since {reference}: {} of {}", chosen.len(), entries.len()));
    }

    let bar = progress::start(2 * chosen.len(), verifier);
    let mut outcomes = gate.run(&chosen, || bar.inc(1));
    bar.finish_and_clear();
    output::warn_of_files(verifier);
    let checked: Vec<&Entry> = chosen.iter().map(|&at| &entries[at]).collect();
    if arguments.write_baseline && !verifier.is_cancelled() {
        baseline = Baseline::of(checked.iter().copied().zip(&outcomes));
        baseline.save(path)?;
        output::note(format_args!("wrote {}", path.display()));
    }
    baseline.excuse(checked.into_iter().zip(&mut outcomes));
    let status = arguments.output.deliver(&Report::of(outcomes), start.elapsed().as_secs_f64())?;
    Ok(progress::unless_interrupted(status, verifier))
}
