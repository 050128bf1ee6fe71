//! The lines of a table of forms, and the sets by which one line stands for many.

use std::sync::Arc;

/// Some variables, and the rows of values that they take together.
struct Set {
    variables: Vec<&'static str>,
    rows: Vec<Vec<String>>,
}

/// A line, with the sets before it and the rows that have been chosen so far.
#[derive(Clone)]
pub struct Line {
    pub mnemonics: &'static str,
    pub rest: &'static str,
    sets: Arc<Vec<Arc<Set>>>,
    chosen: Vec<(Arc<Set>, usize)>,
}

pub fn lines(text: &'static str) -> Vec<Line> {
    let (mut sets, mut lines) = (Arc::new(Vec::new()), Vec::new());
    let mut written = text.lines().filter(|line| !line.is_empty() && !line.starts_with(';')).peekable();
    while let Some(line) = written.next() {
        let (first, rest) = line.split_once(' ').expect("a line has more than a word");
        if first != "Set:" {
            lines.push(Line { mnemonics: first, rest, sets: sets.clone(), chosen: Vec::new() });
            continue;
        }
        let (variables, inline) = rest.split_once('=').expect("a set has a `=`");
        let indented = std::iter::from_fn(|| written.next_if(|line| line.starts_with(' ')));
        let rows =
            inline.split_terminator(',').chain(indented).map(|row| shlex::split(row).expect("quotes are closed"));
        let set = Set { variables: variables.split_whitespace().collect(), rows: rows.collect() };
        assert!(set.rows.iter().all(|row| row.len() == set.variables.len()), "a row of `{line}` has the wrong length");
        Arc::make_mut(&mut sets).push(Arc::new(set));
    }
    lines
}

impl Line {
    /// `text` with each `{VARIABLE}` replaced in every way, and the line with those choices made.
    pub fn expand(&self, text: &str) -> Vec<(String, Line)> {
        let Some((before, (variable, after))) = text.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
        else {
            return vec![(text.to_owned(), self.clone())];
        };
        let column = |set: &Set| set.variables.iter().position(|own| *own == variable);
        let latest = self.sets.iter().rev().find_map(|set| Some((set, column(set)?)));
        let (set, column) = latest.unwrap_or_else(|| panic!("no set has `{variable}`"));
        let with = |line: &Line, row: usize| line.expand(&format!("{before}{}{after}", set.rows[row][column]));
        if let Some((_, row)) = self.chosen.iter().find(|(own, _)| Arc::ptr_eq(own, set)) {
            return with(self, *row);
        }
        let choosing = |row: usize| Line { chosen: [&self.chosen[..], &[(set.clone(), row)]].concat(), ..self.clone() };
        (0..set.rows.len()).flat_map(|row| with(&choosing(row), row)).collect()
    }
}
