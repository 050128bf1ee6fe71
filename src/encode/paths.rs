//! Each condition under which a point is reached, as an earlier one and what has been added to that.

use rustc_hash::FxHashMap;

use crate::term::{FALSE, TRUE, Term, Terms};

#[derive(Default)]
pub struct Paths(FxHashMap<Term, [Term; 2]>);

impl Paths {
    pub fn narrowed(&mut self, terms: &mut Terms, path: Term, condition: Term) -> Term {
        let narrowed = terms.and(path, condition);
        if narrowed > path.max(TRUE) {
            self.0.entry(narrowed).or_insert([path, condition]);
        }
        narrowed
    }

    /// What all the paths start with, and the rest of each. A `phi` then looks as a `select` would.
    pub fn factored(&self, terms: &mut Terms, paths: &[Term]) -> (Term, Vec<Term>) {
        let mut parts = Vec::from_iter(paths.iter().map(|&path| (path, TRUE)));
        let latest = |parts: &[(Term, Term)]| parts.iter().map(|(start, _)| *start).max().unwrap_or(TRUE);
        while parts.iter().any(|(start, _)| *start != parts[0].0) {
            // Only the path that is never taken is earlier than the one that always is.
            let latest = Some(latest(&parts)).filter(|&it| it != TRUE).unwrap_or(FALSE);
            for (start, rest) in parts.iter_mut().filter(|(start, _)| *start == latest) {
                let [earlier, condition] = self.0.get(start).copied().unwrap_or([TRUE, *start]);
                (*start, *rest) = (earlier, terms.and(condition, *rest));
            }
        }
        (latest(&parts), parts.into_iter().map(|(_, rest)| rest).collect())
    }
}
