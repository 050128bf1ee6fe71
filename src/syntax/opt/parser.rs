//! The grammar of rules and definitions, a line at a time.

use super::ast::{Definition, Expr, ExprKind, Name, Rule, Statement};
use super::layout::{Line, PHASES};
use super::value_syntax::{expression, is_constant, type_expr, value};
use crate::ir::{Properties, Span};
use crate::syntax::cursor::Cursor;
use crate::syntax::diagnostic::{Diagnostic, MOST_FAULTS, Parsed};
use crate::syntax::lexer::{Kind, Token};

const HEADERS: [&str; 6] = ["Name", "Pre", "For", "Endian", "Phase", "Op"];
/// These came later, so alone on a line each is still a label.
const LATER_HEADERS: [&str; 6] = ["When", "Let", "Target", "Try", "Using", "Import"];

fn header<'t, 'a>(line: &'t Line<'a>) -> Option<(Token<'a>, Cursor<'t, 'a>)> {
    let mut cursor = Cursor::new(line);
    let key = cursor.next();
    (key.kind != Kind::Local && cursor.eat(":")).then_some((key, cursor))
}

/// A line that cannot be read is left out, and its fault is kept in the rule.
pub fn rule<'a>(lines: &[Line<'a>], span: Span) -> Parsed<Rule<'a>> {
    if let Some(token) = lines.iter().flatten().find(|token| token.kind == Kind::Word && token.is("phi")) {
        return Err(Diagnostic::unsupported(token.span, "`phi`"));
    }
    let has_branch = lines.iter().any(|line| line[0].is("br"));
    let mut rule = Rule { arrow: span, ..Rule::default() };
    let (mut in_target, mut has_store, mut fatal) = (false, false, None);
    let mut byte_orders = Vec::new();
    for line in lines {
        let second_rule = |cause: &str| {
            Diagnostic::error(line[0].span, cause).hint("every rule but a file's first must start with a `Name:` line")
        };
        let has_source = !rule.source.is_empty();
        let side = if in_target { &mut rule.target } else { &mut rule.source };
        let read = match header(line) {
            _ if line[0].is("=>") && in_target => {
                fatal = Some(second_rule("this rule already has a `=>`"));
                break;
            }
            _ if line[0].is("=>") => {
                (in_target, rule.arrow) = (true, line[0].span);
                Cursor::new(&line[1..]).finish()
            }
            // With no branch, a lone label names the only block.
            Some((key, cursor)) if cursor.is_done() && !HEADERS.contains(&key.text) => {
                side.extend(has_branch.then(|| Statement::Label(key.into())));
                Ok(())
            }
            // The file reads that.
            Some((key, _)) if key.is("Import") => Ok(()),
            Some((key, _)) if in_target || has_source => {
                fatal = Some(second_rule(&format!("`{}:` must come before the source", key.text)));
                break;
            }
            Some((key, cursor)) if key.is("Endian") => byte_order(cursor).map(|order| byte_orders.push(order)),
            Some((key, cursor)) => rule_header(&mut rule, key, cursor),
            None if line[0].is("skip") => Cursor::new(&line[1..]).finish(),
            None => {
                has_store |= line[0].is("store");
                statement(line).map(|statement| side.push(statement))
            }
        };
        if let Err(fault) = read {
            rule.faults.push(fault);
            let names = line.iter().map(|token| token.text);
            rule.unread_names.extend(names.flat_map(|name| [name, name.strip_prefix('i').unwrap_or(name)]));
        }
        if rule.faults.len() == MOST_FAULTS {
            break;
        }
    }
    // Lines that name different orders claim both.
    byte_orders.dedup();
    rule.big_endian = if let [only] = byte_orders[..] { only } else { None };
    let fatal = fatal.or_else(|| match (in_target, rule.source.is_empty(), rule.target.is_empty()) {
        _ if !rule.faults.is_empty() => None,
        (false, ..) => Some(
            Diagnostic::error(Span { start: span.end, ..span }, "this rule has no `=>`")
                .hint("put `=>` on a line between the source and the target"),
        ),
        (_, true, _) => Some(Diagnostic::error(rule.arrow, "this rule has no source")),
        (_, _, true) if !has_store || !lines[lines.len() - 1][0].is("skip") => {
            Some(Diagnostic::error(rule.arrow, "this rule has no target"))
        }
        _ => None,
    });
    if fatal.is_some() || !in_target || rule.faults.len() == MOST_FAULTS {
        Diagnostic::gather(rule.faults.drain(..).chain(fatal).collect())?;
    }
    Ok(rule)
}

/// Whether it is big-endian, unless it is both.
fn byte_order(mut cursor: Cursor) -> Parsed<Option<bool>> {
    let order = [Some(false), Some(true), None][one_of(&mut cursor, &["little", "big", "both"])?];
    cursor.finish().map(|()| order)
}

fn rule_header<'a>(rule: &mut Rule<'a>, key: Token<'a>, mut cursor: Cursor<'_, 'a>) -> Parsed<()> {
    match key.text {
        "Pre" | "When" | "Try" => {
            let condition = match key.text {
                "Pre" => &mut rule.precondition,
                "When" => &mut rule.guard,
                _ => &mut rule.suspicion,
            };
            if condition.replace(expression(&mut cursor)?).is_some() {
                let message = format!("this rule already has a `{}:`", key.text);
                return Err(Diagnostic::error(key.span, message).hint("join them with `&&`"));
            }
        }
        "Let" => rule.computed.extend(separated(&mut cursor, |cursor| {
            if !is_constant(cursor.peek().text) && cursor.peek().kind != Kind::Local {
                return Err(cursor.unexpected("a constant or a register"));
            }
            Ok((cursor.next().into(), cursor.expect("=").and_then(|()| value(cursor))?))
        })?),
        "Target" => rule
            .targets
            .extend(separated(&mut cursor, |cursor| Ok(cursor.take(Kind::Word, "a target's name")?.text.to_owned()))?),
        // A name is free text, which the file reads.
        "Using" => return Ok(()),
        "For" if cursor.is_done() => {}
        "For" => rule.conditions.extend(separated(&mut cursor, expression)?),
        "Phase" => drop(one_of(&mut cursor, &PHASES.map(|(name, _)| name))?),
        unknown => {
            return Err(Diagnostic::error(key.span, format!("`{unknown}:` is not a header of a rule"))
                .suggest(unknown, HEADERS.into_iter().chain(LATER_HEADERS)));
        }
    }
    cursor.finish()
}

pub fn definition<'a>(lines: &[Line<'a>], span: Span) -> Parsed<Definition<'a>> {
    let (_, mut cursor) = header(&lines[0]).expect("a definition starts with `Op:`");
    let name = cursor.take(Kind::Word, "the operation's name")?.text;
    cursor.expect("(")?;
    let parameters = cursor.list(")", |cursor| {
        let register = cursor.take(Kind::Local, "a parameter, such as `%x: iN`")?;
        cursor.expect(":")?;
        Ok((register.into(), type_expr(cursor)?))
    })?;
    cursor.expect("->")?;
    let results = if cursor.eat("(") { cursor.list(")", type_expr)? } else { vec![type_expr(&mut cursor)?] };
    cursor.finish()?;

    let mut definition = Definition {
        name,
        parameters,
        results,
        properties: Properties::empty(),
        properties_span: span,
        conditions: Vec::new(),
        statements: Vec::new(),
        returns: Vec::new(),
        span,
    };
    for line in &lines[1..] {
        if !definition.returns.is_empty() {
            return Err(Diagnostic::error(line[0].span, "the definition has already returned")
                .hint("a rule after a definition needs a `Name:` line"));
        }
        match header(line) {
            Some((key, _)) if key.is("Alias") => {}
            Some((key, mut cursor)) if key.is("Properties") => {
                definition.properties.extend(separated(&mut cursor, property)?);
                definition.properties_span = key.span;
                cursor.finish()?;
            }
            Some((key, mut cursor)) if key.is("For") => {
                definition.conditions.extend(separated(&mut cursor, expression)?);
                cursor.finish()?;
            }
            Some((key, _)) => {
                return Err(Diagnostic::error(key.span, format!("`{}:` is not a header of a definition", key.text)));
            }
            None => match statement(line)? {
                Statement::Return(values, _) => definition.returns = values,
                Statement::Assign { value, .. }
                    if matches!(value.untyped().kind, ExprKind::Lanes { .. }) && line[0].is("lanes") =>
                {
                    definition.returns.push(value);
                }
                Statement::Branch { span, .. } => return Err(Diagnostic::error(span, "a definition cannot branch")),
                assignment => definition.statements.push(assignment),
            },
        }
    }
    if definition.returns.len() != definition.results.len() || definition.results.is_empty() {
        let count = definition.results.len().max(1);
        return Err(Diagnostic::error(
            Span { start: span.end, ..span },
            format!("this definition must end with a `ret` of {count} value(s)"),
        ));
    }
    Ok(definition)
}

fn property(cursor: &mut Cursor) -> Parsed<Properties> {
    let word = cursor.take(Kind::Word, "a property")?;
    Properties::named(word.text).ok_or_else(|| {
        let hint = format!("a definition may declare: {}", Properties::HARMLESS.words().join(", "));
        Diagnostic::error(word.span, format!("there is no property `{}`", word.text)).hint(hint)
    })
}

fn one_of(cursor: &mut Cursor, words: &[&str]) -> Parsed<usize> {
    words
        .iter()
        .position(|word| cursor.eat(word))
        .ok_or_else(|| cursor.unexpected(&format!("`{}`", words.join("` or `"))))
}

fn separated<'t, 'a, T>(cursor: &mut Cursor<'t, 'a>, item: fn(&mut Cursor<'t, 'a>) -> Parsed<T>) -> Parsed<Vec<T>> {
    let mut items = vec![item(cursor)?];
    while cursor.eat(",") {
        items.push(item(cursor)?);
    }
    Ok(items)
}

fn statement<'a>(line: &Line<'a>) -> Parsed<Statement<'a>> {
    let mut cursor = Cursor::new(line);
    let (first, span) = (line[0], line[0].span.to(line[line.len() - 1].span));
    let statement = if cursor.eat("ret") {
        let values = if cursor.is_done() || cursor.eat("void") { Vec::new() } else { separated(&mut cursor, value)? };
        Statement::Return(values, span)
    } else if cursor.eat("br") {
        let condition = (!cursor.peek().is("label")).then(|| value(&mut cursor)).transpose()?;
        let label = |cursor: &mut Cursor<'_, 'a>| {
            condition.as_ref().map_or(Ok(()), |_| cursor.expect(","))?;
            cursor.expect("label").and_then(|()| cursor.take(Kind::Local, "a label, such as `%next`")).map(Name::from)
        };
        let labels = (0..1 + usize::from(condition.is_some())).map(|_| label(&mut cursor)).collect::<Parsed<_>>()?;
        Statement::Branch { condition, labels, span }
    } else if cursor.eat("unreachable") {
        let never = Expr { kind: ExprKind::Name("false"), span };
        Statement::Assign {
            registers: Vec::new(),
            value: Expr { kind: ExprKind::Function("assume", vec![never]), span },
            span,
        }
    } else if ["call", "tail", "assume", "lanes", "store"].iter().any(|word| first.is(word)) {
        Statement::Assign { registers: Vec::new(), value: value(&mut cursor)?, span }
    } else {
        let registers = separated(&mut cursor, |cursor| {
            let token = cursor.peek();
            if !cursor.eat("_") {
                cursor.take(Kind::Local, "a register, as in `%r = add %x, %y`")?;
            }
            Ok(Name::from(token))
        });
        let registers = registers.map_err(|fault| {
            if first.is("define") { fault.hint("a file of LLVM functions must be named `.ll`") } else { fault }
        })?;
        cursor.expect("=")?;
        Statement::Assign { registers, value: value(&mut cursor)?, span }
    };
    cursor.finish().map(|()| statement)
}
