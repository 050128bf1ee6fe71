//! The grammar of what stands inside a line of a rule: instructions, expressions and types.

use super::ast::{Expr, ExprKind, Instruction, TypeExpr, TypeKind};
use crate::ir::{FloatFormat, Span, limits};
use crate::syntax::cursor::{self, Cursor};
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::lexer::{Kind, Token};

/// Loosest first. Comparisons and `!` come between the second and third.
pub const OPERATORS: [&[&str]; 8] =
    [&["||"], &["&&"], &["|"], &["^"], &["&"], &["<<", ">>", "u>>"], &["+", "-"], &["*", "/", "%", "/u", "%u"]];
const BITWISE: usize = 2;
const ADDITIVE: usize = 6;
pub const COMPARISONS: [&str; 10] = ["==", "!=", "<", "<=", ">", ">=", "u<", "u<=", "u>", "u>="];
const KEYWORDS: [&str; 8] = ["undef", "poison", "true", "false", "zeroinitializer", "be", "null", "splat"];
/// A type may stand alone before their operands.
pub const HAS_ELEMENT_TYPE: [&str; 5] = ["alloca", "load", "store", "getelementptr", "gep"];
const ALIGNED: [&str; 3] = ["alloca", "load", "store"];
pub const OFFSETS: [&str; 2] = ["getelementptr", "gep"];

pub fn is_constant(name: &str) -> bool {
    name.starts_with('C')
}

/// `iN` with a named width, `Ty`, or a float.
pub fn names_type(token: Token) -> bool {
    let is_numbered = |rest: &str| rest.chars().all(|character| character.is_ascii_digit());
    let has_named_width = token.text.strip_prefix('i').is_some_and(|width| width.starts_with(char::is_uppercase));
    token.kind == Kind::Word
        && (has_named_width
            || token.text.strip_prefix("Ty").is_some_and(is_numbered)
            || FloatFormat::named(token.text).is_some())
}

/// An instruction, or an expression with an optional type.
pub fn value<'a>(cursor: &mut Cursor<'_, 'a>) -> Parsed<Expr<'a>> {
    cursor.nested(|cursor| {
        if cursor.peek().is("tail") && cursor.ahead(1).is("call") {
            return tail_call(cursor);
        }
        let (word, next) = (cursor.peek(), cursor.ahead(1));
        let is_plain = word.kind == Kind::Word && !starts_type(cursor) && !KEYWORDS[..7].contains(&word.text);
        // In `N - 1` a name is followed by an operator; in `add -1, %x` by an operand.
        let is_signed =
            (next.is("-") || next.is("+")) && cursor.ahead(2).is_joined || next.is("<") && cursor.ahead(2).is_joined;
        let starts_operand = match next.kind {
            Kind::End => false,
            Kind::Symbol => !next.is_joined && (is_signed || ["(", "[", "{", "~"].contains(&next.text)),
            Kind::Local if next.text == "%u" => {
                cursor.ahead(2).kind == Kind::End
                    || cursor.ahead(2).is(",")
                    || cursor.ahead(2).is(")")
                    || cursor.ahead(2).is("to")
            }
            _ => true,
        };
        let is_variable = word.text.starts_with(char::is_uppercase)
            && !word.is("ZExtOrTrunc")
            && (next.kind == Kind::Symbol || is_constant(word.text));
        match () {
            _ if word.is("lanes") => lanes(cursor),
            _ if is_plain && starts_operand && !is_variable || word.is("alloca") => instruction(cursor),
            _ => typed(cursor, conditional),
        }
    })
}

/// `tail` promises that the callee leaves the stack alone, so it counts as an attribute. A rule's intrinsics see no memory.
fn tail_call<'a>(cursor: &mut Cursor<'_, 'a>) -> Parsed<Expr<'a>> {
    let marker = cursor.next();
    let mut call = instruction(cursor)?;
    if let ExprKind::Instruction(parsed) = &mut call.kind
        && parsed.callee.is_some_and(|name| !name.starts_with("llvm."))
    {
        parsed.attributes.push(marker.text.to_owned());
    }
    Ok(call)
}

fn lanes<'a>(cursor: &mut Cursor<'_, 'a>) -> Parsed<Expr<'a>> {
    let start = cursor.next().span;
    let ty = starts_type(cursor).then(|| type_expr(cursor)).transpose()?;
    let index = cursor.take(Kind::Word, "a name for the lane's index")?.text;
    cursor.expect(":")?;
    let kind = ExprKind::Lanes { index, lane: Box::new(value(cursor)?) };
    let lanes = Expr { kind, span: cursor.since(start) };
    Ok(match ty {
        Some(ty) => Expr { span: lanes.span, kind: ExprKind::Typed(Box::new(ty), Box::new(lanes)) },
        None => lanes,
    })
}

fn instruction<'a>(cursor: &mut Cursor<'_, 'a>) -> Parsed<Expr<'a>> {
    let opcode = cursor.next();
    let mut parsed = Instruction {
        opcode: opcode.into(),
        flags: cursor.flags(),
        predicate: None,
        callee: None,
        attributes: Vec::new(),
        alignment: None,
        operands: Vec::new(),
        result: None,
    };
    if opcode.is("icmp") || opcode.is("fcmp") {
        parsed.predicate = Some(cursor.take(Kind::Word, "a predicate")?.into());
    }
    while OFFSETS.contains(&opcode.text) && (cursor.peek().is("inbounds") || cursor.peek().is("nusw")) {
        parsed.attributes.push(cursor.next().text.to_owned());
        parsed.flags |= cursor.flags();
    }
    if HAS_ELEMENT_TYPE.contains(&opcode.text) {
        memory_operands(cursor, &mut parsed)?;
    } else if opcode.is("call") {
        parsed.result = starts_type(cursor).then(|| type_expr(cursor)).transpose()?;
        parsed.callee = Some(cursor.take(Kind::Global, "a function, such as `@f`")?.name());
        cursor.expect("(")?;
        parsed.operands = cursor.list(")", operand)?;
        while cursor.peek().kind == Kind::Word {
            parsed.attributes.push(cursor.attribute());
        }
    } else {
        // Alive2 writes `scmp i2 i8 %a, %b`, with the result's type first. No type is read twice, since types nest.
        let mut first_type = starts_type(cursor).then(|| type_expr(cursor)).transpose()?;
        if starts_type(cursor) {
            parsed.result = first_type.replace(type_expr(cursor)?);
        }
        let first = binary(cursor, BITWISE)?;
        parsed.operands = vec![match first_type {
            Some(ty) => Expr { span: cursor.since(ty.span), kind: ExprKind::Typed(Box::new(ty), Box::new(first)) },
            None => first,
        }];
        while cursor.eat(",") {
            parsed.operands.push(operand(cursor)?);
        }
        if cursor.eat("to") {
            parsed.result = Some(type_expr(cursor)?);
        }
    }
    Ok(Expr { kind: ExprKind::Instruction(Box::new(parsed)), span: cursor.since(opcode.span) })
}

/// A type that stands alone comes first, and an alignment last.
fn memory_operands<'a>(cursor: &mut Cursor<'_, 'a>, parsed: &mut Instruction<'a>) -> Parsed<()> {
    let is_over = |cursor: &Cursor| cursor.is_done() || cursor.peek().is(")");
    let mut after_type = cursor.clone();
    let first_type =
        (starts_type(cursor) || cursor.peek().is("ptr")).then(|| type_expr(&mut after_type)).transpose()?;
    if first_type.is_some() && (is_over(&after_type) || after_type.eat(",")) {
        (*cursor, parsed.result) = (after_type, first_type);
    }
    while !is_over(cursor) {
        if ALIGNED.contains(&parsed.opcode.text) && cursor.eat("align") {
            let (span, alignment) = (cursor.peek().span, cursor.count("an alignment", 1, 1 << 30)?);
            if !alignment.is_power_of_two() {
                return Err(Diagnostic::error(span, "an alignment must be a power of two"));
            }
            parsed.alignment = Some(alignment.into());
            break;
        }
        parsed.operands.push(operand(cursor)?);
        if !cursor.eat(",") {
            break;
        } else if is_over(cursor) {
            return Err(cursor.unexpected("an operand"));
        }
    }
    if parsed.result.is_none() && cursor.eat("to") {
        parsed.result = Some(type_expr(cursor)?);
    }
    Ok(())
}

fn operand<'a>(cursor: &mut Cursor<'_, 'a>) -> Parsed<Expr<'a>> {
    typed(cursor, |cursor| binary(cursor, BITWISE))
}

fn typed<'t, 'a>(cursor: &mut Cursor<'t, 'a>, inner: fn(&mut Cursor<'t, 'a>) -> Parsed<Expr<'a>>) -> Parsed<Expr<'a>> {
    if !starts_type(cursor) {
        return inner(cursor);
    }
    let (ty, value) = (type_expr(cursor)?, inner(cursor)?);
    Ok(Expr { span: cursor.since(ty.span), kind: ExprKind::Typed(Box::new(ty), Box::new(value)) })
}

fn operator<'a>(symbol: &'a str, operands: Vec<Expr<'a>>, span: Span) -> Expr<'a> {
    Expr { kind: ExprKind::Operator(symbol, operands), span }
}

pub fn expression<'a>(cursor: &mut Cursor<'_, 'a>) -> Parsed<Expr<'a>> {
    cursor.nested(conditional)
}

fn conditional<'a>(cursor: &mut Cursor<'_, 'a>) -> Parsed<Expr<'a>> {
    let condition = binary(cursor, 0)?;
    if !cursor.eat("?") {
        return Ok(condition);
    }
    let then = expression(cursor)?;
    cursor.expect(":")?;
    let (start, otherwise) = (condition.span, expression(cursor)?);
    Ok(operator("?", vec![condition, then, otherwise], cursor.since(start)))
}

fn binary<'a>(cursor: &mut Cursor<'_, 'a>, level: usize) -> Parsed<Expr<'a>> {
    let tighter = |cursor: &mut Cursor<'_, 'a>| match level + 1 {
        BITWISE => comparison(cursor),
        next if next == OPERATORS.len() => unary(cursor),
        next => binary(cursor, next),
    };
    let mut left = tighter(cursor)?;
    while OPERATORS[level].contains(&cursor.peek().text) {
        cursor.deepen()?;
        let (start, symbol, right) = (left.span, cursor.next().text, tighter(cursor)?);
        left = operator(symbol, vec![left, right], cursor.since(start));
    }
    Ok(left)
}

fn comparison<'a>(cursor: &mut Cursor<'_, 'a>) -> Parsed<Expr<'a>> {
    let start = cursor.peek().span;
    if cursor.eat("!") {
        let negated = cursor.nested(comparison)?;
        return Ok(operator("!", vec![negated], cursor.since(start)));
    }
    let (mut symbols, mut operands) = (Vec::new(), vec![binary(cursor, BITWISE)?]);
    while COMPARISONS.contains(&cursor.peek().text) {
        symbols.push(cursor.next().text);
        operands.push(binary(cursor, BITWISE)?);
    }
    Ok(if symbols.is_empty() {
        operands.remove(0)
    } else {
        Expr { kind: ExprKind::Chain(symbols, operands), span: cursor.since(start) }
    })
}

fn unary<'a>(cursor: &mut Cursor<'_, 'a>) -> Parsed<Expr<'a>> {
    let first = cursor.peek();
    let is_signed_number = (first.is("-") || first.is("+")) && cursor.ahead(1).kind == Kind::Number;
    if !is_signed_number && (cursor.eat("-") || cursor.eat("~")) {
        let inner = cursor.nested(unary)?;
        return Ok(operator(first.text, vec![inner], cursor.since(first.span)));
    }
    let mut value = primary(cursor)?;
    while cursor.peek().is_joined && cursor.eat("[") {
        cursor.deepen()?;
        let index = expression(cursor)?;
        cursor.expect("]")?;
        value = operator("[", vec![value, index], cursor.since(first.span));
    }
    Ok(value)
}

fn primary<'a>(cursor: &mut Cursor<'_, 'a>) -> Parsed<Expr<'a>> {
    let (before, first) = (cursor.clone(), cursor.next());
    let kind = match (first.kind, first.text) {
        (Kind::Local, _) => ExprKind::Register(first.text),
        (Kind::Number, _) => number(first, false)?,
        (Kind::Symbol, "-" | "+") if cursor.peek().kind == Kind::Number => number(cursor.next(), first.is("-"))?,
        (Kind::Word, name) if (cursor.peek().is_joined || name == "splat") && cursor.eat("(") => {
            ExprKind::Function(name, cursor.list(")", |cursor| typed(cursor, expression))?)
        }
        (Kind::Word, name) => ExprKind::Name(name),
        (Kind::Symbol, "(") => {
            let inner = value(cursor)?;
            cursor.expect(")")?;
            inner.kind
        }
        (Kind::Symbol, open @ ("<" | "[" | "{")) => {
            let close =
                [("<", ">"), ("[", "]")].iter().find(|(known, _)| *known == open).map_or("}", |(_, close)| close);
            ExprKind::Aggregate(open, cursor.list(close, |cursor| cursor.nested(operand))?)
        }
        _ => return Err(before.unexpected("a value")),
    };
    Ok(Expr { kind, span: cursor.since(first.span) })
}

fn number<'a>(token: Token<'a>, is_negative: bool) -> Parsed<ExprKind<'a>> {
    Ok(match cursor::integer(token).transpose()? {
        Some(value) => ExprKind::Integer {
            value: if is_negative { -value } else { value },
            is_hex: token.text.starts_with("0x") && !is_negative,
        },
        None if token.text.starts_with("0x") => {
            return Err(Diagnostic::error(token.span, "this is not a hexadecimal number"));
        }
        None => ExprKind::Float(format!("{}{}", if is_negative { "-" } else { "" }, token.text)),
    })
}

fn starts_type(cursor: &Cursor) -> bool {
    let first = cursor.peek();
    let is_times = |token: &Token| token.kind == Kind::Word && token.text.starts_with('x');
    match (first.kind, first.text) {
        (Kind::Word, "i") => cursor.ahead(1).is("(") && cursor.ahead(1).is_joined,
        // It may also name a lane's index.
        (Kind::Word, "ptr") => {
            let next = cursor.ahead(1);
            next.kind == Kind::Local && !next.is("%u")
                || ["null", "undef", "poison"].contains(&next.text)
                || next.is("(") && !next.is_joined
        }
        (Kind::Word, _) => first.is("void") || names_type(first) || cursor::int_type(first).is_some(),
        // A vector or array type has an `x` after its length; a constant has none.
        (Kind::Symbol, "<" | "[") => {
            let is_size = |token: &&Token| {
                !names_type(**token)
                    && !token.is(",")
                    && !token.is(">")
                    && !token.is("]")
                    && !token.is("<")
                    && !token.is("[")
            };
            cursor.rest()[1..].iter().take_while(is_size).any(is_times)
        }
        (Kind::Symbol, "{") => {
            let mut lookahead = cursor.clone();
            type_expr(&mut lookahead).is_ok() && !lookahead.is_done() && !lookahead.peek().is(",")
        }
        _ => false,
    }
}

pub fn type_expr<'a>(cursor: &mut Cursor<'_, 'a>) -> Parsed<TypeExpr<'a>> {
    cursor.nested(|cursor| {
        let (before, first) = (cursor.clone(), cursor.next());
        let kind = match first.text {
            "i" if cursor.eat("(") => {
                let width = binary(cursor, ADDITIVE)?;
                cursor.expect(")")?;
                TypeKind::Int(width)
            }
            "ptr" => TypeKind::Pointer(None),
            "<" => TypeKind::Vector(binary(cursor, ADDITIVE)?, element_type(cursor, ">")?),
            "[" => TypeKind::Array(cursor.count("an array's length", 0, limits::LANES)?, element_type(cursor, "]")?),
            "{" => TypeKind::Struct(cursor.list("}", type_expr)?),
            _ => word_type(first)?.ok_or_else(|| before.unexpected("a type"))?,
        };
        let mut ty = TypeExpr { kind, span: cursor.since(first.span) };
        while cursor.eat("*") {
            cursor.deepen()?;
            ty = TypeExpr { kind: TypeKind::Pointer(Some(Box::new(ty))), span: cursor.since(first.span) };
        }
        Ok(ty)
    })
}

/// What follows a length: `x`, a type and `close`. Alive2 also accepts `<2xfloat>`.
fn element_type<'a>(cursor: &mut Cursor<'_, 'a>, close: &str) -> Parsed<Box<TypeExpr<'a>>> {
    let token = cursor.peek();
    let joined = token.text.strip_prefix('x').map(|text| word_type(Token { text, ..token })).transpose()?.flatten();
    let element = match joined {
        Some(kind) => TypeExpr { kind, span: cursor.next().span },
        None => cursor.expect("x").and_then(|()| type_expr(cursor))?,
    };
    cursor.expect(close).map(|()| Box::new(element))
}

fn word_type(token: Token<'_>) -> Parsed<Option<TypeKind<'_>>> {
    let width = |kind| Some(TypeKind::Int(Expr { kind, span: token.span }));
    Ok(match (cursor::int_type(token).transpose()?, FloatFormat::named(token.text)) {
        (Some(bits), _) => width(ExprKind::Integer { value: bits.into(), is_hex: false }),
        (_, Some(format)) => Some(TypeKind::Float(format)),
        _ if token.is("void") => Some(TypeKind::Void),
        _ if !names_type(token) => None,
        _ if token.text.starts_with('i') => width(ExprKind::Name(&token.text[1..])),
        _ => Some(TypeKind::Named(token.text)),
    })
}
