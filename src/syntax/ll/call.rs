//! Calls: to intrinsics, to functions with a built-in definition, and to unknown functions.

use super::super::cursor::{Cursor, check_flags};
use super::super::diagnostic::{Diagnostic, Parsed};
use super::super::lexer::Kind;
use super::super::opt::expand_builtin;
use super::attributes::{FunctionAttributes, ValueAttributes};
use super::function::Reader;
use crate::ir::{Callee, Flags, LaneOp, Node, Op, Span, Type, Value};

/// Intrinsics that say something to a debugger or an optimiser, and nothing about values.
const NO_EFFECT: [&str; 5] =
    ["llvm.dbg.", "llvm.donothing", "llvm.sideeffect", "llvm.pseudoprobe", "llvm.experimental.noalias.scope.decl"];
const TRAPS: [&str; 2] = ["llvm.trap", "llvm.ubsantrap"];
/// The attributes from which LLVM knows a call's result, or that it is poison or UB.
const TELLING: [&str; 4] = ["returned", "nonnull", "dereferenceable", "align"];
/// LLVM folds calls to these, and to their `f` and `l` forms, by what it knows of the C library.
const LIBRARY: &str = "abs acos acosh asin asinh atan atan2 atanh atoi atol atoll cabs cbrt ceil copysign cos cosh erf exit exp exp10 exp2 expm1 \
    fabs fdim ffs ffsl floor fls flsl fma fmax fmin fmod free frexp htonl htons hypot ilogb isascii isdigit labs ldexp llabs llrint llround log \
    log10 log1p log2 logb lrint lround malloc calloc realloc memchr memcmp memcpy memmove memset bcmp nearbyint nextafter ntohl ntohs pow print \
    putchar puts remainder rint round roundeven scalbn sin sinh sqrt strchr strcmp strcpy strlen strncmp tan tanh toascii trunc abort";

struct Site<'a> {
    name: &'a str,
    args: Vec<Value>,
    result: Type,
    flags: Flags,
    attributes: FunctionAttributes,
    /// The attributes of the result and arguments that are not modelled.
    others: Vec<String>,
    span: Span,
}

impl<'t, 'a> Reader<'_, 't, 'a> {
    pub fn call(&mut self, cursor: &mut Cursor<'t, 'a>, start: Span) -> Parsed<Value> {
        let marker = cursor.next();
        if !marker.is("call") {
            cursor.expect("call")?;
        }
        let (flags, (result, mut returned)) = (cursor.flags(), self.types.returned(cursor)?);
        let callee = match cursor.peek() {
            token if token.is("asm") => return Err(Diagnostic::unsupported(token.span, "inline assembly")),
            token if token.kind == Kind::Local || token.kind == Kind::Word => {
                return Err(Diagnostic::unsupported(token.span, "an indirect call"));
            }
            // Bytes that are not UTF-8 all read alike, so two callees could pass for one.
            token if token.text.contains(char::REPLACEMENT_CHARACTER) => {
                return Err(Diagnostic::error(token.span, "this name is not UTF-8").hint("save the file as UTF-8"));
            }
            _ => cursor.take(Kind::Global, "a function's name")?,
        };
        let mut attributes = FunctionAttributes::default();
        if NO_EFFECT.iter().any(|prefix| callee.name().starts_with(prefix)) {
            cursor.skip_group();
            attributes.read(self.types.module, cursor, true);
            return Ok(self.push(Op::Aggregate, Vec::new(), Type::Void, cursor.since(start)));
        }
        cursor.expect("(")?;
        let mut arguments: Vec<(Value, ValueAttributes)> = cursor.list(")", |cursor| {
            let (ty, attributes) = self.types.passed(cursor)?;
            Ok((self.operand(cursor, &ty)?, attributes))
        })?;
        attributes.read(self.types.module, cursor, true);
        if cursor.peek().is("[") {
            self.bundles(cursor, callee.name())?;
        }

        let span = cursor.since(start);
        // The call and the declaration must agree in these, so each is compared on its own.
        let types = Vec::from_iter(arguments.iter().map(|(value, _)| &self.body[*value].ty));
        if !callee.name().starts_with("llvm.") {
            let passed = [&returned].into_iter().chain(arguments.iter().map(|(_, attributes)| attributes));
            self.promises.note_convention(format!("{} {types:?}", callee.name()), passed);
        }
        if let Some(mut declaration) = self.types.module.function(callee.name()) {
            let header = self.types.header(&mut declaration)?;
            let is_alike =
                header.parameters.iter().zip(&arguments).all(|((ty, ..), (value, _))| *ty == self.body[*value].ty);
            if header.result.0 != result || header.parameters.len() > arguments.len() || !is_alike {
                return Err(Diagnostic::error(
                    span,
                    format!("this call does not match the declaration of `{}`", callee.text),
                ));
            }
            self.promises.note_convention(callee.name().to_owned(), header.values());
            attributes.merge(&header.attributes);
            returned.merge(&header.result.1);
            arguments.iter_mut().zip(&header.parameters).for_each(|((_, own), (_, declared, ..))| own.merge(declared));
        }
        returned.check(&result)?;
        let mut site = Site {
            name: callee.name(),
            args: Vec::new(),
            result,
            flags,
            attributes,
            others: returned.others.clone(),
            span,
        };
        for (position, (value, attributes)) in arguments.iter().enumerate() {
            attributes.check(&self.body[*value].ty)?;
            site.args.push(self.restrict(*value, attributes, span));
            site.others.extend(
                attributes.others.iter().map(|attribute| format!("{attribute}` on `argument {}", position + 1)),
            );
        }
        // It promises that the callee leaves the caller's stack alone, where a `byval` parameter lives.
        let has_stack = || self.header.values().flat_map(|value| &value.others).any(|it| it.starts_with("byval"));
        site.others.extend((["tail", "musttail"].contains(&marker.text) && has_stack()).then(|| "tail".to_owned()));
        let value = match self.known_call(&site)? {
            Some(_) if site.attributes.has("noreturn") => {
                return Err(Diagnostic::unsupported(span, "`noreturn` on a function that returns"));
            }
            Some(value) => value,
            None => self.unknown_call(site)?,
        };
        Ok(self.restrict(value, &returned, span))
    }

    fn bundles(&mut self, cursor: &mut Cursor<'t, 'a>, callee: &str) -> Parsed<()> {
        cursor.expect("[")?;
        let bundles = cursor.list("]", |cursor| {
            let tag = cursor.take(Kind::String, "an operand bundle")?;
            if callee != "llvm.assume" || tag.name() != "noundef" {
                return Err(Diagnostic::unsupported(tag.span, format_args!("the operand bundle {}", tag.text)));
            }
            cursor.expect("(")?;
            for value in cursor.list(")", |cursor| self.typed_operand(cursor))? {
                self.push(Op::NoUndef, vec![value], Type::Void, cursor.since(tag.span));
            }
            Ok(())
        });
        bundles.map(drop)
    }

    fn known_call(&mut self, site: &Site) -> Parsed<Option<Value>> {
        let Site { name, result, flags, span, .. } = site;
        let types: Vec<Type> = site.args.iter().map(|&arg| self.body[arg].ty.clone()).collect();
        let Some(intrinsic) = name.strip_prefix("llvm.") else {
            let is_builtin = flags.is_empty()
                && !site.attributes.has("nobuiltin")
                && !self.header.attributes.has("no-builtins")
                && !self.types.module.definitions.contains_key(name);
            let op = is_builtin
                .then(|| expand_builtin(&format!("libc.{name}"), &types, result, self.types.domain, *span)?.ok())
                .flatten();
            return Ok(op.map(|op| self.push(op, site.args.clone(), result.clone(), *span)));
        };
        if TRAPS.contains(name) {
            return Ok(None);
        }
        let (base, mut args) = (stems(intrinsic).last().unwrap_or(intrinsic), site.args.clone());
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
                    let op =
                        op.ok_or_else(|| Diagnostic::unsupported(*span, format_args!("the intrinsic `{name}`")))??;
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

    fn unknown_call(&mut self, site: Site) -> Parsed<Value> {
        if !site.flags.is_empty() {
            return Err(Diagnostic::unsupported(site.span, "fast-math flags on a call to an unknown function"));
        }
        // Which threads make the call together depends on the branches around it.
        if site.attributes.has("convergent") && self.layout.blocks.len() > 1 {
            return Err(Diagnostic::unsupported(site.span, "a `convergent` call in a function with branches"));
        }
        let has = |word: &str| site.attributes.has(word) || self.header.attributes.has(word);
        let never_returns = site.attributes.has("noreturn") || TRAPS.contains(&site.name);
        let spellings = [site.name, site.name.strip_suffix(['f', 'l']).unwrap_or(site.name)];
        let is_library =
            site.name.starts_with("__") || LIBRARY.split_whitespace().any(|known| spellings.contains(&known));
        let is_pure = !never_returns && (site.attributes.writes_nothing() || self.header.attributes.writes_nothing());
        // With `willreturn` alone, a call that does not return may have thrown, or may be UB.
        let always_returns = has("willreturn") && has("nounwind");
        let partly_known = is_library
            || is_pure
            || has("willreturn") != always_returns
            || site.others.iter().any(|attribute| TELLING.iter().any(|word| attribute.starts_with(word)))
            || self.types.module.definitions.contains_key(site.name);

        let mut promises = site.attributes.promises();
        promises.extend(site.others);
        self.promises.calls.entry(site.name.to_owned()).or_default().insert(promises);
        let callee = Callee { name: site.name.to_owned(), never_returns, always_returns, partly_known };
        Ok(self.push(Op::Call(Box::new(callee)), site.args, site.result, site.span))
    }
}

/// The name, and then the name with one type after another taken off its end: `ctpop.v4i32` and `ctpop`.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| {
        let (stem, last) = name.rsplit_once('.')?;
        let scalar = last
            .trim_start_matches("nx")
            .strip_prefix('v')
            .map_or(last, |rest| rest.trim_start_matches(char::is_numeric));
        let letters = scalar.trim_end_matches(char::is_numeric);
        (letters.len() < scalar.len() && ["i", "f", "bf", "p"].contains(&letters)).then_some(stem)
    })
}
