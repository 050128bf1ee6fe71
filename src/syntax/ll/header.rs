//! What stands between `define` or `declare` and a function's body.

use std::borrow::Cow;

use super::annotations::{self, Annotation, Section};
use super::attributes::{FunctionAttributes, ValueAttributes};
use super::names::key;
use super::types::TypeReader;
use crate::ir::{Span, Type};
use crate::syntax::cursor::Cursor;
use crate::syntax::diagnostic::Parsed;
use crate::syntax::lexer::{Kind, Token};

#[derive(Clone)]
pub struct Parameter {
    pub ty: Type,
    pub attributes: ValueAttributes,
    /// A parameter with no name takes the next number.
    pub key: String,
    /// As it is written, with its `%`.
    pub name: String,
    pub span: Span,
}

pub struct Header {
    pub result: (Type, ValueAttributes),
    pub parameters: Vec<Parameter>,
    pub attributes: FunctionAttributes,
    pub is_variadic: bool,
    /// The number of the first value or block in the body that has no name.
    pub first_unnamed: usize,
}

/// The key of what `name` defines. `next` is the number that the next unnamed value or block takes.
pub fn key_or_number<'a>(name: Option<&Token<'a>>, next: &mut usize) -> Cow<'a, str> {
    let key = name.map(key).filter(|key| !key.is_empty()).unwrap_or_else(|| next.to_string().into());
    if key.starts_with(|first: char| first.is_ascii_digit()) {
        *next = key.parse().map_or(*next, |number: usize| number.saturating_add(1));
    }
    key
}

/// The annotations on a result and on each of `values`, which are called `noun`.
pub fn placed<'v>(
    result: &ValueAttributes,
    values: impl Iterator<Item = &'v ValueAttributes>,
    noun: &str,
) -> Vec<Annotation> {
    // Linkage and the calling convention are written among the result's attributes.
    let on_result = |it: &Annotation| {
        let is_of_function =
            [Section::Symbol, Section::Convention].iter().any(|&section| annotations::is_known(section, &it.name));
        it.clone().on(if is_of_function { "" } else { "the result" })
    };
    let each = values
        .enumerate()
        .flat_map(|(at, value)| value.others.iter().map(move |it| it.clone().on(&format!("{noun} {}", at + 1))));
    result.others.iter().map(on_result).chain(each).collect()
}

impl Header {
    pub fn function_type(&self) -> String {
        let parameters = self.parameters.iter().map(|it| it.attributes.spelled.as_str());
        let parameters: Vec<&str> = parameters.chain(self.is_variadic.then_some("...")).collect();
        format!("{} ({})", self.result.1.spelled, parameters.join(", "))
    }

    /// All but the function's type.
    pub fn annotations(&self, noun: &str) -> Vec<Annotation> {
        let on_values = placed(&self.result.1, self.parameters.iter().map(|it| &it.attributes), noun);
        on_values.into_iter().chain(self.attributes.all.iter().cloned()).collect()
    }

    pub fn rule_out_null(&mut self, span: Span) {
        if !self.attributes.has("null_pointer_is_valid") {
            self.result.1.rule_out_null(span);
            self.parameters.iter_mut().for_each(|it| it.attributes.rule_out_null(span));
        }
    }
}

impl<'a> TypeReader<'_, 'a> {
    /// A type that has been read leniently is not the written one, which the attributes may well fit.
    fn check(&self, attributes: &ValueAttributes, ty: &Type) -> Parsed<()> {
        if self.is_lenient && ty.has_pointer() { Ok(()) } else { attributes.check(ty) }
    }

    pub fn header(&mut self, cursor: &mut Cursor<'_, 'a>) -> Parsed<Header> {
        cursor.next();
        let mut attachments = Vec::new();
        while cursor.peek().kind == Kind::Metadata {
            attachments.push(self.attachment(cursor));
        }
        let (ty, returned) = self.returned(cursor)?;
        self.check(&returned, &ty)?;
        cursor.take(Kind::Global, "the function's name")?;
        cursor.expect("(")?;
        let mut first_unnamed = 0;
        let parameters = cursor.list(")", |cursor| {
            if cursor.eat("...") {
                return Ok(None);
            }
            let (start, (ty, attributes)) = (cursor.peek().span, self.passed(cursor)?);
            self.check(&attributes, &ty)?;
            let written = (cursor.peek().kind == Kind::Local).then(|| cursor.next());
            let key = key_or_number(written.as_ref(), &mut first_unnamed);
            let name = format!("%{}", written.map_or(&*key, |it| it.name()));
            Ok(Some(Parameter { ty, attributes, key: key.into_owned(), name, span: cursor.since(start) }))
        })?;
        let mut attributes = self.function_attributes(cursor, false);
        attributes.all.extend(attachments);
        Ok(Header {
            result: (ty, returned),
            is_variadic: parameters.iter().any(Option::is_none),
            parameters: parameters.into_iter().flatten().collect(),
            attributes,
            first_unnamed,
        })
    }
}
