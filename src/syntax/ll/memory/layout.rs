//! The size of a type in memory, and where its members are. Any sized type has one, whether or not a value may have it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::ir::{Alignments, FloatFormat, Span, limits};
use crate::syntax::cursor::{self, Cursor};
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::lexer::{Kind, Token};
use crate::syntax::ll::module::Module;
use crate::syntax::ll::type_syntax::{pointer_space, starts_type};

pub struct Layout {
    pub bits: u64,
    /// From one to the next in an array.
    pub stride: u64,
    pub alignments: Alignments,
    /// Its sizes are multiplied by `vscale`.
    pub is_scalable: bool,
    pub members: Members,
}

pub enum Members {
    None,
    Vector(Arc<Layout>),
    Array(u64, Arc<Layout>),
    /// Each with its offset.
    Struct(Vec<(u64, Arc<Layout>)>),
}

/// Reads layouts by one data layout.
pub struct Layouts {
    pub text: Arc<str>,
    /// `None` while it is being read.
    named: FxHashMap<String, Option<Arc<Layout>>>,
    depth: usize,
}

impl Layout {
    fn new(bits: u64, alignments: Alignments, members: Members) -> Layout {
        Layout {
            bits,
            stride: bits.div_ceil(8).next_multiple_of(alignments.abi),
            alignments,
            is_scalable: false,
            members,
        }
    }

    /// The bytes that a store writes.
    pub fn length(&self) -> u64 {
        self.bits.div_ceil(8)
    }

    /// A member of an array or a struct, with its offset.
    pub fn member(&self, index: u64) -> Option<(u64, &Arc<Layout>)> {
        match &self.members {
            Members::Array(count, element) => (index < *count).then(|| (index * element.stride, element)),
            Members::Struct(fields) => fields.get(usize::try_from(index).ok()?).map(|(offset, field)| (*offset, field)),
            Members::None | Members::Vector(..) => None,
        }
    }
}

/// In bits. No allocation is larger, and sums of such sizes cannot overflow.
const LARGEST: u64 = 1 << 62;

fn checked(bits: Option<u64>, span: Span) -> Parsed<u64> {
    bits.filter(|bits| *bits <= LARGEST).ok_or_else(|| Diagnostic::unsupported(span, "a type of more than 2^59 bytes"))
}

impl Layouts {
    pub fn new(text: Arc<str>) -> Layouts {
        Layouts { text, named: FxHashMap::default(), depth: 0 }
    }

    pub fn data(&self) -> crate::ir::DataLayout<'_> {
        crate::ir::DataLayout::read(&self.text).unwrap_or_default()
    }

    pub fn read<'a>(&mut self, module: &Module<'a>, cursor: &mut Cursor<'_, 'a>) -> Parsed<Arc<Layout>> {
        let mut start = cursor.clone();
        if !starts_type(cursor.peek()) {
            return Err(cursor.unexpected("a type"));
        } else if let Some(space) = pointer_space(cursor)? {
            let data = self.data();
            return Ok(
                Layout::new(data.space(space).width.into(), data.pointer_alignments(space), Members::None).into()
            );
        } else if self.depth >= limits::NESTING {
            return Err(cursor::too_deep(start.peek().span));
        }
        self.depth += 1;
        let layout = start.nested(|cursor| self.base(module, cursor));
        self.depth -= 1;
        layout
    }

    fn base<'a>(&mut self, module: &Module<'a>, cursor: &mut Cursor<'_, 'a>) -> Parsed<Arc<Layout>> {
        let first = cursor.next();
        if let Some(width) = cursor::int_type(first).transpose()? {
            return Ok(Layout::new(width.into(), self.data().integer_alignments(width), Members::None).into());
        }
        let layout = match first.text {
            "{" => self.structure(module, cursor, false)?,
            "<" if cursor.eat("{") => self.structure(module, cursor, true)?,
            "<" | "[" => self.sequence(module, cursor, first)?,
            _ if first.kind == Kind::Local => return self.named(module, first),
            name => {
                let others = [("x86_fp80", 80), ("ppc_fp128", 128)].into_iter().find(|(own, _)| *own == name);
                let bits = FloatFormat::named(name).map(FloatFormat::width).or(others.map(|(_, bits)| bits));
                let bits = bits.ok_or_else(|| {
                    Diagnostic::unsupported(first.span, format_args!("the size of the type `{name}`"))
                })?;
                Layout::new(bits.into(), self.data().float_alignments(bits.into()), Members::None)
            }
        };
        Ok(layout.into())
    }

    fn sequence<'a>(&mut self, module: &Module<'a>, cursor: &mut Cursor<'_, 'a>, open: Token) -> Parsed<Layout> {
        let is_scalable = open.is("<") && cursor.eat("vscale") && cursor.eat("x");
        let count =
            u64::try_from(cursor.integer()?).map_err(|_| Diagnostic::error(open.span, "this is not a valid length"))?;
        let element = cursor.expect("x").and_then(|()| self.read(module, cursor))?;
        if open.is("<") {
            let bits = checked(count.checked_mul(element.bits), open.span)?;
            let vector = Layout::new(bits, self.data().vector_alignments(bits), Members::Vector(element));
            return Ok(Layout { is_scalable, ..vector });
        } else if element.is_scalable {
            return Err(Diagnostic::unsupported(open.span, "an array of scalable vectors in memory"));
        }
        let bits = checked(count.checked_mul(8 * element.stride), open.span)?;
        Ok(Layout::new(bits, element.alignments, Members::Array(count, element)))
    }

    fn structure<'a>(&mut self, module: &Module<'a>, cursor: &mut Cursor<'_, 'a>, is_packed: bool) -> Parsed<Layout> {
        let span = cursor.peek().span;
        let (mut end, mut alignment, mut fields) = (0u64, 1, Vec::new());
        for field in cursor.list("}", |cursor| self.read(module, cursor))? {
            if field.is_scalable {
                return Err(Diagnostic::unsupported(span, "a struct of scalable vectors in memory"));
            }
            let own = if is_packed { 1 } else { field.alignments.abi };
            let offset = end.next_multiple_of(own);
            (end, alignment) = (checked((offset + field.stride).checked_mul(8), span)? / 8, alignment.max(own));
            fields.push((offset, field));
        }
        let least = self.data().aggregate_alignments();
        let abi = if is_packed { 1 } else { alignment.max(least.abi) };
        let alignments = Alignments { abi, preferred: alignment.max(least.preferred) };
        Ok(Layout::new(8 * end.next_multiple_of(alignment), alignments, Members::Struct(fields)))
    }

    fn named<'a>(&mut self, module: &Module<'a>, name: Token<'a>) -> Parsed<Arc<Layout>> {
        let fault = |what: &str| Diagnostic::error(name.span, format!("the type `{}` {what}", name.text));
        if let Some(known) = self.named.get(name.text) {
            return known.clone().ok_or_else(|| fault("contains itself"));
        }
        let mut definition = module.named(&name).ok_or_else(|| fault("is not defined"))?;
        self.named.insert(name.text.to_owned(), None);
        let layout = self.read(module, &mut definition).inspect_err(|_| _ = self.named.remove(name.text))?;
        self.named.insert(name.text.to_owned(), Some(layout.clone()));
        Ok(layout)
    }
}
