//! Takes a run through every combination of its choices, by running it again for each.

#[derive(Default)]
pub struct Choices {
    /// What was picked, and from how many.
    made: Vec<(usize, usize)>,
    next: usize,
}

impl Choices {
    /// One of `options`, if there are any.
    pub fn among<T>(&mut self, mut options: Vec<T>) -> Option<T> {
        if options.len() <= 1 {
            return options.pop();
        } else if self.next == self.made.len() {
            self.made.push((0, options.len()));
        }
        self.next += 1;
        Some(options.swap_remove(self.made[self.next - 1].0))
    }

    /// `false` first.
    pub fn either(&mut self) -> bool {
        self.among(vec![false, true]) == Some(true)
    }

    /// Those of the next run, unless this was the last.
    pub fn advanced(mut self) -> Option<Choices> {
        let last_open = self.made.iter().rposition(|(picked, count)| picked + 1 < *count)?;
        self.made.truncate(last_open + 1);
        self.made[last_open].0 += 1;
        Some(Choices { next: 0, ..self })
    }
}
