//! The plain loads and stores of an outline, each at a constant distance from some pointer.

use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::annotations::Annotation;
use super::memory::{Layouts, Linker, Members, alignment};
use super::opcodes::{CALLS, ON_MEMORY, is_opcode};
use super::outline::{Modelled, Outline};
use super::type_syntax::pointer_space;
use crate::ir::{Restriction, Space, Span, Type, word};
use crate::syntax::cursor::{self, Cursor};
use crate::syntax::diagnostic::Parsed;
use crate::syntax::lexer::Kind;

/// These only compute a pointer or an address.
const ON_POINTERS: [&str; 5] = ["getelementptr", "ptrtoint", "ptrtoaddr", "inttoptr", "addrspacecast"];

#[derive(Clone, Copy, Debug)]
pub struct Address<'a> {
    /// A register or a global, as it is written.
    pub base: &'a str,
    pub space: Space,
    /// So small that no two are a multiple of the address space apart.
    pub offset: i64,
    /// The last pointer on the way from the base that a flag may make poison.
    pub last_flagged: Option<&'a str>,
}

/// Neither volatile nor atomic, and of numbers that fill whole bytes.
#[derive(Clone, Debug)]
pub struct PlainAccess<'a> {
    pub is_store: bool,
    pub ty: Type,
    pub address: Address<'a>,
    /// Its operand, without the type.
    pub pointer: Span,
    pub alignment_bits: u32,
    pub restrictions: Vec<Restriction>,
    pub is_noundef: bool,
    /// What its metadata says of other accesses. Each may be dropped.
    pub promises: Vec<String>,
    /// It has metadata besides `!dbg`.
    pub is_annotated: bool,
}

/// What an instruction that is not a computation on numbers has to do with memory.
pub enum Touch<'a> {
    Nothing,
    /// A `getelementptr` by a constant.
    Offset,
    Access(PlainAccess<'a>),
    /// Any other load that is neither volatile nor atomic.
    Reads,
    /// It may write, or not return.
    Anything,
}

impl PlainAccess<'_> {
    pub fn bytes(&self) -> std::ops::Range<i64> {
        self.address.offset..self.address.offset + i64::from(self.ty.stored_bits() / 8)
    }
}

/// Follows the pointers of one function.
pub struct Addresses<'a> {
    /// `None` if the sizes of types are not known.
    layouts: Option<Layouts>,
    spaces: FxHashMap<u32, Space>,
    offsets: FxHashMap<usize, Address<'a>>,
}

impl<'a> Addresses<'a> {
    pub fn new(outline: &Outline<'_, 'a>) -> Self {
        let linker = Linker::new([outline.reader.types.module.machine; 2]);
        let layouts = linker.layout_doubt.is_none().then(|| Layouts::new(linker.layout));
        Addresses { layouts, spaces: FxHashMap::default(), offsets: FxHashMap::default() }
    }

    /// The statements must come in order, and from blocks that are reached.
    pub fn touch(&mut self, outline: &mut Outline<'_, 'a>, statement: usize) -> Touch<'a> {
        let mut cursor = Cursor::new(outline.function().tokens(statement));
        let opcode = cursor.next();
        match opcode.text {
            "load" | "store" if let Some(access) = self.access(outline, cursor.clone(), opcode.is("store")) => {
                Touch::Access(access)
            }
            "load" if !cursor.peek().is("volatile") && !cursor.peek().is("atomic") => Touch::Reads,
            "getelementptr" if let Some(address) = self.offset_instruction(outline, cursor, statement) => {
                self.offsets.insert(statement, address);
                Touch::Offset
            }
            name if ON_POINTERS.contains(&name) => Touch::Nothing,
            name if ON_MEMORY.contains(&name) || CALLS.contains(&name) || !is_opcode(opcode) => Touch::Anything,
            "ret" | "br" | "switch" | "unreachable" => Touch::Anything,
            _ => Touch::Nothing,
        }
    }

    fn access<'m>(
        &mut self,
        outline: &mut Outline<'m, 'a>,
        mut cursor: Cursor<'m, 'a>,
        is_store: bool,
    ) -> Option<PlainAccess<'a>> {
        let mut at_type = cursor.clone();
        let ty = outline.reader.types.value_type(&mut cursor).ok().filter(fills_whole_bytes)?;
        if is_store {
            outline.model_operand(&mut cursor, &ty).ok().filter(Modelled::is_numeric)?;
        }
        cursor.expect(",").ok()?;
        let (address, pointer) = self.pointer(outline, &mut cursor)?;
        let alignment = match alignment(&mut cursor).ok()? {
            Some(written) => written,
            None => self.layouts.as_mut()?.read(outline.reader.types.module, &mut at_type).ok()?.alignments.abi,
        };
        let is_annotated = cursor.rest().windows(2).any(|pair| pair[0].is(",") && pair[1].text != "!dbg");
        outline.reader.promises.of_body.clear();
        let attributes = outline.reader.attachments(&mut cursor, 0).ok()?;
        let promises = &outline.reader.promises.of_body;
        let is_understood = cursor.is_done()
            && attributes.check(if is_store { &Type::Void } else { &ty }).is_ok()
            && promises.iter().all(Annotation::may_be_dropped);
        is_understood.then(|| PlainAccess {
            is_store,
            ty,
            address,
            pointer,
            alignment_bits: alignment.ilog2(),
            restrictions: attributes.restrictions.into_iter().map(|(restriction, ..)| restriction).collect(),
            is_noundef: attributes.is_noundef,
            promises: promises.iter().map(|promise| promise.text.clone()).collect(),
            is_annotated,
        })
    }

    /// A pointer with its type. Also gives where its value is written.
    fn pointer(&mut self, outline: &Outline<'_, 'a>, cursor: &mut Cursor<'_, 'a>) -> Option<(Address<'a>, Span)> {
        // A pointer of the old kind would need a cast for each new type of access.
        let is_opaque = cursor.peek().is("ptr");
        let number = pointer_space(cursor).ok()?.filter(|_| is_opaque)?;
        let layouts = self.layouts.as_ref()?;
        let space = *self.spaces.entry(number).or_insert_with(|| layouts.data().space(number));
        let first = cursor.next();
        let own = Address { base: first.text, space, offset: 0, last_flagged: None };
        let address = match first.kind {
            Kind::Local => *self.offsets.get(&outline.definition(&first).ok()?).unwrap_or(&own),
            Kind::Global => own,
            _ if first.is("getelementptr") => {
                let has_flags = skip_flags(cursor);
                cursor.expect("(").ok()?;
                let mut address = cursor.nested(|cursor| Ok(self.offset(outline, cursor))).ok()??;
                cursor.expect(")").ok()?;
                if has_flags {
                    address.last_flagged = Some(&outline.text()[cursor.since(first.span).range()]);
                }
                address
            }
            _ => return None,
        };
        (address.space == space).then(|| (address, cursor.since(first.span)))
    }

    fn offset_instruction(
        &mut self,
        outline: &Outline<'_, 'a>,
        mut cursor: Cursor<'_, 'a>,
        statement: usize,
    ) -> Option<Address<'a>> {
        let has_flags = skip_flags(&mut cursor);
        let mut address = self.offset(outline, &mut cursor)?;
        if has_flags {
            address.last_flagged = Some(outline.function().statements[statement].written?);
        }
        let is_whole = cursor.is_done() || cursor.peek().is(",") && cursor.ahead(1).kind == Kind::Metadata;
        is_whole.then_some(address)
    }

    /// The operands of a `getelementptr`, if its indices are literals.
    fn offset(&mut self, outline: &Outline<'_, 'a>, cursor: &mut Cursor<'_, 'a>) -> Option<Address<'a>> {
        let mut layout = self.layouts.as_mut()?.read(outline.reader.types.module, cursor).ok()?;
        cursor.expect(",").ok().filter(|()| !layout.is_scalable)?;
        let (address, _) = self.pointer(outline, cursor)?;
        let (mut offset, mut is_first) = (i128::from(address.offset), true);
        while cursor.ahead(1).kind != Kind::Metadata && cursor.eat(",") {
            let width = cursor::int_type(cursor.next())?.ok()?;
            let index = word::signed(&word::wrap(&cursor.integer().ok()?, width), width).to_i32()?;
            if std::mem::take(&mut is_first) {
                offset += i128::from(index) * i128::from(layout.stride);
            } else if let Members::Array(_, element) = &layout.members {
                offset += i128::from(index) * i128::from(element.stride);
                layout = element.clone();
            } else {
                let (start, field) = layout.member(index.try_into().ok()?)?;
                offset += i128::from(start);
                layout = field.clone();
            }
        }
        let is_small = offset.unsigned_abs() < 1 << address.space.index_width.min(62).checked_sub(3)?;
        is_small.then_some(Address { offset: offset as i64, ..address })
    }
}

impl Outline<'_, '_> {
    /// What a plain store writes.
    pub fn model_stored(&mut self, statement: usize) -> Parsed<Modelled<'_>> {
        let mut cursor = Cursor::new(&self.function().tokens(statement)[1..]);
        let ty = self.reader.types.value_type(&mut cursor)?;
        self.model_operand(&mut cursor, &ty)
    }
}

/// Gives whether there were any.
fn skip_flags(cursor: &mut Cursor) -> bool {
    std::iter::from_fn(|| ["inbounds", "nusw", "nuw"].iter().find(|flag| cursor.eat(flag))).count() > 0
}

pub fn fills_whole_bytes(ty: &Type) -> bool {
    let is_whole = |width: u32| width.is_multiple_of(8);
    ty.lanes().as_constant().is_some()
        && ty.element().is_some_and(|it| it.space().is_none() && is_whole(it.width().fixed()))
}
