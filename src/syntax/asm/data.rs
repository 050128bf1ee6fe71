//! The constants that follow a label, and how they are aligned.

use std::ops::Range;

use super::architecture::Architecture;
use super::assembly::Assembly;
use super::directives::Item;
use super::expression::Expression;
use super::statements::arguments;
use crate::ir::limits;

/// A loader keeps no greater alignment.
const PAGE_BYTES: u64 = 4096;

/// One byte of an object.
#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    Byte(u8),
    /// A byte of an entry that the linker or the assembler works out from labels, that entry's size, and its place in it.
    Entry(Expression<'a>, usize, usize),
}

pub struct Object<'a> {
    /// As far as they are known.
    pub cells: Vec<Cell<'a>>,
    pub alignment: u64,
    /// The positions of the statements that give them, from the label on.
    pub statements: Range<usize>,
}

impl Object<'_> {
    pub fn is_jump_table(&self) -> bool {
        matches!(self.cells.first(), Some(Cell::Entry(..)))
    }
}

impl<'a> Assembly<'a> {
    /// What lies at the label at `start`. It is empty if the program may change it.
    pub fn object(&self, start: usize) -> Object<'a> {
        let (section, mut cells, mut end) = (self.statements[start].section, Vec::new(), start + 1);
        for statement in self.statements[end..].iter().take_while(|_| section.is_read_only) {
            let more = match statement.item {
                Item::Label(_) if cells.is_empty() || !section.is_mergeable => Some(Vec::new()),
                Item::Data(directive, rest) => self.cells(directive, rest),
                _ => None,
            };
            let Some(more) = more.filter(|more| cells.len() + more.len() <= limits::CONSTANT_BYTES) else { break };
            cells.extend(more);
            end += 1;
        }
        Object { cells, alignment: self.alignment(start), statements: start..end }
    }

    fn alignment(&self, label: usize) -> u64 {
        let mut distance = 0u64;
        for statement in self.statements[..label].iter().rev() {
            match statement.item {
                Item::Align { bytes, is_certain: true, .. } => {
                    return 1 << (bytes | distance | PAGE_BYTES).trailing_zeros();
                }
                Item::Label(_) | Item::EndOfSymbol => {}
                Item::Data(directive, rest) if let Some(cells) = self.cells(directive, rest) => {
                    distance += cells.len() as u64
                }
                _ => break,
            }
        }
        1
    }

    /// `None` for data that is not read.
    fn cells(&self, directive: &str, rest: &'a str) -> Option<Vec<Cell<'a>>> {
        let arguments = arguments(rest);
        let size = match directive {
            ".byte" => 1,
            ".2byte" | ".short" | ".hword" | ".half" | ".value" => 2,
            ".word" if self.architecture == Architecture::X86_64 => 2,
            ".4byte" | ".word" | ".int" | ".long" => 4,
            ".8byte" | ".quad" | ".xword" | ".dword" => 8,
            ".zero" | ".space" | ".skip" => return filled(&arguments),
            ".ascii" | ".asciz" | ".string" => {
                let ending = &[0][..usize::from(directive != ".ascii")];
                let strings = arguments.iter().map(|text| Some([&string(text)?, ending].concat()));
                return Some(strings.collect::<Option<Vec<_>>>()?.concat().into_iter().map(Cell::Byte).collect());
            }
            _ => return None,
        };
        let mut cells = Vec::new();
        for text in arguments {
            let expression = self.resolved(Expression::read(text)?);
            match expression.as_number() {
                Some(number) => cells.extend(number.to_le_bytes()[..size].iter().copied().map(Cell::Byte)),
                None => cells.extend((0..size).map(|place| Cell::Entry(expression, size, place))),
            }
        }
        Some(cells)
    }
}

fn filled<'a>(arguments: &[&str]) -> Option<Vec<Cell<'a>>> {
    let number = |text: &str| Expression::read(text)?.as_number();
    let (count, filler) = match arguments {
        [count] => (number(count)?, 0),
        [count, filler] => (number(count)?, number(filler)?),
        _ => return None,
    };
    let count = usize::try_from(count).ok().filter(|count| *count <= limits::CONSTANT_BYTES)?;
    Some(vec![Cell::Byte(filler as u8); count])
}

fn string(text: &str) -> Option<Vec<u8>> {
    // A byte that was not UTF-8 has been lost.
    let text = Some(text).filter(|text| !text.contains(char::REPLACEMENT_CHARACTER))?;
    let (mut rest, mut bytes) = (text.strip_prefix('"')?.strip_suffix('"')?.as_bytes(), Vec::new());
    loop {
        let (byte, length) = match rest {
            [] => return Some(bytes),
            [b'\\', b'0'..=b'7', ..] => {
                let digits = rest[1..].iter().take(3).take_while(|digit| (b'0'..=b'7').contains(digit));
                (
                    digits.clone().try_fold(0u8, |sum, digit| sum.checked_mul(8)?.checked_add(digit - b'0'))?,
                    1 + digits.count(),
                )
            }
            [b'\\', letter, ..] => (b"\x08\x0c\n\r\t\"\\"[b"bfnrt\"\\".iter().position(|known| known == letter)?], 2),
            [b'\\' | b'"', ..] => return None,
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
