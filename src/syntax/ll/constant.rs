//! Operands: registers and constants.

use num_bigint::BigInt;
use num_traits::Num;

use super::names::unescape;
use super::opcodes::is_opcode;
use super::reader::Reader;
use crate::ir::{FloatFormat, Op, Scalar, Span, Type, Value, ieee, word};
use crate::syntax::cursor::{Cursor, check_length};
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::lexer::{Kind, Token};

impl<'t, 'a> Reader<'t, 'a> {
    pub fn typed_operand(&mut self, cursor: &mut Cursor<'t, 'a>) -> Parsed<Value> {
        let ty = self.types.value_type(cursor)?;
        self.operand(cursor, &ty)
    }

    pub fn operand(&mut self, cursor: &mut Cursor<'t, 'a>, ty: &Type) -> Parsed<Value> {
        let token = cursor.peek();
        if let Some(free) = self.free.as_mut().filter(|_| token.kind == Kind::Local || is_opcode(token)) {
            while token.kind == Kind::Word && cursor.peek().kind == Kind::Word {
                cursor.next();
            }
            cursor.skip_group();
            let (input, span) = (Op::Input(free.len()), cursor.since(token.span));
            free.push(Token { span, ..token });
            return Ok(self.push(input, Vec::new(), ty.clone(), span));
        }
        let op = match (token.kind, token.text, ty) {
            (Kind::Local, ..) => return self.register(cursor.next(), ty),
            (Kind::Global, ..) => return self.global(cursor.next(), ty),
            (Kind::Word, "blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth", _) => {
                return Err(Diagnostic::unsupported(token.span, format_args!("`{}`", token.text)));
            }
            (Kind::Word, "undef", _) => Op::Undef,
            (Kind::Word, "poison", _) => Op::Poison,
            (Kind::Word, "zeroinitializer", _) | (Kind::Word, "null", Type::Scalar(Scalar::Pointer(_))) => {
                return self.null(ty, cursor.next().span);
            }
            (Kind::Word, "true" | "false", _) if *ty == Type::int(1) => Op::Literal(token.is("true").into()),
            (Kind::Number, _, Type::Scalar(Scalar::Float(format))) => Op::Literal(float(token, *format)?.into()),
            (Kind::Number, _, Type::Scalar(Scalar::Int(_))) if !token.text.starts_with("0x") => {
                Op::Literal(cursor.clone().integer()?)
            }
            (Kind::Word, text, Type::Scalar(Scalar::Int(_))) if text.starts_with("u0x") || text.starts_with("s0x") => {
                Op::Literal(hexadecimal(token)?)
            }
            _ => return cursor.nested(|cursor| self.compound(cursor, ty)),
        };
        Ok(self.push(op, Vec::new(), ty.clone(), cursor.next().span))
    }

    fn compound(&mut self, cursor: &mut Cursor<'t, 'a>, ty: &Type) -> Parsed<Value> {
        let (before, first) = (cursor.clone(), cursor.peek());
        if is_opcode(first) {
            let value = self.constant_expression(cursor)?;
            return self.expect_type(value, ty, first.span);
        }
        cursor.next();
        let mut members =
            |cursor: &mut Cursor<'t, 'a>, close: &str| cursor.list(close, |cursor| self.typed_operand(cursor));
        let (op, args) = match (first.text, ty) {
            ("splat", Type::Vector(..)) => (Op::Splat, cursor.expect("(").and_then(|()| members(cursor, ")"))?),
            ("<", Type::Vector(..)) => (Op::Aggregate, members(cursor, ">")?),
            ("[", Type::Array(..)) => (Op::Aggregate, members(cursor, "]")?),
            ("{", Type::Struct(_)) => (Op::Aggregate, members(cursor, "}")?),
            ("<", Type::Struct(_)) => {
                let fields = cursor.expect("{").and_then(|()| members(cursor, "}"))?;
                cursor.expect(">").map(|()| (Op::Aggregate, fields))?
            }
            ("c", Type::Array(..)) => {
                let bytes = unescape(cursor.take(Kind::String, "a string")?.name());
                (
                    Op::Aggregate,
                    bytes
                        .into_iter()
                        .map(|byte| self.push(Op::Literal(byte.into()), Vec::new(), Type::int(8), first.span))
                        .collect(),
                )
            }
            _ => return Err(before.unexpected(&format!("a value of type {}", self.render(ty)))),
        };

        let span = cursor.since(first.span);
        let (count, lane) = match ty {
            Type::Vector(_, element) if op == Op::Splat => (Some(1), Some(Type::Scalar(element.clone()))),
            Type::Vector(lanes, element) => (lanes.as_constant(), Some(Type::Scalar(element.clone()))),
            Type::Array(length, _) => (Some((*length).into()), None),
            Type::Struct(fields) => (Some(fields.len() as i64), None),
            _ => unreachable!("only aggregates have members"),
        };
        if count != Some(args.len() as i64) {
            return Err(Diagnostic::error(
                span,
                format!("this has {} elements, which does not match {}", args.len(), self.render(ty)),
            ));
        }
        for (index, &arg) in (0..).zip(&args) {
            self.expect_type(arg, lane.as_ref().or(ty.field(index)).expect("the count matches"), self.body[arg].span)?;
        }
        // A vector of equal constants is a splat, which keeps a rewrite lane-wise.
        let is_uniform = lane.is_some() && args.iter().all(|&arg| self.body[arg].op == self.body[args[0]].op);
        match args.first().map(|&arg| self.body[arg].op.clone()) {
            Some(lane @ (Op::Literal(_) | Op::Poison | Op::Undef)) if is_uniform => {
                self.body.nodes.truncate(args[0].0);
                Ok(self.push(lane, Vec::new(), ty.clone(), span))
            }
            _ => Ok(self.push(op, args, ty.clone(), span)),
        }
    }

    pub fn expect_type(&self, value: Value, ty: &Type, span: Span) -> Parsed<Value> {
        if self.body[value].ty == *ty {
            return Ok(value);
        }
        Err(Diagnostic::error(
            span,
            format!("expected {}, found {}", self.render(ty), self.render(&self.body[value].ty)),
        ))
    }
}

/// `u0x…` and `s0x…`, whose highest set bit is the sign.
fn hexadecimal(token: Token) -> Parsed<BigInt> {
    check_length(token)?;
    let bits = num_bigint::BigUint::from_str_radix(&token.text[3..], 16)
        .map_err(|_| Diagnostic::error(token.span, "this is not a hexadecimal number"))?;
    Ok(if token.text.starts_with('s') && bits.bits() > 0 {
        word::signed(&bits, bits.bits() as u32)
    } else {
        bits.into()
    })
}

/// Plain hexadecimal is a `double`'s bits, whatever the type.
fn float(token: Token, format: FloatFormat) -> Parsed<u128> {
    check_length(token)?;
    let invalid =
        || Diagnostic::error(token.span, format!("`{}` is not a valid {} constant", token.text, format.name()));
    let Some(digits) = token.text.strip_prefix("0x") else {
        return ieee::parse(format, token.text).ok_or_else(invalid);
    };
    let own = [('H', FloatFormat::Half), ('R', FloatFormat::BFloat), ('L', FloatFormat::Fp128)]
        .into_iter()
        .find(|(letter, _)| digits.starts_with(*letter));
    let (digits, written) = own.map_or((digits, FloatFormat::Double), |(_, written)| (&digits[1..], written));
    let bits =
        u128::from_str_radix(digits, 16).ok().filter(|bits| bits >> (written.width() - 1) <= 1).ok_or_else(invalid)?;
    match written {
        FloatFormat::Fp128 if format == written && digits.len() <= 32 => Ok(quad(bits, digits.len())),
        FloatFormat::Fp128 => Err(invalid()),
        _ if format == written => Ok(bits),
        FloatFormat::Double if written.is_nan(bits) => {
            let payload = bits << (128 - written.fraction_bits()) >> (128 - format.fraction_bits());
            let sign = if bits & written.sign_bit() == 0 { 0 } else { format.sign_bit() };
            (payload != 0).then_some(sign | format.infinity() | payload).ok_or_else(invalid)
        }
        FloatFormat::Double => Some(ieee::convert(written, format, bits))
            .filter(|it| ieee::convert(format, written, *it) == bits)
            .ok_or_else(invalid),
        _ => Err(invalid()),
    }
}

/// The first 16 digits after `0xL` are the low half, if there are that many. The others are the high half.
fn quad(written: u128, digits: usize) -> u128 {
    let Some(high_digits) = digits.checked_sub(16) else { return written << 64 };
    let low = written >> (4 * high_digits);
    (written - (low << (4 * high_digits))) << 64 | low
}
