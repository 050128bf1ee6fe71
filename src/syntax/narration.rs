//! What assembly does on given inputs, in its own terms, which the body that it was lifted to has lost.

use num_bigint::BigUint;

use crate::ir::{Rewrite, Span, Type};

/// Takes a variant of the claim, the lanes of its inputs, and those of the source's result, where `None` is poison.
pub type Narrator<'a> = dyn Fn(&Rewrite, &[Vec<BigUint>], &[Option<BigUint>]) -> Narration + Send + Sync + 'a;

/// What a register or a place in memory holds.
pub struct Held {
    pub name: String,
    pub ty: Type,
    pub lanes: Vec<BigUint>,
    /// Such as `sp-16`, if it is an address, whose number would say nothing.
    pub address: Option<String>,
}

pub struct Narration {
    /// The IR's parameters are the first inputs. The others are what the ABI leaves open.
    pub parameter_count: usize,
    /// The triple, if the module does not give it.
    pub triple: Option<String>,
    /// What holds the arguments, and the other registers that matter.
    pub entry: Vec<Held>,
    /// The function's labels and instructions.
    pub lines: Vec<Span>,
    /// The instructions that run, each with what it writes.
    pub steps: Vec<(Span, Vec<Held>)>,
    /// What holds the result, if it returns.
    pub result: Vec<Held>,
    pub mistake: Option<Mistake>,
    /// A shell script that builds the function into a program, and runs it on these inputs.
    pub program: String,
}

pub struct Mistake {
    pub cause: String,
    pub span: Span,
    pub lane: Option<usize>,
}
