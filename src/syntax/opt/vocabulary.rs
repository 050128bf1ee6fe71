//! Definitions that are built in, but that rules do not see: those of whole machine instructions, and other
//! compilers' operations.

use super::definition::Definitions;
use super::elaborator::Elaborator;
use super::expansion::UNMET_CONDITIONS;
use super::{layout, parser};
use crate::ir::builder::DraftOp;
use crate::ir::{Body, Domain, Inference, Op, Span, Type};
use crate::syntax::diagnostic::{Diagnostic, Parsed};

pub struct Vocabulary(Definitions<'static>);

impl Vocabulary {
    pub fn new(text: &'static str) -> Vocabulary {
        Vocabulary(Definitions::new(layout::sections(text).expect("built-in definitions are in this version")))
    }

    /// What is wrong with the definition at `index`, at any types.
    pub fn fault(&self, index: usize) -> Option<Diagnostic> {
        self.0.check(index, &mut false).err()
    }

    /// The body of `name` at these types. `None` if they do not meet its `For:` conditions.
    pub fn instantiate(&self, name: &str, parameters: &[Type], results: &[Type]) -> Parsed<Option<Body>> {
        let (mut elaborator, span) = (Elaborator::new(Inference::default(), Some(&self.0), false), Span::default());
        let definition = self.0.choose(name, false)?;
        let mut slot_of = |ty: &Type| {
            let slot = elaborator.inference.exactly(ty);
            elaborator.computed.push(slot);
            slot
        };
        let [parameters, results] = [parameters, results].map(|types| Vec::from_iter(types.iter().map(&mut slot_of)));
        let result = if let [only] = results[..] { only } else { elaborator.inference.structure(results) };
        let args = parameters.iter().map(|&slot| elaborator.push(DraftOp::Core(Op::Poison), Vec::new(), slot, span));
        let args = args.collect();
        elaborator.wanted_result = Some(result);
        let value = match elaborator.expand(name, definition, args, span) {
            Err(fault) if fault.message == UNMET_CONDITIONS => return Ok(None),
            expanded => expanded?,
        };
        elaborator.constrain(value, result, span)?;
        match elaborator.settled(name, value, &Domain::default(), span)? {
            Op::Apply(expansion) => Ok(Some(expansion.body)),
            _ => unreachable!("a definition expands to its body"),
        }
    }

    /// The body of one `Op:` whose types are all fixed.
    pub fn elaborate(&self, text: &'static str) -> Parsed<Body> {
        let section = layout::sections(text)?.remove(0);
        let (definition, span) = (parser::definition(&section.lines(), section.span)?, section.span);
        let mut elaborator = Elaborator::new(Inference::default(), Some(&self.0), false);
        let mut args = Vec::new();
        for (_, ty) in &definition.parameters {
            let slot = elaborator.type_slot(ty)?;
            elaborator.computed.push(slot);
            args.push(elaborator.push(DraftOp::Core(Op::Poison), Vec::new(), slot, span));
        }
        let value = elaborator.expand(section.name, &definition, args, span)?;
        match elaborator.settled(section.name, value, &Domain::default(), span)? {
            Op::Apply(expansion) => Ok(expansion.body),
            _ => unreachable!("a definition expands to its body"),
        }
    }
}
