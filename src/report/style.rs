//! The styles of the text report, and what keeps a user's text from having any.

use anstyle::{AnsiColor, Style};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const VALUE: Style = AnsiColor::Cyan.on_default();
pub const BLAME: Style = AnsiColor::Red.on_default().bold();

/// Keeps a user's text from driving the terminal, from starting a line, and from what XML forbids.
pub fn tame(text: &str) -> String {
    text.replace('\t', "    ").replace(|it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

pub fn tame_lines(text: &str) -> String {
    text.split('\n').map(tame).collect::<Vec<_>>().join("\n")
}

pub fn without_colours(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string().trim_end().to_owned()
}
