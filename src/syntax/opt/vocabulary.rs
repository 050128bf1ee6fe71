//! Definitions that are built in, but that rules do not see: those of whole machine instructions.

use super::definition::Definitions;
use super::elaborator::Elaborator;
use super::{layout, parser};
use crate::ir::builder::DraftOp;
use crate::ir::{Body, Domain, Inference, Op};
use crate::syntax::diagnostic::Parsed;

pub struct Vocabulary(Definitions<'static>);

impl Vocabulary {
    pub fn new(text: &'static str) -> Vocabulary {
        Vocabulary(Definitions::new(layout::sections(text).expect("built-in definitions are in this version")))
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
