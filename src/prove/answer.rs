//! What the provers say about one formula.

use crate::term::Assignment;

bitflags::bitflags! {
    /// The methods that a proof rests on, besides the simplifier.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Provers: u16 {
        const ONE_LANE = 1;
        const LANE_INDEX = 1 << 1;
        const RING = 1 << 2;
        const AUTOMATON = 1 << 3;
        const BIT_INDEX = 1 << 4;
        const INTEGER = 1 << 5;
        const POLYNOMIAL = 1 << 6;
        const BDD = 1 << 7;
        const ENUMERATION = 1 << 8;
        const Z3 = 1 << 9;
        const TOKENS = 1 << 10;
        const DOUBLE_ROUNDING = 1 << 11;
        /// Not a method but an assumption: the source needs all of an undef lane's bits to be undef.
        const WHOLE_LANES = 1 << 12;
    }
}

impl Provers {
    pub fn names(self) -> Vec<String> {
        let methods = self - Provers::WHOLE_LANES;
        let mut names: Vec<String> =
            methods.iter_names().map(|(name, _)| name.to_lowercase().replace('_', "-")).collect();
        if (methods - Provers::ONE_LANE - Provers::LANE_INDEX).is_empty() {
            names.push("simplifier".to_owned());
        }
        names
    }

    pub fn assumes_whole_lanes(self) -> bool {
        self.contains(Provers::WHOLE_LANES)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GaveUp {
    Time,
    Memory,
    Other(String),
}

impl GaveUp {
    pub fn because(reason: &str) -> GaveUp {
        GaveUp::Other(reason.to_owned())
    }
}

#[derive(Clone, Debug)]
pub enum Answer {
    Unsat(Provers),
    Sat(Assignment),
    Unknown(GaveUp),
}

impl Answer {
    /// The answer for a disjunction. It stops at the first part that is satisfiable.
    pub fn any(answers: impl IntoIterator<Item = Answer>) -> Answer {
        let mut total = Answer::Unsat(Provers::empty());
        for answer in answers {
            total = match (total, answer) {
                (_, sat @ Answer::Sat(_)) => return sat,
                (Answer::Unsat(earlier), Answer::Unsat(provers)) => Answer::Unsat(earlier | provers),
                (unknown @ Answer::Unknown(_), _) | (_, unknown) => unknown,
            };
        }
        total
    }

    pub fn assuming(self, assumption: Provers) -> Answer {
        if let Answer::Unsat(provers) = self { Answer::Unsat(provers | assumption) } else { self }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Answer::Unknown(_))
    }
}
