//! A long run's progress bar, and what Ctrl-C does to it.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::batch::Verifier;

/// What a shell reports for a process that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

/// From here on the first Ctrl-C ends the run with what it has, and a second ends it at once.
pub fn start(steps: usize, verifier: &Verifier) -> ProgressBar {
    let token = verifier.cancel_token();
    ctrlc::set_handler(
        move || {
            if token.is_cancelled() { std::process::exit(INTERRUPTED.into()) } else { token.cancel() }
        },
    )
    .ok();
    let style = ProgressStyle::with_template("{spinner} {bar:30} {pos}/{len} checks, {elapsed}");
    let bar = ProgressBar::new(steps as u64).with_style(style.expect("the template is valid"));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}

pub fn unless_interrupted(status: u8, verifier: &Verifier) -> u8 {
    if verifier.is_cancelled() {
        super::output::note("interrupted");
        return INTERRUPTED;
    }
    status
}
