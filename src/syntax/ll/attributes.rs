//! Attributes. A few have a meaning here; of the rest, a target may only keep what its source had.

use std::collections::BTreeSet;

use num_bigint::BigInt;

use super::super::cursor::Cursor;
use super::super::diagnostic::{Diagnostic, Parsed};
use super::super::lexer::{Kind, Token};
use super::constant::starts_value;
use super::module::Module;
use super::types::{TypeReader, starts_type};
use crate::ir::{Restriction, Scalar, Span, Type, class, word};

type Ranges = Vec<(BigInt, BigInt)>;

/// The function attributes that make some behaviour UB.
const FUNCTION_PROMISES: [&str; 20] = [
    "nounwind",
    "willreturn",
    "mustprogress",
    "memory",
    "readnone",
    "readonly",
    "writeonly",
    "argmemonly",
    "inaccessiblememonly",
    "inaccessiblemem_or_argmemonly",
    "nofree",
    "nosync",
    "norecurse",
    "nocallback",
    "nodivergencesource",
    "speculatable",
    "nocreateundeforpoison",
    "vscale_range",
    "naked",
    "prologue",
];
/// What may stand before a result's type and say nothing of its value.
const LINKAGE: [&str; 19] = [
    "private",
    "internal",
    "available_externally",
    "linkonce",
    "weak",
    "common",
    "extern_weak",
    "linkonce_odr",
    "weak_odr",
    "external",
    "dso_local",
    "dso_preemptable",
    "default",
    "hidden",
    "protected",
    "dllimport",
    "dllexport",
    "ccc",
    "immarg",
];

/// The attributes of a parameter or a result.
#[derive(Clone, Default)]
pub struct ValueAttributes {
    pub is_noundef: bool,
    /// With the width that a `range` is written at.
    pub restrictions: Vec<(Restriction, Option<Type>, Span)>,
    pub others: Vec<String>,
    pub span: Span,
}

#[derive(Clone, Default)]
pub struct FunctionAttributes {
    words: BTreeSet<String>,
    /// Subnormals may be flushed, or the rounding mode changed.
    pub odd_floats: Option<Span>,
}

pub struct Header {
    pub result: (Type, ValueAttributes),
    pub parameters: Vec<(Type, ValueAttributes, Option<String>, Span)>,
    pub attributes: FunctionAttributes,
}

impl Header {
    /// A parameter with no name takes the next number.
    pub fn parameter_names(&self) -> Vec<String> {
        let mut unnamed = 0;
        let names = self.parameters.iter().map(|(_, _, name, _)| {
            let name = name.clone().unwrap_or_else(|| unnamed.to_string());
            unnamed = name.parse().map_or(unnamed, |number: usize| number.saturating_add(1));
            name
        });
        names.collect()
    }

    /// The attributes of the result, and then of each parameter.
    pub fn values(&self) -> impl Iterator<Item = &ValueAttributes> {
        [&self.result.1].into_iter().chain(self.parameters.iter().map(|(_, attributes, ..)| attributes))
    }

    /// The number of the first value or block in the body that has no name.
    pub fn first_unnamed(&self) -> usize {
        let last = self.parameter_names().iter().rev().find_map(|name| name.parse::<usize>().ok());
        last.map_or(0, |number| number.saturating_add(1))
    }
}

impl ValueAttributes {
    pub fn merge(&mut self, other: &ValueAttributes) {
        self.is_noundef |= other.is_noundef;
        self.restrictions.extend(other.restrictions.iter().cloned());
        self.others.extend(other.others.iter().cloned());
    }

    pub fn check(&self, ty: &Type) -> Parsed<()> {
        for (restriction, written, span) in &self.restrictions {
            let fits = match restriction {
                Restriction::Ranges(_) => {
                    matches!(ty.element(), Some(Scalar::Int(_)))
                        && written.as_ref().and_then(Type::element) == ty.element()
                }
                Restriction::NoFloatClass(_) => {
                    ty.leaves().iter().all(|leaf| leaf.element().and_then(Scalar::format).is_some())
                }
            };
            if !fits {
                return Err(Diagnostic::error(*span, "this attribute does not fit the value's type"));
            }
            if let (Restriction::Ranges(ranges), Some(scalar)) = (restriction, ty.element()) {
                let wrapped = |bound: &BigInt| word::wrap(bound, scalar.width().fixed());
                if ranges.iter().any(|(low, high)| wrapped(low) == wrapped(high) && wrapped(low) != 0u8.into()) {
                    return Err(Diagnostic::error(*span, "the bounds of a range may be equal only if they are 0"));
                }
            }
        }
        Ok(())
    }
}

impl FunctionAttributes {
    pub fn has(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub fn merge(&mut self, other: &FunctionAttributes) {
        self.words.extend(other.words.iter().cloned());
    }

    pub fn promises(&self) -> BTreeSet<String> {
        self.words
            .iter()
            .filter(|word| FUNCTION_PROMISES.contains(&word.split('(').next().unwrap_or(word)))
            .cloned()
            .collect()
    }

    /// Whether LLVM may drop or merge calls with these attributes.
    pub fn writes_nothing(&self) -> bool {
        self.words.iter().any(|word| {
            word == "readnone"
                || word == "readonly"
                || word == "speculatable"
                || word.starts_with("memory(") && !word.contains("write")
        })
    }

    /// Reads up to a `{`, `[` or `,`, or to the end of the line if `one_line`.
    pub fn read(&mut self, module: &Module, cursor: &mut Cursor, one_line: bool) {
        loop {
            let token = cursor.peek();
            let ends_call =
                one_line && (token.starts_line || token.kind == Kind::Local || super::instruction::is_opcode(token));
            match token.kind {
                _ if ends_call || cursor.is_done() || ["{", "[", ",", "}"].iter().any(|text| token.is(text)) => return,
                // A group that was left out of a pasted function is taken to be empty.
                Kind::Hash => {
                    if let Some(mut group) = module
                        .named(cursor.next().text)
                        .filter(|group| group.rest().iter().all(|it| it.kind != Kind::Hash))
                    {
                        group.eat("{");
                        self.read(module, &mut group, false);
                    }
                }
                Kind::Word => {
                    let is_odd = token.is("strictfp") || token.is("denormal_fpenv");
                    self.odd_floats = self.odd_floats.or(is_odd.then_some(token.span));
                    self.words.insert(cursor.attribute());
                }
                Kind::String
                    if token.name().starts_with("denormal-fp-math")
                        && cursor.ahead(2).name().split(',').any(|mode| mode != "ieee") =>
                {
                    self.odd_floats = Some(cursor.next().span);
                }
                Kind::String if token.name().starts_with("no-builtin") => {
                    cursor.next();
                    self.words.insert("no-builtins".to_owned());
                }
                _ => drop(cursor.skip_group()),
            }
        }
    }
}

impl<'a> TypeReader<'_, 'a> {
    /// The attributes before a result's type, or between a parameter's type and its value.
    pub fn attributes(&mut self, cursor: &mut Cursor<'_, 'a>) -> Parsed<ValueAttributes> {
        let mut attributes = ValueAttributes { span: cursor.peek().span, ..ValueAttributes::default() };
        while cursor.peek().kind == Kind::Word
            && !starts_type(cursor.peek())
            && !starts_value(cursor)
            && !cursor.peek().is("...")
            || cursor.peek().kind == Kind::String
        {
            let first = cursor.peek();
            if cursor.eat("noundef") {
                attributes.is_noundef = true;
            } else if cursor.eat("range") {
                cursor.expect("(")?;
                let (ty, low) = (self.read(cursor)?, cursor.integer()?);
                cursor.expect(",")?;
                let high = cursor.integer()?;
                cursor.expect(")")?;
                attributes.restrictions.push((
                    Restriction::Ranges(vec![(low, high)]),
                    Some(ty),
                    cursor.since(first.span),
                ));
            } else if cursor.eat("nofpclass") {
                attributes.restrictions.push((
                    Restriction::NoFloatClass(class_mask(cursor)?),
                    None,
                    cursor.since(first.span),
                ));
            } else {
                let mut text = cursor.attribute();
                if (first.is("align") || first.is("cc")) && cursor.peek().kind == Kind::Number
                    || first.kind == Kind::String && cursor.eat("=")
                {
                    text = format!("{text} {}", cursor.next().text);
                }
                attributes.is_noundef |= first.is("dereferenceable");
                attributes.others.extend((!LINKAGE.contains(&first.text)).then_some(text));
            }
        }
        attributes.span = cursor.since(attributes.span);
        Ok(attributes)
    }

    /// A parameter's or an argument's type and attributes. Its address spaces count as attributes of the ABI.
    pub fn passed(&mut self, cursor: &mut Cursor<'_, 'a>) -> Parsed<(Type, ValueAttributes)> {
        let (before, ty) = (cursor.rest(), self.value_type(cursor)?);
        let spaces = address_spaces(before, cursor);
        let mut attributes = self.attributes(cursor)?;
        attributes.others.extend(spaces);
        Ok((ty, attributes))
    }

    /// As [`TypeReader::passed`], for a result.
    pub fn returned(&mut self, cursor: &mut Cursor<'_, 'a>) -> Parsed<(Type, ValueAttributes)> {
        let (mut attributes, before, ty) = (self.attributes(cursor)?, cursor.rest(), self.read(cursor)?);
        attributes.others.extend(address_spaces(before, cursor));
        Ok((ty, attributes))
    }

    /// From `define` or `declare` to the body.
    pub fn header(&mut self, cursor: &mut Cursor<'_, 'a>) -> Parsed<Header> {
        cursor.next();
        while cursor.peek().kind == Kind::Metadata {
            cursor.next();
        }
        let (ty, returned) = self.returned(cursor)?;
        returned.check(&ty)?;
        cursor.take(Kind::Global, "the function's name")?;
        cursor.expect("(")?;
        let parameters = cursor.list(")", |cursor| {
            if cursor.eat("...") {
                return Ok(None);
            }
            let (start, (ty, attributes)) = (cursor.peek().span, self.passed(cursor)?);
            attributes.check(&ty)?;
            let name = (cursor.peek().kind == Kind::Local).then(|| cursor.next().name().to_owned());
            Ok(Some((ty, attributes, name, cursor.since(start))))
        })?;
        let mut attributes = FunctionAttributes::default();
        attributes.read(self.module, cursor, false);
        Ok(Header { result: (ty, returned), parameters: parameters.into_iter().flatten().collect(), attributes })
    }

    /// The pairs of a `!range` node.
    pub fn ranges(&mut self, cursor: &mut Cursor<'_, 'a>) -> Parsed<(Ranges, Option<Type>)> {
        let span = cursor.peek().span;
        let bounds = self.numbers(cursor)?;
        if bounds.is_empty() || bounds.len() % 2 != 0 {
            return Err(Diagnostic::error(span, "`!range` needs pairs of bounds"));
        }
        Ok((bounds.chunks(2).map(|pair| (pair[0].1.clone(), pair[1].1.clone())).collect(), Some(bounds[0].0.clone())))
    }

    /// A metadata node of typed integers, in line or by name.
    pub fn numbers(&mut self, cursor: &mut Cursor<'_, 'a>) -> Parsed<Vec<(Type, BigInt)>> {
        let name = cursor.peek();
        let mut read = |cursor: &mut Cursor<'_, 'a>| {
            cursor.expect("!")?;
            cursor.expect("{")?;
            cursor.list("}", |cursor| Ok((self.read(cursor)?, cursor.integer()?)))
        };
        if name.kind != Kind::Metadata {
            return read(cursor);
        }
        cursor.next();
        let node = self.module.named(name.text);
        self.numbers(&mut node.filter(|node| node.peek().is("!")).ok_or_else(|| {
            Diagnostic::error(name.span, format!("`{}` is not defined as a list of numbers", name.text))
        })?)
    }
}

/// Those other than 0 among the tokens that `cursor` has taken since `before` was left.
fn address_spaces(before: &[Token], cursor: &Cursor) -> Vec<String> {
    let taken = before[..before.len() - cursor.rest().len()].windows(3);
    let spaces = taken.filter(|tokens| tokens[0].is("addrspace") && tokens[2].text != "0");
    spaces.map(|tokens| format!("addrspace({})", tokens[2].text)).collect()
}

fn class_mask(cursor: &mut Cursor) -> Parsed<u32> {
    cursor.expect("(")?;
    let mut mask = 0;
    while !cursor.eat(")") {
        mask |= match class::NAMES.iter().find(|(name, _)| cursor.eat(name)) {
            Some((_, bits)) => *bits,
            None if cursor.peek().kind == Kind::Number => cursor.count("a class mask", 0, 1023)?,
            None => return Err(cursor.unexpected("a float class, such as `nan`")),
        };
    }
    Ok(mask)
}
