//! Why a whole run cannot go on.

use crate::report::Fault;
use crate::syntax::{Diagnostic, Source};

pub enum Refusal {
    Said(String),
    At(Box<Fault>),
}

impl Refusal {
    pub fn at(file: &Source) -> impl Fn(Diagnostic) -> Refusal {
        |fault| Refusal::At(Box::new(Fault::new(file, fault)))
    }

    pub fn to_write(path: &std::path::Path) -> impl Fn(std::io::Error) -> Refusal {
        |cause| Refusal::Said(format!("cannot write {}: {}", path.display(), cause.kind()))
    }
}
