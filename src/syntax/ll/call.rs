//! Calls: to intrinsics, to functions with a built-in definition, and to unknown functions.

use std::collections::BTreeSet;

use super::annotations::{self, Annotation, Change, Doubt, Section};
use super::attributes::{FunctionAttributes, ValueAttributes};
use super::header::placed;
use super::memory::{Resolved, effects_of};
use super::names::key;
use super::reader::{OpenCall, Reader};
use super::spelling::word;
use super::type_syntax::skip_base;
use super::value_syntax::starts_value;
use super::{intrinsics, library};
use crate::ir::memory::{ArgumentEffects, Permit};
use crate::ir::{Callee, Flags, LaneOp, Node, Op, Span, Type, Value};
use crate::syntax::cursor::{Cursor, check_flags};
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::lexer::Kind;
use crate::syntax::opt::expand_builtin;

/// Intrinsics that say something to a debugger or an optimiser, and nothing about values.
const NO_EFFECT: [&str; 8] = [
    "llvm.dbg.value",
    "llvm.dbg.declare",
    "llvm.dbg.assign",
    "llvm.dbg.addr",
    "llvm.dbg.label",
    "llvm.donothing",
    "llvm.pseudoprobe",
    "llvm.experimental.noalias.scope.decl",
];
const TRAPS: [&str; 2] = ["llvm.trap", "llvm.ubsantrap"];
/// It does nothing, but lets a caller's loop be endless, so it is kept as a call.
const SIDE_EFFECT: &str = "llvm.sideeffect";
/// The name of a callee that is called by address.
pub const BY_ADDRESS: &str = " indirect";
/// The name of the annotation that stands for an operand bundle.
const BUNDLE: &str = "bundle";

struct CallSite {
    name: String,
    args: Vec<Value>,
    /// The operands of its bundles, and the address of its callee.
    hidden: Vec<Value>,
    result: Type,
    flags: Flags,
    /// All that is not modelled: on the call, its result and its arguments, and on the callee.
    attributes: FunctionAttributes,
    /// The call has its callee's type, and passes its values as the callee takes them.
    is_as_declared: bool,
    /// The call's ABI or type is not its callee's, which may be UB.
    may_mismatch: bool,
    /// It has the name of a library function, and types that LLVM would not take for it.
    is_unlike_library: bool,
    is_tail: bool,
    is_invoked: bool,
    span: Span,
}

impl<'t, 'a> Reader<'t, 'a> {
    pub fn call(&mut self, cursor: &mut Cursor<'t, 'a>, start: Span) -> Parsed<Value> {
        Ok(self.call_or_invoke(cursor, start)?.0)
    }

    /// For an `invoke`, it also gives whether the callee has unwound.
    pub fn call_or_invoke(&mut self, cursor: &mut Cursor<'t, 'a>, start: Span) -> Parsed<(Value, Option<Value>)> {
        let marker = cursor.next();
        if !marker.is("call") && !marker.is("invoke") {
            cursor.expect("call")?;
        }
        let (flags, (result, mut returned)) = (cursor.flags(), self.types.returned(cursor)?);
        let (written, (name, address)) = (cursor.peek(), self.callee(cursor)?);
        let has_no_effect = NO_EFFECT.contains(&name.as_str());
        let mut arguments = if has_no_effect { idle_arguments(cursor)? } else { self.arguments(cursor)? };
        let mut attributes = self.types.function_attributes(cursor, true);
        attributes.all.extend(placed(&returned, arguments.iter().map(|(_, it)| it), "argument"));
        if marker.is("musttail") || marker.is("notail") {
            attributes.all.insert(Annotation::new(&[Section::Function], marker.text, ""));
        }
        let bundled = self.bundles(cursor, &name, &mut attributes)?;
        let span = cursor.since(start);

        let mut site = CallSite {
            name,
            args: Vec::new(),
            hidden: bundled.into_iter().chain(address).collect(),
            result,
            flags,
            attributes,
            is_as_declared: true,
            may_mismatch: false,
            is_unlike_library: false,
            is_tail: marker.is("tail") || marker.is("musttail"),
            is_invoked: marker.is("invoke"),
            span,
        };
        if !site.name.starts_with("llvm.") {
            self.meet_declaration(&mut site, &mut returned, &mut arguments)?;
            // Its declaration is left out, as it is for a call that only turns out to be of that function.
            site.may_mismatch |= site.name == BY_ADDRESS && written.kind == Kind::Global;
        }
        returned.check(&site.result)?;
        for (value, attributes) in &arguments {
            attributes.check(&self.body[*value].ty)?;
            let value = self.restrict(*value, attributes, span)?;
            site.args.push(self.passed_in_memory(value, attributes, None, span)?);
        }
        // Without it, alias scopes hold of more accesses.
        if site.name.ends_with(".scope.decl") {
            self.promises.own.insert(Annotation { change: Change::Add, ..Annotation::equal(site.name.clone()) });
        }
        let first = self.body.nodes.len();
        let known = match has_no_effect {
            true => Some(self.push(Op::Aggregate, Vec::new(), Type::Void, span)),
            false => self.known_call(&mut site)?,
        };
        let (value, unwound) = match known {
            Some(value) => {
                let unwound = site.is_invoked.then(|| self.number(0, 1, span));
                self.annotate_known(site, first, value).map(|()| (value, unwound))?
            }
            None => self.unknown_call(site)?,
        };
        Ok((self.restrict_unless(value, &returned, unwound, span)?, unwound))
    }

    /// Its name and, if it is called by address, that. Assembly has a name that starts with a space, as an event does.
    fn callee(&mut self, cursor: &mut Cursor<'t, 'a>) -> Parsed<(String, Option<Value>)> {
        let token = cursor.peek();
        if token.text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Diagnostic::error(token.span, "this name is not UTF-8").hint("save the file as UTF-8"));
        } else if token.is("asm") {
            self.need_memory(token.span, "inline assembly")?;
            let mut name = String::new();
            while !cursor.peek().is("(") && !cursor.is_done() {
                name += &format!(" {}", word(&cursor.next()));
            }
            return Ok((name, None));
        } else if token.kind == Kind::Global
            && !self.linker.as_ref().is_some_and(|it| it.called_by_address.iter().any(|own| *own == key(&token)))
        {
            return Ok((key(&cursor.next()).into_owned(), None));
        } else if !matches!(token.kind, Kind::Local | Kind::Global) && !starts_value(cursor) {
            return Err(cursor.unexpected("a function's name"));
        }
        self.need_memory(token.span, "an indirect call")?;
        Ok((BY_ADDRESS.to_owned(), Some(self.function_address(cursor)?)))
    }

    fn arguments(&mut self, cursor: &mut Cursor<'t, 'a>) -> Parsed<Vec<(Value, ValueAttributes)>> {
        cursor.expect("(")?;
        cursor.list(")", |cursor| {
            let (ty, attributes) = self.types.passed(cursor)?;
            Ok((self.operand(cursor, &ty)?, attributes))
        })
    }

    /// Adds the call's type and what the callee's header says. LLVM ignores an intrinsic's.
    fn meet_declaration(
        &mut self,
        site: &mut CallSite,
        returned: &mut ValueAttributes,
        arguments: &mut [(Value, ValueAttributes)],
    ) -> Parsed<()> {
        let passed = Vec::from_iter(arguments.iter().map(|(_, it)| it.spelled.as_str())).join(", ");
        let implied = |result: &str| format!("{result} ({passed})");
        let function_type = match split_function_type(&returned.spelled) {
            Some(result) => std::mem::replace(&mut returned.spelled, result),
            None => implied(&returned.spelled),
        };
        site.is_as_declared = function_type == implied(&returned.spelled);
        let abi = |all: &mut dyn Iterator<Item = &Annotation>| -> BTreeSet<Annotation> {
            all.filter(|it| it.change == Change::Equal && !it.name.starts_with('"')).cloned().collect()
        };
        let own_abi = abi(&mut site.attributes.all.iter());
        site.attributes.all.insert(Annotation::equal(function_type.clone()).on("the call"));
        site.attributes.all.insert(Annotation::equal(passed).on("the arguments"));

        let mut is_null_valid = self.function.header.attributes.has("null_pointer_is_valid");
        if let Some(mut declaration) = self.types.module.function(&site.name) {
            let mut header = self.types.header(&mut declaration)?;
            let is_alike =
                header.parameters.iter().zip(&*arguments).all(|(it, (value, _))| it.ty == self.body[*value].ty);
            if header.result.0 != site.result || header.parameters.len() > arguments.len() || !is_alike {
                let call = format_args!("a call that does not match the declaration of `@{}`", site.name);
                return Err(Diagnostic::unsupported(site.span, call));
            }
            is_null_valid |= header.attributes.has("null_pointer_is_valid");
            if !is_null_valid {
                header.rule_out_null(site.span);
            }
            let mut declared = header.annotations("argument");
            declared
                .extend((header.function_type() != function_type).then(|| Annotation::equal(header.function_type())));
            site.is_as_declared &= abi(&mut declared.iter()) == own_abi;
            let passing = |all: BTreeSet<Annotation>| {
                Vec::from_iter(
                    all.into_iter()
                        .filter(|it| !it.place.is_empty() || annotations::is_known(Section::Convention, &it.name)),
                )
            };
            site.may_mismatch =
                header.function_type() != function_type || passing(abi(&mut declared.iter())) != passing(own_abi);
            // A promise holds wherever it is written, but the call and the callee must each have the ABI.
            site.attributes.all.extend(declared.into_iter().map(|it| match it.change {
                Change::Equal if it.place.is_empty() => it.on("the callee"),
                Change::Equal => it.clone().on(&format!("the callee's {}", it.place.trim_start_matches("the "))),
                _ => it,
            }));
            returned.merge(&header.result.1);
            arguments.iter_mut().zip(&header.parameters).for_each(|((_, own), it)| own.merge(&it.attributes));
        }
        if !is_null_valid {
            arguments.iter_mut().map(|(_, it)| it).chain([returned]).for_each(|it| it.rule_out_null(site.span));
        }
        Ok(())
    }

    /// Gives their operands, which a callee may read as it does its arguments.
    fn bundles(
        &mut self,
        cursor: &mut Cursor<'t, 'a>,
        callee: &str,
        attributes: &mut FunctionAttributes,
    ) -> Parsed<Vec<Value>> {
        if !cursor.eat("[") {
            return Ok(Vec::new());
        }
        let mut number = 0;
        let bundles = cursor.list("]", |cursor| {
            let tag = cursor.take(Kind::String, "an operand bundle")?;
            if callee.starts_with("llvm.") && callee != "llvm.assume" && !callee.starts_with("llvm.experimental.") {
                return Err(Diagnostic::unsupported(tag.span, format_args!("the operand bundle {}", tag.text)));
            }
            cursor.expect("(")?;
            let operands = cursor.list(")", |cursor| Ok((self.types.spell(cursor), self.typed_operand(cursor)?)))?;
            let (types, values): (Vec<String>, Vec<Value>) = operands.into_iter().unzip();
            if callee == "llvm.assume" {
                return self.assume_bundle(tag.name(), &values, cursor.since(tag.span)).map(|()| Vec::new());
            }
            number += 1;
            let bundle = Annotation::equal(format!("{}({})", word(&tag), types.join(", ")));
            attributes.all.insert(
                Annotation { name: BUNDLE.to_owned(), doubt: Doubt::OnCall, ..bundle }.on(&format!("bundle {number}")),
            );
            Ok(values)
        });
        Ok(bundles?.concat())
    }

    /// A function whose meaning is known keeps any promise about its effects, and its ABI has been checked.
    /// The call has become the nodes from `first` on.
    fn annotate_known(&mut self, mut site: CallSite, first: usize, result: Value) -> Parsed<()> {
        if site.attributes.has("noreturn") {
            return Err(Diagnostic::unsupported(site.span, "`noreturn` on a function that returns"));
        }
        if self.body.nodes[first..].iter().any(|node| node.ty.has_pointer() || node.op.memory().is_some()) {
            let [kept, broken] = self.sort_promises(first, (&site.args, result), &site.attributes.all);
            site.attributes.all.retain(|it| !kept.contains(it));
            self.promises.of_body.extend(broken);
        }
        for node in self.body.nodes[first..].iter_mut().filter(|_| site.is_tail) {
            if let Op::Memory(op) = &mut node.op {
                op.access_mut().into_iter().for_each(|access| access.is_tail = true);
            }
        }
        let is_library = !site.name.starts_with("llvm.");
        let is_moot = |it: &Annotation| match it.change {
            Change::Equal => is_library && it.name != "strictfp" && !it.name.contains("denormal"),
            Change::Drop => ["speculatable", "builtin"].contains(&it.name.as_str()),
            Change::Add | Change::Unknown => false,
            Change::Modelled | Change::Inherit | Change::Either => true,
        };
        self.promises.of_body.extend(site.attributes.all.into_iter().filter(|it| !is_moot(it) && it.name != "notail"));
        Ok(())
    }

    fn known_call(&mut self, site: &mut CallSite) -> Parsed<Option<Value>> {
        let CallSite { name, result, flags, span, .. } = &*site;
        let types: Vec<Type> = site.args.iter().map(|&arg| self.body[arg].ty.clone()).collect();
        let Some(intrinsic) = name.strip_prefix("llvm.") else {
            if self.linker.as_ref().is_some_and(|linker| linker.is_in_library) {
                let Resolved::Value(value) = self.library_call(name, &site.args, result, *span)? else {
                    return self.primitive(name, &site.args, result, *span).map(Some);
                };
                return Ok(Some(value));
            }
            let forbids = |it: &Annotation| it.name == "nobuiltin" || it.name.starts_with("\"no-builtin");
            let has_other_abi = |it: &Annotation| {
                it.name == BUNDLE || annotations::is_known(Section::Convention, &it.name) && it.name != "ccc"
            };
            let is_builtin = flags.is_empty()
                && site.is_as_declared
                && library::has_prototype(name, &types, result, &self.types.module.machine)
                && !site.attributes.all.iter().any(|it| forbids(it) || has_other_abi(it))
                && !self.function.header.attributes.all.iter().any(forbids)
                && !self.types.module.definitions.contains_key(name.as_str());
            match is_builtin.then(|| self.library_call(name, &site.args, result, *span)).transpose()? {
                Some(Resolved::Value(value)) => return Ok(Some(value)),
                Some(Resolved::OtherWidths) => {
                    site.is_unlike_library = true;
                    return Ok(None);
                }
                Some(Resolved::Unknown) | None => {}
            }
            let op = is_builtin
                .then(|| expand_builtin(&format!("libc.{name}"), &types, result, self.types.domain, *span)?.ok())
                .flatten();
            return Ok(op.map(|op| self.push(op, site.args.clone(), result.clone(), *span)));
        };
        if TRAPS.contains(&name.as_str()) || name == SIDE_EFFECT {
            return Ok(None);
        }
        let (base, mut args) = (stems(intrinsic).last().unwrap_or(intrinsic), site.args.clone());
        if let Some(value) = self.memory_intrinsic(base, &args, result, *span) {
            return value.map(Some);
        } else if self.linker.is_some()
            && flags.is_empty()
            && let Some(value) = self.lane_intrinsic(base, &args, result, *span)
        {
            return value.map(Some);
        }
        let reduction = base
            .strip_prefix("vector.reduce.")
            .or(base.strip_prefix("experimental.vector.reduce.").map(|old| old.trim_start_matches("v2.")));
        let op = match (base, reduction) {
            ("assume", _) => Op::Assume,
            ("expect" | "expect.with.probability" | "ssa.copy", _) if !args.is_empty() => {
                args.truncate(1);
                Op::Copy
            }
            ("vscale", _)
                if args.is_empty() && result.element().is_some_and(|scalar| scalar.width().offset() >= 32) =>
            {
                let scale = self.types.scale();
                return Ok(Some(self.push(Op::Size(scale), args, result.clone(), *span)));
            }
            ("frexp", _) if result.field(1).and_then(Type::element) != Type::int(32).element() => {
                return Err(Diagnostic::unsupported(*span, "`llvm.frexp` with an exponent other than i32"));
            }
            (_, Some(kind)) if LaneOp::reduction_in_llvm(kind).is_some() => {
                Op::Reduce(LaneOp::reduction_in_llvm(kind).expect("it was just found"))
            }
            _ => match LaneOp::in_llvm(&format!("llvm.{base}")) {
                Some(op) => Op::Lane(op),
                None => {
                    let mut defined = stems(intrinsic).filter(|name| name.contains('.'));
                    let op = defined.find_map(|name| expand_builtin(name, &types, result, self.types.domain, *span));
                    let Some(op) = op.transpose()? else {
                        let is_unknown = self.linker.is_some() && intrinsics::is_like_a_function(intrinsic);
                        return if is_unknown {
                            Ok(None)
                        } else {
                            Err(Diagnostic::unsupported(*span, format_args!("the intrinsic `{name}`")))
                        };
                    };
                    let args = args.into_iter().map(|arg| self.with_flags(arg, *flags, *span)).collect();
                    let value = self.push(op, args, result.clone(), *span);
                    return Ok(Some(self.with_flags(value, *flags, *span)));
                }
            },
        };
        // Before LLVM 3.1 these had no second operand.
        if matches!(op, Op::Lane(LaneOp::Ctlz | LaneOp::Cttz)) && args.len() == 1 {
            args.push(self.push(Op::Literal(0.into()), Vec::new(), Type::int(1), *span));
        }
        check_flags(*flags, op.allowed_flags(), name, *span)?;
        self.checked(op, args, *flags, Some(result), *span).map(Some)
    }

    /// What `nnan`, `ninf` and `nsz` on a target's instruction do to an operand or its result. The other flags
    /// leave it as its vendor describes it.
    fn with_flags(&mut self, value: Value, flags: Flags, span: Span) -> Value {
        let (ty, flags) = (self.body[value].ty.clone(), flags - Flags::APPROXIMATE);
        if flags.is_empty() || ty.element().is_none_or(|scalar| scalar.format().is_none()) {
            return value;
        }
        self.body.push(Node { flags, ..Node::new(Op::Lane(LaneOp::FCopy), vec![value], ty, span) })
    }

    /// For an `invoke`, it also gives whether the callee has unwound.
    fn unknown_call(&mut self, mut site: CallSite) -> Parsed<(Value, Option<Value>)> {
        if let Some(intrinsic) = site.name.strip_prefix("llvm.") {
            let has_pointers =
                site.args.iter().map(|&arg| &self.body[arg].ty).chain([&site.result]).any(Type::has_pointer);
            site.attributes
                .all
                .extend(intrinsics::attributes(stems(intrinsic), !has_pointers && site.result != Type::Void));
        }
        // The flags that approximate would let each call answer otherwise.
        if site.flags.intersects(Flags::APPROXIMATE) {
            self.promises.of_body.insert(Annotation {
                change: Change::Either,
                doubt: Doubt::Always,
                ..Annotation::equal(format!("{} on a call", site.flags.words().join(" ")))
            });
        }
        if site.attributes.has("returns_twice") {
            return Err(Diagnostic::unsupported(site.span, "a `returns_twice` call"));
        }
        let callee = self.described(&site);
        let types = site.args.iter().map(|&arg| &self.body[arg].ty).chain([&site.result]);
        let types = Vec::from_iter(types.map(|ty| self.render(ty))).join(", ");
        let is_returned = |number: usize| {
            site.attributes.all.iter().any(|it| it.name == "returned" && it.place == format!("argument {number}"))
        };
        let returned = (1..)
            .zip(&site.args)
            .find(|(number, arg)| is_returned(*number) && self.body[**arg].ty == site.result)
            .map(|(_, &arg)| arg);
        let args = Vec::from_iter(site.args.iter().map(|&arg| self.with_flags(arg, site.flags, site.span)));
        let name = site.name.strip_prefix("llvm.").and_then(|name| stems(name).last()).unwrap_or_default();
        let mut asked = args.clone();
        self.without_sign(name, &mut asked, site.span)?;
        let node = self.push(Op::Call(Box::new(callee)), [asked, site.hidden].concat(), site.result.clone(), site.span);
        let unwound = site.is_invoked.then(|| self.push(Op::Unwound, Vec::new(), Type::int(1), site.span));
        let value = match returned {
            Some(arg) => self.push(Op::Copy, vec![arg], site.result, site.span),
            None => self.with_exact_cases(name, &args, node, site.span)?,
        };
        self.open_call = Some(OpenCall { node, types, annotations: site.attributes.all, is_event: false });
        Ok((self.with_flags(value, site.flags, site.span), unwound))
    }

    fn described(&self, site: &CallSite) -> Callee {
        let (header, module) = (&self.function.header, self.types.module);
        let has = |word: &str| site.attributes.has(word) || header.attributes.has(word);
        // A bundle may read and write memory, whatever the callee does.
        let has_bundle = site.attributes.has(BUNDLE);
        let mut effects =
            effects_of(site.attributes.all.iter().filter(|it| !has_bundle || it.name == "nounwind"), site.args.len());
        effects.arguments.resize(site.args.len() + site.hidden.len(), ArgumentEffects::default());
        for (effects, &arg) in effects.arguments.iter_mut().zip(site.args.iter().chain(&site.hidden)) {
            effects.permit &= if self.body[arg].ty.has_pointer() { Permit::all() } else { Permit::empty() };
        }
        effects.is_tail = site.is_tail;
        effects.never_unwinds |= has("nounwind") && !site.is_invoked;
        // With `willreturn` alone, a call that does not return may have thrown, or may be UB.
        let always_returns = has("willreturn") && effects.never_unwinds;
        let is_intrinsic =
            site.name.starts_with("llvm.") && !TRAPS.contains(&site.name.as_str()) && site.name != SIDE_EFFECT;
        let partly_known = library::is_known_to_llvm(&site.name) && !site.is_unlike_library
            || has("willreturn") != always_returns
            || module.definitions.contains_key(site.name.as_str())
            || module.global(&site.name).is_some()
            || site.name.starts_with(' ') && site.name != BY_ADDRESS
            || is_intrinsic
            || site.may_mismatch;
        // What the function promises of memory binds its callees too.
        let mut of_parameters = header.parameters.iter().flat_map(|it| &it.attributes.others);
        let is_limited = header.attributes.all.iter().any(|it| it.doubt != Doubt::Never)
            || of_parameters.any(Annotation::binds_uses);
        // Which threads make such a call together depends on the branches around it, and only branches can copy it.
        let is_pinned = site.attributes.has("convergent") || site.attributes.has("noduplicate");
        let earlier = self.body.nodes.iter().filter(|node| matches!(&node.op, Op::Call(it) if it.pin.is_some()));
        Callee {
            name: (site.flags & Flags::APPROXIMATE)
                .words()
                .into_iter()
                .fold(site.name.clone(), |name, flag| format!("{name} {flag}")),
            never_returns: site.attributes.has("noreturn"),
            always_returns,
            partly_known,
            is_limited,
            effects,
            is_invoked: site.is_invoked,
            is_speculatable: site.attributes.has("speculatable"),
            pin: is_pinned.then(|| earlier.count()),
            metadata: Vec::new(),
        }
    }

    pub fn close_call(&mut self, OpenCall { node, types, mut annotations, .. }: OpenCall, metadata: Vec<Annotation>) {
        annotations.extend(metadata);
        // A bundle may read and write memory, whatever the callee does.
        if annotations.iter().any(|it| it.name == BUNDLE) {
            annotations = annotations
                .into_iter()
                .map(|it| if it.change == Change::Inherit { it.on("the callee") } else { it })
                .collect();
        }
        let Op::Call(callee) = &mut self.body.nodes[node.0].op else { return };
        let is_of_memory = |it: &Annotation| it.change == Change::Inherit || it.name == "speculatable";
        callee.partly_known |= annotations.iter().any(|it| it.doubt != Doubt::Never && !is_of_memory(it));
        callee.is_limited |= !callee.never_returns && annotations.iter().any(|it| it.doubt != Doubt::Never);
        self.promises.calls.entry((callee.name.clone(), types)).or_default().push(annotations);
    }
}

/// Takes the arguments of an intrinsic with no effect: metadata, or plain numbers.
fn idle_arguments(cursor: &mut Cursor) -> Parsed<Vec<(Value, ValueAttributes)>> {
    cursor.expect("(")?;
    cursor.list(")", |cursor| {
        let first = cursor.next();
        if !first.is("metadata") && cursor.peek().kind != Kind::Number {
            return Err(Diagnostic::unsupported(first.span, "this argument of an intrinsic with no effect"));
        }
        while !cursor.peek().is(",") && !cursor.peek().is(")") && !cursor.is_done() {
            skip_base(cursor);
        }
        Ok(())
    })?;
    Ok(Vec::new())
}

/// The result of a function type, if `spelled` is one.
fn split_function_type(spelled: &str) -> Option<String> {
    let (result, _) = spelled.split_once(" (")?;
    Some(result.to_owned())
}

/// The name, and then the name with one type after another taken off its end: `ctpop.v4i32` and `ctpop`.
fn stems(name: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(name), |name| {
        let (stem, last) = name.rsplit_once('.')?;
        let scalar = last
            .trim_start_matches("nx")
            .strip_prefix('v')
            .map_or(last, |rest| rest.trim_start_matches(char::is_numeric));
        let letters = scalar.trim_end_matches(char::is_numeric);
        // An older name has what a pointer points to, as in `p0i8`.
        let is_pointer = scalar.strip_prefix('p').is_some_and(|rest| rest.starts_with(char::is_numeric));
        (is_pointer || letters.len() < scalar.len() && ["i", "f", "bf"].contains(&letters)).then_some(stem)
    })
}
