//! The instructions that control can reach from a function's label, in an order in which each follows all that lead to it.

use indexmap::IndexSet;

use super::lifter::Learnt;
use crate::ir::Cfg;
use crate::machine::forms::{Action, Decoded, Table};
use crate::syntax::asm::{Assembly, Item, Operand};
use crate::syntax::{Diagnostic, Parsed};

pub enum Destination<'a> {
    /// The position of an instruction, or none past the function's end.
    Instruction(Option<usize>),
    /// A symbol that is not defined here.
    Function(&'a str),
    Computed,
}

/// The first instruction from `start` on. `None` if the function ends first.
pub fn landing(assembly: &Assembly, start: usize) -> Parsed<Option<usize>> {
    for (position, statement) in assembly.statements.iter().enumerate().skip(start) {
        let refuse = |what: &str| Err(Diagnostic::unsupported(statement.span, what));
        match statement.item {
            Item::SectionChange => return refuse("running on into another section"),
            _ if !statement.section.is_code => return refuse("running what is not in a section of code"),
            Item::Instruction { .. } => return Ok(Some(position)),
            Item::EndOfSymbol => break,
            Item::Data(..) | Item::Align { has_filler: true, .. } => return refuse("running data as instructions"),
            Item::Label(_) | Item::Align { .. } => {}
        }
    }
    Ok(None)
}

/// Of the jump or call at `position`.
pub fn destination<'a>(assembly: &Assembly<'a>, position: usize, operand: &Operand<'a>) -> Parsed<Destination<'a>> {
    let Operand::Immediate(expression) = operand else { return Ok(Destination::Computed) };
    let name = expression.as_symbol().expect("only a label matches");
    match assembly.label(name, position) {
        // The linker may put another file's definition in its place.
        Some(label) if !assembly.is_exported(name) => landing(assembly, label).map(Destination::Instruction),
        _ if assembly.defines(name) && name.starts_with('.') => {
            Err(Diagnostic::error(assembly.statements[position].span, format!("`{name}` is not one label")))
        }
        _ if name.starts_with(".L") => {
            Err(Diagnostic::error(assembly.statements[position].span, format!("there is no label `{name}`")))
        }
        _ => Ok(Destination::Function(name)),
    }
}

pub fn falls_through(decoded: &Decoded) -> bool {
    !matches!(decoded.form.actions.last(), Some(Action::Jump(_, None) | Action::Return | Action::Trap))
}

/// Each with its position. `first` is an instruction's.
pub fn instructions<'a>(assembly: &Assembly<'a>, first: usize, learnt: &Learnt) -> Parsed<Vec<(usize, Decoded<'a>)>> {
    let (mut positions, mut decoded, mut branches) = (IndexSet::from([first]), Vec::new(), Vec::new());
    while let Some(&position) = positions.get_index(decoded.len()) {
        let instruction = Table::of(assembly.architecture).decode(assembly, position)?;
        let mut successors = Vec::new();
        if falls_through(&instruction) {
            successors.extend(landing(assembly, position + 1)?);
        }
        if let Some(&Action::Jump(operand, _)) = instruction.form.actions.last()
            && let Destination::Instruction(next) = destination(assembly, position, &instruction.operands[operand].0)?
        {
            successors.extend(next);
        }
        for &label in learnt.jumps.get(&position).into_iter().flatten() {
            successors.extend(landing(assembly, label)?);
        }
        branches.push(Vec::from_iter(successors.into_iter().map(|next| positions.insert_full(next).0)));
        decoded.push(Some(instruction));
    }
    let (cfg, order) = Cfg::new(&branches);
    if let Some((from, _)) = cfg.back_edge() {
        return Err(Diagnostic::unsupported(assembly.statements[positions[order[from]]].span, "a loop"));
    }
    Ok(order.into_iter().filter_map(|at| Some((positions[at], decoded[at].take()?))).collect())
}
