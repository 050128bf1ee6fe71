//! Reads attributes. Those with a meaning here become restrictions; the others are kept, to be compared.

use std::collections::BTreeSet;
use std::sync::Arc;

use num_bigint::BigInt;

use super::annotations::{self, Annotation, Change, Section};
use super::memory::Layout;
use super::opcodes::is_opcode;
use super::spelling::word;
use super::type_syntax::starts_type;
use super::types::TypeReader;
use super::value_syntax::{skip_constant, starts_value};
use crate::ir::{Restriction, Scalar, Span, Type, class, word};
use crate::syntax::cursor::Cursor;
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::lexer::Kind;

/// The attributes of a parameter or a result, and what stands beside them.
#[derive(Clone, Default)]
pub struct ValueAttributes {
    pub is_noundef: bool,
    /// With the width that a `range` is written at.
    pub restrictions: Vec<(Restriction, Option<Type>, Span)>,
    /// So many bytes, each with whether null will do instead.
    pub dereferenceable: Vec<(u64, bool)>,
    /// The type of `byval`, `sret` and their like, if memory is modelled.
    pub pointee: Option<Parsed<Arc<Layout>>>,
    /// What `align` means beside those.
    pub slot_alignment: Option<u64>,
    pub others: Vec<Annotation>,
    /// The value's type, as [`TypeReader::spell`] gives it.
    pub spelled: String,
}

#[derive(Clone, Default)]
pub struct FunctionAttributes {
    pub all: BTreeSet<Annotation>,
    /// Subnormals may be flushed, or the rounding mode changed.
    pub odd_floats: Option<Span>,
}

impl ValueAttributes {
    pub fn merge(&mut self, other: &ValueAttributes) {
        self.is_noundef |= other.is_noundef;
        self.restrictions.extend(other.restrictions.iter().cloned());
        self.dereferenceable.extend(&other.dereferenceable);
        if self.pointee.is_none() {
            (self.pointee, self.slot_alignment) = (other.pointee.clone(), other.slot_alignment);
            self.others.extend(other.others.iter().filter(|it| it.is_in_memory()).cloned());
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.others.iter().any(|annotation| annotation.name == name)
    }

    pub fn promise_bytes(&mut self, bytes: BigInt, may_be_null: bool, span: Span) -> Parsed<()> {
        let bytes = u64::try_from(bytes).map_err(|_| Diagnostic::error(span, "this is not a number of bytes"))?;
        self.is_noundef = true;
        self.dereferenceable.push((bytes, may_be_null));
        Ok(())
    }

    /// What `dereferenceable` implies, unless null is a valid address.
    pub fn rule_out_null(&mut self, span: Span) {
        if self.spelled == "ptr" && self.dereferenceable.iter().any(|(_, may_be_null)| !may_be_null) {
            self.restrictions.push((Restriction::NonNull, None, span));
        }
    }

    pub fn check(&self, ty: &Type) -> Parsed<()> {
        for (restriction, written, span) in &self.restrictions {
            let fits = match restriction {
                Restriction::Ranges(_) => {
                    matches!(ty.element(), Some(Scalar::Int(_)))
                        && written.as_ref().and_then(Type::element) == ty.element()
                }
                Restriction::NonNull | Restriction::Aligned(_) => ty.space().is_some(),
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
    pub fn has(&self, name: &str) -> bool {
        self.all.iter().any(|annotation| annotation.name == name)
    }
}

impl<'a> TypeReader<'_, 'a> {
    /// Reads up to a `{`, `[` or `,`, or to the end of the instruction if `is_call`.
    pub fn function_attributes(&mut self, cursor: &mut Cursor<'_, 'a>, is_call: bool) -> FunctionAttributes {
        let mut found = Vec::new();
        self.read_function_attributes(cursor, is_call, &mut found);
        let is_odd = |it: &Annotation| {
            ["strictfp", "denormal_fpenv"].contains(&&*it.name) || it.name.starts_with("\"denormal-fp-math")
        };
        let odd_floats = found.iter().find(|(annotation, _)| is_odd(annotation)).map(|(_, span)| *span);
        let single =
            found.iter().map(|(it, _)| it).filter(|it| it.change != Change::Either && !it.name.contains(['*', '!']));
        let repeated = annotations::repeated(single.map(|it| (it.name.clone(), it.text.clone())));
        FunctionAttributes { all: found.into_iter().map(|(it, _)| it).chain(repeated).collect(), odd_floats }
    }

    fn read_function_attributes(
        &mut self,
        cursor: &mut Cursor<'_, 'a>,
        is_call: bool,
        found: &mut Vec<(Annotation, Span)>,
    ) {
        loop {
            let token = cursor.peek();
            let starts_statement = token.kind == Kind::Local || is_opcode(token) || token.text.starts_with("#dbg_");
            match token.kind {
                _ if is_call && starts_statement || ["{", "[", ",", "}"].iter().any(|text| token.is(text)) => return,
                _ if is_call && token.is("to") => return,
                Kind::End => return,
                // As in LLVM, a group that is not defined is empty.
                Kind::Hash => {
                    for mut group in self.module.group(&cursor.next()) {
                        if group.eat("{") && group.rest().iter().all(|it| it.kind != Kind::Hash) {
                            self.read_function_attributes(&mut group, false, found);
                        }
                        let is_whole = group.eat("}") && group.is_done();
                        found.extend(
                            (!is_whole).then(|| (Annotation::equal(token.text.to_owned()).unknown(), token.span)),
                        );
                    }
                }
                // More likely a misspelt instruction than an attribute.
                _ if is_call
                    && token.starts_line
                    && token.kind != Kind::String
                    && !annotations::is_known(Section::Function, token.text) =>
                {
                    return;
                }
                Kind::Metadata if !is_call => found.push((self.attachment(cursor), token.span)),
                _ => {
                    let annotation = self.attribute(cursor, &[Section::Function, Section::Symbol]);
                    let is_default =
                        [r#"="false""#, r#"="ieee""#, r#"="ieee,ieee""#].iter().any(|it| annotation.text.ends_with(it));
                    found.extend((!(is_default && annotation.name.contains("fp"))).then_some((annotation, token.span)));
                }
            }
        }
    }

    /// A word or a string, with its arguments.
    fn attribute(&mut self, cursor: &mut Cursor<'_, 'a>, sections: &[Section]) -> Annotation {
        let first = cursor.next();
        let (name, before) = (word(&first), cursor.rest());
        let arguments = match first.text {
            _ if first.kind == Kind::String && cursor.eat("=") => format!("={}", word(&cursor.next())),
            _ if first.kind != Kind::Word => String::new(),
            "byval" | "byref" | "inalloca" | "preallocated" | "sret" | "elementtype" if cursor.peek().is("(") => {
                let ty = self.spell(&Cursor::new(&cursor.skip_group()[1..]));
                format!("({ty})")
            }
            "prefix" | "prologue" | "personality" => {
                let ty = self.speller.ty(self.module, cursor);
                let constant: Vec<String> = skip_constant(cursor).iter().map(word).collect();
                format!(" {ty} {}", constant.join(" "))
            }
            "section" | "partition" | "gc" => format!(" {}", word(&cursor.next())),
            "align" | "alignstack" | "cc" if cursor.eat("=") || cursor.peek().kind == Kind::Number => {
                format!("({})", word(&cursor.next()))
            }
            _ if cursor.peek().is("(") => {
                cursor.skip_group();
                let words = before[..before.len() - cursor.rest().len()].iter().map(word);
                words.map(|word| if word == "," { ", ".to_owned() } else { word }).collect()
            }
            _ => String::new(),
        };
        match (name.as_str(), arguments.as_str(), name.strip_prefix("cc").and_then(|it| it.parse::<u32>().ok())) {
            ("cc", "(0)", _) | (.., Some(0)) => Annotation::new(sections, "ccc", ""),
            (.., Some(number)) => Annotation::new(sections, "cc", &format!("({number})")),
            ("nocapture", ..) => Annotation::new(sections, "captures", "(none)"),
            _ => Annotation::new(sections, &name, &arguments),
        }
    }

    /// The attributes before a result's type, or between a parameter's type and its value.
    fn attributes(&mut self, cursor: &mut Cursor<'_, 'a>) -> Parsed<ValueAttributes> {
        let (mut attributes, mut written, mut alignment) = (ValueAttributes::default(), Vec::new(), None);
        while cursor.peek().kind == Kind::Word
            && !starts_type(cursor.peek())
            && !starts_value(cursor)
            && !cursor.peek().is("...")
            || cursor.peek().kind == Kind::String
        {
            let mut arguments = cursor.clone();
            let first = arguments.next();
            let annotation = self.attribute(cursor, &[Section::Value, Section::Convention, Section::Symbol]);
            let span = cursor.since(first.span);
            written.push((annotation.name.clone(), annotation.text.clone()));
            match first.text {
                "noundef" => attributes.is_noundef = true,
                "dereferenceable" | "dereferenceable_or_null" => {
                    let bytes = arguments.expect("(").and_then(|()| arguments.integer())?;
                    attributes.promise_bytes(bytes, first.text != "dereferenceable", span)?;
                }
                _ if annotation.is_in_memory()
                    && let Some(layouts) = &mut self.layouts =>
                {
                    let untyped = Diagnostic::unsupported(span, format_args!("`{}` with no type", first.text));
                    attributes.pointee =
                        Some(if arguments.eat("(") { layouts.read(self.module, &mut arguments) } else { Err(untyped) });
                }
                "nonnull" => attributes.restrictions.push((Restriction::NonNull, None, span)),
                "align" => alignment = Some((aligned(&mut arguments)?, span)),
                "nofpclass" => {
                    attributes.restrictions.push((Restriction::NoFloatClass(class_mask(&mut arguments)?), None, span))
                }
                "range" => {
                    arguments.expect("(")?;
                    let (ty, low) = (self.read(&mut arguments)?, arguments.integer()?);
                    let high = arguments.expect(",").and_then(|()| arguments.integer())?;
                    arguments.expect(")")?;
                    attributes.restrictions.push((Restriction::Ranges(vec![(low, high)]), Some(ty), span));
                }
                _ => {}
            }
            attributes.others.extend((annotation.change != Change::Modelled).then_some(annotation));
        }
        match alignment {
            Some((bits, _)) if attributes.others.iter().any(Annotation::is_in_memory) => {
                attributes.slot_alignment = Some(1 << bits);
                attributes.others.push(Annotation::equal(format!("align({})", 1u64 << bits)));
            }
            Some((bits, span)) => attributes.restrictions.push((Restriction::Aligned(bits), None, span)),
            None => {}
        }
        attributes.others.extend(annotations::repeated(written));
        Ok(attributes)
    }

    /// A parameter's or an argument's type and attributes.
    pub fn passed(&mut self, cursor: &mut Cursor<'_, 'a>) -> Parsed<(Type, ValueAttributes)> {
        let (spelled, ty) = (self.spell(cursor), self.value_type(cursor)?);
        Ok((ty, ValueAttributes { spelled, ..self.attributes(cursor)? }))
    }

    /// As [`TypeReader::passed`], for a result. In a call, the spelling may be that of the whole function type.
    pub fn returned(&mut self, cursor: &mut Cursor<'_, 'a>) -> Parsed<(Type, ValueAttributes)> {
        let (attributes, spelled) = (self.attributes(cursor)?, self.spell(cursor));
        Ok((self.read(cursor)?, ValueAttributes { spelled, ..attributes }))
    }

    /// A kind of metadata and its operand.
    pub fn attachment(&mut self, cursor: &mut Cursor<'_, 'a>) -> Annotation {
        let (kind, before) = (cursor.next(), cursor.rest());
        cursor.next();
        if cursor.peek().is("(") || before.first().is_some_and(|first| first.is("!")) {
            cursor.skip_group();
        }
        let bare = Annotation::new(&[Section::Metadata], kind.text, "");
        if matches!(bare.change, Change::Either | Change::Modelled) {
            return bare;
        }
        let operand = self.speller.metadata(self.module, &before[..before.len() - cursor.rest().len()]);
        Annotation::new(&[Section::Metadata], kind.text, &format!(" {operand}"))
    }

    /// The pairs of a `!range` node.
    pub fn ranges(&mut self, cursor: &mut Cursor<'_, 'a>) -> Parsed<(Vec<(BigInt, BigInt)>, Type)> {
        let span = cursor.peek().span;
        let bounds = self.numbers(cursor)?;
        if bounds.is_empty() || bounds.len() % 2 != 0 {
            return Err(Diagnostic::error(span, "`!range` needs pairs of bounds"));
        }
        Ok((bounds.chunks(2).map(|pair| (pair[0].1.clone(), pair[1].1.clone())).collect(), bounds[0].0.clone()))
    }

    /// A metadata node of typed integers, in line or by name.
    pub fn numbers(&mut self, cursor: &mut Cursor<'_, 'a>) -> Parsed<Vec<(Type, BigInt)>> {
        let name = cursor.peek();
        if name.kind != Kind::Metadata {
            cursor.expect("!")?;
            cursor.expect("{")?;
            return cursor.list("}", |cursor| Ok((self.read(cursor)?, cursor.integer()?)));
        }
        cursor.next();
        let node = self.module.named(&name);
        self.numbers(&mut node.filter(|node| node.peek().is("!")).ok_or_else(|| {
            Diagnostic::error(name.span, format!("`{}` is not defined as a list of numbers", name.text))
        })?)
    }
}

/// How many low bits an alignment clears.
pub fn aligned(cursor: &mut Cursor) -> Parsed<u32> {
    cursor.eat("(");
    let (span, bytes) = (cursor.peek().span, cursor.integer()?);
    let bytes = u64::try_from(bytes).ok().filter(|bytes| bytes.is_power_of_two() && *bytes <= 1 << 32);
    bytes.map(u64::ilog2).ok_or_else(|| Diagnostic::error(span, "an alignment must be a power of two, up to 2^32"))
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
