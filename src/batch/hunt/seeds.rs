//! The user's functions that can be mutated.

use std::path::PathBuf;

use super::case::Case;
use crate::batch::{Refusal, files};
use crate::ir::Op;
use crate::report::Fault;
use crate::syntax::Severity;
use crate::syntax::ll::{Module, Printer};

/// A longer one would be slow to prove, and gains little from one change.
const MOST_INSTRUCTIONS: usize = 200;
/// The function attributes that choose instructions. The others may not hold of a changed function.
const KEPT_ATTRIBUTES: [&str; 4] = ["optsize", "minsize", "\"target-features\"", "\"target-cpu\""];

#[derive(Default)]
pub struct Seeds {
    pub cases: Vec<Case>,
    /// How many have memory, pointers, calls or loops, or are too long.
    pub skipped: usize,
    /// The first that a module has.
    pub triple: Option<String>,
}

pub fn read(paths: &[PathBuf]) -> Result<Seeds, Refusal> {
    let mut seeds = Seeds::default();
    for file in files::find(paths).iter().filter(|file| file.is_llvm() || file.fault.is_some()) {
        let (module, refuse) = (Module::read(file), |fault| Refusal::At(Box::new(Fault::new(file, fault))));
        if let Some(fault) = file.fault.clone().or_else(|| module.faults.first().map(|(_, fault)| fault.clone())) {
            return Err(refuse(fault));
        }
        seeds.triple =
            seeds.triple.or_else(|| Some(module.machine.triple.to_owned()).filter(|triple| !triple.is_empty()));
        for key in module.definitions.keys() {
            match module.with_interface(key) {
                Err(fault) if fault.severity == Severity::Error => return Err(refuse(fault)),
                Ok((mut interface, body))
                    if !body.contains(&|node| matches!(node.op, Op::Call(_)) || node.ty.has_pointer()) =>
                {
                    interface
                        .attributes
                        .retain(|attribute| KEPT_ATTRIBUTES.iter().any(|kept| attribute.starts_with(kept)));
                    let case = Case { interface, body }.tidied();
                    let is_usable = case.instructions().count() <= MOST_INSTRUCTIONS
                        && Printer::new(false).definition("f", &case.interface, &case.body).is_ok();
                    if is_usable { seeds.cases.push(case) } else { seeds.skipped += 1 }
                }
                _ => seeds.skipped += 1,
            }
        }
    }
    if seeds.cases.is_empty() && !paths.is_empty() {
        return Err(Refusal::Said(
            "none of those files has a function without memory, pointers, calls or loops".to_owned(),
        ));
    }
    Ok(seeds)
}
