//! Rules that a program makes. They become syntax trees with no text in between, and print as `.opt`.

use std::fmt;

use super::ast::{self, ExprKind, Instruction, Name, Statement, TypeExpr, TypeKind};
use super::claim::ClaimBuilder;
use super::definition::Definitions;
use super::{print, value_syntax};
use crate::ir::{Flags, FloatFormat, Phase, Span, limits};
use crate::syntax::{Diagnostic, Entry, Excerpt, Source};

/// A rule under construction. It prints as `.opt`, and means what that text does.
///
/// A mistake in it, such as an unknown opcode, gives the verdict [`Error`](crate::Verdict::Error).
#[derive(Clone, Debug)]
#[must_use]
pub struct Rule {
    name: String,
    conditions: Vec<Expr>,
    precondition: Option<Expr>,
    /// The source's statements, then the target's.
    sides: [Vec<(String, Expr)>; 2],
}

/// A register, a constant, or something that is computed from those.
#[derive(Clone, Debug)]
#[must_use]
pub struct Expr(Form);

#[derive(Clone, Debug)]
enum Form {
    Register(String),
    Name(String),
    Integer(i128),
    /// The opcode with its flags and predicate, the operands, and the type after `to`.
    Instruction(String, Vec<Expr>, Option<Type>),
    Function(String, Vec<Expr>),
    Operator(String, Vec<Expr>),
    Typed(Type, Box<Expr>),
}

/// A type, where one is not to be inferred.
#[derive(Clone, Debug)]
pub struct Type(Box<Shape>);

#[derive(Clone, Debug)]
enum Shape {
    Int(Expr),
    Float(String),
    Vector(Expr, Type),
}

impl Rule {
    /// One with no statements yet.
    pub fn new(name: &str) -> Rule {
        Rule { name: name.to_owned(), conditions: Vec::new(), precondition: None, sides: Default::default() }
    }

    /// Adds `%register = value` to the source.
    pub fn source(mut self, register: &str, value: Expr) -> Rule {
        self.sides[0].push((format!("%{register}"), value));
        self
    }

    /// Adds `%register = value` to the target. If the source defines that register too, it must be refined.
    pub fn target(mut self, register: &str, value: Expr) -> Rule {
        self.sides[1].push((format!("%{register}"), value));
        self
    }

    /// Adds a condition on constants and values, as `Pre:` does.
    pub fn precondition(mut self, condition: Expr) -> Rule {
        self.precondition = Some(match self.precondition {
            Some(earlier) => Expr::operator("&&", [earlier, condition]),
            None => condition,
        });
        self
    }

    /// Adds a condition on widths and lane counts, as `For:` does.
    pub fn sizes(mut self, condition: Expr) -> Rule {
        self.conditions.push(condition);
        self
    }

    fn tree(&self) -> Result<ast::Rule<'_>, String> {
        if self.name.trim() != self.name || self.name.contains(|it: char| it == ';' || it.is_control()) {
            return Err(format!("{:?} cannot be a rule's name", self.name));
        }
        let statements = |side: usize| {
            let assignments = self.sides[side].iter().map(|(register, value)| {
                let registers = vec![Name { text: register_name(register)?, span: Span::default() }];
                Ok(Statement::Assign { registers, value: value.tree(0)?, span: Span::default() })
            });
            match assignments.collect::<Result<Vec<_>, String>>()? {
                all if all.is_empty() => Err(format!("this rule has no {}", ["source", "target"][side])),
                all => Ok(all),
            }
        };
        Ok(ast::Rule {
            conditions: trees(&self.conditions, 0)?,
            precondition: self.precondition.as_ref().map(|condition| condition.tree(0)).transpose()?,
            source: statements(0)?,
            target: statements(1)?,
            ..ast::Rule::default()
        })
    }

    pub(crate) fn file_name(&self) -> String {
        format!("{}.opt", self.name)
    }

    /// `file` holds this rule as it prints.
    pub(crate) fn entry<'a>(&'a self, file: &'a Source) -> Entry<'a> {
        let span = Span { start: 0, end: file.text.trim_end().len() };
        let read = move |erases: bool| {
            let mut tree = self.tree().map_err(|message| Diagnostic::error(span, message))?;
            // That gives each part its place in `file`.
            print::rule(&self.name, &mut tree);
            let mut builder = ClaimBuilder::new(erases);
            builder.add(tree, &Definitions::new(Vec::new()), &Vec::new())?;
            Ok(builder.claim)
        };
        let excerpt = Excerpt { file, span, name: self.name.clone() };
        Entry {
            name: self.name.clone(),
            sides: [excerpt.clone(), excerpt],
            is_rule: true,
            has_namesake: false,
            phase: Phase::default(),
            needs_target: false,
            narrator: None,
            imported: None,
            read: Box::new(read),
            read_variant: None,
            canonical_tokens: Box::new(Vec::new),
            used: Box::new(Vec::new),
        }
    }
}

/// A rule that cannot be written prints as a comment that says why.
impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.tree() {
            Ok(mut tree) => out.write_str(&print::rule(&self.name, &mut tree)),
            Err(message) => writeln!(out, "; {message}"),
        }
    }
}

impl Expr {
    /// `%name`: an input, or the value of an earlier statement.
    pub fn register(name: &str) -> Expr {
        Expr(Form::Register(format!("%{name}")))
    }

    /// A symbolic constant such as `C1`, a size such as `N`, or `true`, `false`, `undef` or `poison`.
    pub fn name(name: &str) -> Expr {
        Expr(Form::Name(name.to_owned()))
    }

    /// A literal.
    pub fn integer(value: i128) -> Expr {
        Expr(Form::Integer(value))
    }

    /// An operation with any flags and predicate, as in `"add nsw"`, `"icmp ult"` or `"build_pair"`.
    pub fn instruction(opcode: &str, operands: impl IntoIterator<Item = Expr>) -> Expr {
        Expr(Form::Instruction(opcode.to_owned(), operands.into_iter().collect(), None))
    }

    /// As in `zext %x to i32`.
    pub fn cast(opcode: &str, operand: Expr, to: Type) -> Expr {
        Expr(Form::Instruction(opcode.to_owned(), vec![operand], Some(to)))
    }

    /// A predicate or a function of constants, as in `isPowerOf2(C)` or `log2(C)`.
    pub fn function(name: &str, args: impl IntoIterator<Item = Expr>) -> Expr {
        Expr(Form::Function(name.to_owned(), args.into_iter().collect()))
    }

    /// One of the rule language's total operators, as in `C1 & C2`, `C u< 8` or `~C`.
    pub fn operator(symbol: &str, operands: impl IntoIterator<Item = Expr>) -> Expr {
        Expr(Form::Operator(symbol.to_owned(), operands.into_iter().collect()))
    }

    /// The same value, with its type stated.
    pub fn typed(self, ty: Type) -> Expr {
        Expr(Form::Typed(ty, Box::new(self)))
    }

    fn tree(&self, depth: usize) -> Result<ast::Expr<'_>, String> {
        if depth > limits::NESTING {
            return Err(format!("this is nested more than {} levels deep", limits::NESTING));
        }
        let kind = match &self.0 {
            Form::Register(name) => ExprKind::Register(register_name(name)?),
            Form::Name(name) => ExprKind::Name(word(name)?),
            Form::Integer(value) => ExprKind::Integer { value: (*value).into(), is_hex: false },
            Form::Function(name, args) => ExprKind::Function(word(name)?, trees(args, depth + 1)?),
            Form::Operator(symbol, operands) => operator(symbol, trees(operands, depth + 1)?)?,
            Form::Typed(ty, inner) => ExprKind::Typed(Box::new(ty.tree(depth + 1)?), Box::new(inner.tree(depth + 1)?)),
            Form::Instruction(words, operands, result) => {
                let result = result.as_ref().map(|ty| ty.tree(depth + 1)).transpose()?;
                ExprKind::Instruction(Box::new(instruction(words, trees(operands, depth + 1)?, result)?))
            }
        };
        Ok(ast::Expr { kind, span: Span::default() })
    }
}

impl Type {
    /// An integer whose width is a literal, or a size such as `N`.
    pub fn int(width: Expr) -> Type {
        Type(Box::new(Shape::Int(width)))
    }

    /// `half`, `bfloat`, `float`, `double` or `fp128`.
    pub fn float(name: &str) -> Type {
        Type(Box::new(Shape::Float(name.to_owned())))
    }

    /// A vector whose lane count is a literal, or a size such as `L`.
    pub fn vector(lanes: Expr, element: Type) -> Type {
        Type(Box::new(Shape::Vector(lanes, element)))
    }

    fn tree(&self, depth: usize) -> Result<TypeExpr<'_>, String> {
        let kind = match &*self.0 {
            Shape::Int(width) => TypeKind::Int(width.tree(depth + 1)?),
            Shape::Float(name) => {
                TypeKind::Float(FloatFormat::named(name).ok_or(format!("{name:?} is no float type"))?)
            }
            Shape::Vector(lanes, element) => {
                TypeKind::Vector(lanes.tree(depth + 1)?, Box::new(element.tree(depth + 1)?))
            }
        };
        Ok(TypeExpr { kind, span: Span::default() })
    }
}

fn trees(all: &[Expr], depth: usize) -> Result<Vec<ast::Expr<'_>>, String> {
    all.iter().map(|expr| expr.tree(depth)).collect()
}

fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || "_.".contains(it))
}

fn word(name: &str) -> Result<&str, String> {
    let is_word = is_plain(name) && name.starts_with(|first: char| first.is_ascii_alphabetic());
    if is_word { Ok(name) } else { Err(format!("{name:?} cannot be a name")) }
}

fn register_name(name: &str) -> Result<&str, String> {
    if is_plain(&name[1..]) { Ok(name) } else { Err(format!("{:?} cannot be a register's name", &name[1..])) }
}

fn operator<'a>(symbol: &'a str, operands: Vec<ast::Expr<'a>>) -> Result<ExprKind<'a>, String> {
    let is_binary = value_syntax::OPERATORS.iter().any(|level| level.contains(&symbol));
    match (symbol, operands.len()) {
        (_, 2) if value_syntax::COMPARISONS.contains(&symbol) => Ok(ExprKind::Chain(vec![symbol], operands)),
        (_, 2) if is_binary => Ok(ExprKind::Operator(symbol, operands)),
        ("!" | "~" | "-", 1) | ("[", 2) | ("?", 3) => Ok(ExprKind::Operator(symbol, operands)),
        (_, count) => Err(format!("there is no operator {symbol:?} with {count} operand(s)")),
    }
}

fn instruction<'a>(
    text: &'a str,
    operands: Vec<ast::Expr<'a>>,
    result: Option<TypeExpr<'a>>,
) -> Result<Instruction<'a>, String> {
    let name = |text: Option<&'a str>| word(text.unwrap_or("")).map(|text| Name { text, span: Span::default() });
    let mut words = text.split_whitespace();
    let opcode = name(words.next())?;
    if opcode.text == "call" || operands.is_empty() {
        return Err(format!("{text:?} cannot be built with these operands"));
    }
    let predicate = match opcode.text {
        "icmp" | "fcmp" => Some(name(words.next_back()).map_err(|_| format!("{text:?} needs a predicate"))?),
        _ => None,
    };
    let flags =
        words.map(|word| Flags::named(word).ok_or(format!("{word:?} is not a flag"))).collect::<Result<_, _>>()?;
    Ok(Instruction {
        opcode,
        flags,
        predicate,
        callee: None,
        attributes: Vec::new(),
        alignment: None,
        operands,
        result,
    })
}
