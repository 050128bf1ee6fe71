//! Why a command could not do its job.

use crate::batch::Refusal;
use crate::report::Fault;

pub const BAD_INPUT: u8 = 2;

pub enum Failure {
    Usage(String),
    /// With the exit status.
    Input(Box<Fault>, u8),
    Output(std::io::Error),
}

impl From<std::io::Error> for Failure {
    fn from(cause: std::io::Error) -> Failure {
        Failure::Output(cause)
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Failure {
        match refusal {
            Refusal::Said(message) => Failure::Usage(message),
            Refusal::At(fault) => Failure::Input(fault, BAD_INPUT),
        }
    }
}
