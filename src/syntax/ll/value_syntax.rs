//! Where a constant starts and ends, whatever it means.

use super::opcodes::is_opcode;
use super::type_syntax::skip_base;
use crate::syntax::cursor::Cursor;
use crate::syntax::lexer::{Kind, Token};

const KEYWORDS: [&str; 11] = [
    "true",
    "false",
    "null",
    "undef",
    "poison",
    "zeroinitializer",
    "splat",
    "none",
    "asm",
    "blockaddress",
    "dso_local_equivalent",
];

pub fn starts_value(cursor: &Cursor) -> bool {
    let token = cursor.peek();
    let is_text = token.is("c") && cursor.ahead(1).kind == Kind::String;
    KEYWORDS.contains(&token.text) || is_opcode(token) || is_text || token.text.get(1..3) == Some("0x")
}

/// Takes any constant, modelled or not.
pub fn skip_constant<'t, 'a>(cursor: &mut Cursor<'t, 'a>) -> &'t [Token<'a>] {
    let (before, first) = (cursor.rest(), cursor.peek());
    if is_opcode(first) || ["splat", "blockaddress", "ptrauth"].contains(&first.text) {
        while cursor.peek().kind == Kind::Word {
            cursor.next();
        }
    } else if ["c", "dso_local_equivalent", "no_cfi"].contains(&first.text) {
        cursor.next();
    }
    skip_base(cursor);
    &before[..before.len() - cursor.rest().len()]
}
