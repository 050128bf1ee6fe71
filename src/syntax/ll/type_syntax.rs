//! Where a type starts and ends, whatever it means.

use crate::ir::FloatFormat;
use crate::syntax::cursor::{self, Cursor};
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::lexer::{Kind, Token};

const UNMODELLED: [&str; 8] = ["x86_fp80", "ppc_fp128", "x86_mmx", "x86_amx", "token", "metadata", "target", "opaque"];

pub fn starts_type(token: Token) -> bool {
    let is_word = || {
        ["void", "ptr"].contains(&token.text)
            || UNMODELLED.contains(&token.text)
            || FloatFormat::named(token.text).is_some()
    };
    match token.kind {
        Kind::Word => is_word() || cursor::int_type(token).is_some(),
        kind => kind == Kind::Local || token.is("<") || token.is("[") || token.is("{"),
    }
}

/// Whether a list of parameter types comes next.
pub fn starts_signature(cursor: &Cursor) -> bool {
    cursor.peek().is("(") && (cursor.ahead(1).is(")") || cursor.ahead(1).is("...") || starts_type(cursor.ahead(1)))
}

pub fn skip_base(cursor: &mut Cursor) {
    let mut angles = 0;
    // The parameters of a target extension type are one group.
    cursor.eat("target");
    loop {
        angles += i32::from(cursor.peek().is("<")) - i32::from(cursor.peek().is(">"));
        cursor.skip_group();
        if angles <= 0 || cursor.is_done() {
            return;
        }
    }
}

/// With any parameters, address space and stars. Gives whether it is a pointer.
pub fn skip_type(cursor: &mut Cursor) -> bool {
    let mut is_pointer = cursor.peek().is("ptr");
    skip_base(cursor);
    loop {
        if cursor.eat("addrspace") || starts_signature(cursor) {
            cursor.skip_group();
        } else if cursor.eat("*") {
            is_pointer = true;
        } else {
            return is_pointer;
        }
    }
}

/// Takes a type as [`skip_type`] does. Gives its address space, if it is a pointer.
pub fn pointer_space(cursor: &mut Cursor) -> Parsed<Option<u32>> {
    let before = cursor.rest();
    if !skip_type(cursor) {
        return Ok(None);
    }
    let tokens = &before[..before.len() - cursor.rest().len()];
    // In `i8 addrspace(1)* addrspace(2)*` the last counts, and in `i8 addrspace(1)**` none does.
    let tokens = &tokens[..tokens.len() - usize::from(tokens[tokens.len() - 1].is("*"))];
    let at = tokens.len().checked_sub(4).filter(|&at| tokens[at].is("addrspace"));
    at.map_or(Ok(0), |at| space_number(&mut Cursor::new(&tokens[at + 1..]))).map(Some)
}

/// What follows `addrspace`.
pub fn space_number(cursor: &mut Cursor) -> Parsed<u32> {
    cursor.expect("(")?;
    if cursor.peek().kind == Kind::String {
        return Err(Diagnostic::unsupported(cursor.peek().span, "an address space that is given by name"));
    }
    let number = cursor.count("an address space", 0, (1 << 24) - 1)?;
    cursor.expect(")").map(|()| number)
}
