//! Prints a rule's syntax tree as `.opt`. Each part's span becomes its place in that text.

use std::fmt::Write;

use super::ast::{Expr, ExprKind, Instruction, Name, Rule, Statement, TypeExpr, TypeKind};
use super::value_syntax::HAS_ELEMENT_TYPE;
use crate::ir::Span;

/// `name` must be one line.
pub fn rule(name: &str, rule: &mut Rule) -> String {
    let mut printer = Printer { text: format!("Name: {name}\n") };
    printer.headers(rule);
    rule.source.iter_mut().for_each(|statement| printer.statement(statement));
    rule.arrow = printer.spanned(|printer| printer.put("=>"));
    printer.put("\n");
    rule.target.iter_mut().for_each(|statement| printer.statement(statement));
    printer.put(if rule.target.is_empty() { "skip\n" } else { "" });
    printer.text
}

struct Printer {
    text: String,
}

impl Printer {
    fn put(&mut self, text: impl std::fmt::Display) {
        write!(self.text, "{text}").expect("a string takes any text");
    }

    fn spanned(&mut self, print: impl FnOnce(&mut Self)) -> Span {
        let start = self.text.len();
        print(self);
        Span { start, end: self.text.len() }
    }

    fn list<T>(&mut self, items: &mut [T], print: impl Fn(&mut Self, &mut T)) {
        for (position, item) in items.iter_mut().enumerate() {
            self.put(if position == 0 { "" } else { ", " });
            print(self, item);
        }
    }

    fn header<T>(&mut self, key: &str, items: &mut [T], print: impl Fn(&mut Self, &mut T)) {
        if !items.is_empty() {
            self.put(format_args!("{key}: "));
            self.list(items, print);
            self.put("\n");
        }
    }

    fn headers(&mut self, rule: &mut Rule) {
        self.header("For", &mut rule.conditions, Self::expression);
        self.header("Endian", rule.big_endian.as_mut_slice(), |this, big| {
            this.put(if *big { "big" } else { "little" })
        });
        self.header("Target", &mut rule.targets, |this, target| this.put(target));
        self.header("Let", &mut rule.computed, |this, (name, value)| {
            this.name(name);
            this.put(" = ");
            this.value(value);
        });
        self.header("Pre", rule.precondition.as_mut_slice(), Self::expression);
        self.header("When", rule.guard.as_mut_slice(), Self::expression);
        self.header("Try", rule.suspicion.as_mut_slice(), Self::expression);
    }

    fn name(&mut self, name: &mut Name) {
        name.span = self.spanned(|this| this.put(name.text));
    }

    fn statement(&mut self, statement: &mut Statement) {
        match statement {
            Statement::Assign { registers, value, span } => {
                *span = self.spanned(|this| {
                    this.list(registers, Self::name);
                    this.put(if registers.is_empty() { "" } else { " = " });
                    this.value(value);
                });
            }
            Statement::Return(values, span) => {
                *span = self.spanned(|this| {
                    this.put(if values.is_empty() { "ret void" } else { "ret " });
                    this.list(values, Self::operand);
                });
            }
            Statement::Label(label) => {
                self.name(label);
                self.put(":");
            }
            Statement::Branch { condition, labels, span } => {
                *span = self.spanned(|this| {
                    this.put("br ");
                    if let Some(condition) = condition {
                        this.operand(condition);
                        this.put(", ");
                    }
                    this.list(labels, |this, label| {
                        this.put("label ");
                        this.name(label);
                    });
                });
            }
        }
        self.put("\n");
    }

    /// Where anything may stand.
    fn value(&mut self, expr: &mut Expr) {
        expr.span = self.spanned(|this| this.bare(&mut expr.kind));
    }

    /// Where an instruction or a type would need brackets.
    fn expression(&mut self, expr: &mut Expr) {
        let is_operator = matches!(expr.kind, ExprKind::Operator(..) | ExprKind::Chain(..));
        if is_operator { self.value(expr) } else { self.atom(expr) }
    }

    /// Where a type may come first.
    fn operand(&mut self, expr: &mut Expr) {
        if matches!(expr.kind, ExprKind::Typed(..)) { self.value(expr) } else { self.atom(expr) }
    }

    /// In brackets unless it is one piece, so that no precedence need be known.
    fn atom(&mut self, expr: &mut Expr) {
        use ExprKind::*;
        if matches!(expr.kind, Register(_) | Name(_) | Integer { .. } | Float(_) | Function(..)) {
            return self.value(expr);
        }
        self.put("(");
        self.value(expr);
        self.put(")");
    }

    fn bare(&mut self, kind: &mut ExprKind) {
        match kind {
            ExprKind::Register(text) | ExprKind::Name(text) => self.put(text),
            ExprKind::Integer { value, is_hex: true } => self.put(format_args!("{value:#x}")),
            ExprKind::Integer { value, .. } => self.put(value),
            ExprKind::Float(text) => self.put(text),
            ExprKind::Typed(ty, inner) => {
                self.ty(ty);
                self.put(" ");
                self.atom(inner);
            }
            ExprKind::Aggregate(open, elements) => {
                self.put(&open);
                self.list(elements, Self::operand);
                self.put(match *open {
                    "<" => ">",
                    "[" => "]",
                    _ => "}",
                });
            }
            ExprKind::Operator(symbol, operands) => self.operator(symbol, operands),
            ExprKind::Chain(symbols, operands) => {
                self.atom(&mut operands[0]);
                for (symbol, operand) in symbols.iter().zip(&mut operands[1..]) {
                    self.put(format_args!(" {symbol} "));
                    self.atom(operand);
                }
            }
            ExprKind::Function(name, args) => {
                self.put(format_args!("{name}("));
                self.list(args, Self::operand);
                self.put(")");
            }
            ExprKind::Instruction(instruction) => self.instruction(instruction),
            ExprKind::Lanes { index, lane } => {
                self.put(format_args!("lanes {index}: "));
                self.value(lane);
            }
        }
    }

    fn operator(&mut self, symbol: &str, operands: &mut [Expr]) {
        let count = operands.len();
        for (position, operand) in operands.iter_mut().enumerate() {
            match (symbol, position) {
                // A minus before a number would be read as its sign.
                _ if count == 1 => {
                    self.put(format_args!("{symbol}("));
                    self.value(operand);
                    self.put(")");
                    continue;
                }
                (_, 0) => {}
                ("[", _) => self.put("["),
                ("?", 2) => self.put(" : "),
                _ => self.put(format_args!(" {symbol} ")),
            }
            self.atom(operand);
        }
        self.put(if symbol == "[" { "]" } else { "" });
    }

    fn instruction(&mut self, instruction: &mut Instruction) {
        let Instruction { opcode, flags, predicate, callee, attributes, alignment, operands, result } = instruction;
        self.name(opcode);
        flags.words().iter().for_each(|flag| self.put(format_args!(" {flag}")));
        self.put(" ");
        if HAS_ELEMENT_TYPE.contains(&opcode.text) {
            attributes.iter().for_each(|flag| self.put(format_args!("{flag} ")));
            self.list(result.as_mut_slice(), Self::ty);
            self.put(if result.is_some() && !operands.is_empty() { ", " } else { "" });
            self.list(operands, Self::operand);
            let comma = if result.is_some() || !operands.is_empty() { ", " } else { "" };
            return alignment.iter().for_each(|alignment| self.put(format_args!("{comma}align {alignment}")));
        }
        if let Some(predicate) = predicate {
            self.name(predicate);
            self.put(" ");
        }
        let Some(callee) = callee else {
            self.list(operands, Self::operand);
            if let Some(ty) = result {
                self.put(" to ");
                self.ty(ty);
            }
            return;
        };
        if let Some(ty) = result {
            self.ty(ty);
            self.put(" ");
        }
        self.put(format_args!("@{callee}("));
        self.list(operands, Self::operand);
        self.put(")");
        attributes.iter().for_each(|attribute| self.put(format_args!(" {attribute}")));
    }

    fn ty(&mut self, ty: &mut TypeExpr) {
        ty.span = self.spanned(|this| match &mut ty.kind {
            TypeKind::Pointer(None) => this.put("ptr"),
            TypeKind::Pointer(Some(pointee)) => {
                this.ty(pointee);
                this.put("*");
            }
            TypeKind::Void => this.put("void"),
            TypeKind::Float(format) => this.put(format.name()),
            TypeKind::Named(name) => this.put(name),
            TypeKind::Int(width) => {
                this.put("i");
                this.atom(width);
            }
            TypeKind::Vector(lanes, element) => {
                this.put("<");
                this.atom(lanes);
                this.put(" x ");
                this.ty(element);
                this.put(">");
            }
            TypeKind::Array(length, element) => {
                this.put(format_args!("[{length} x "));
                this.ty(element);
                this.put("]");
            }
            TypeKind::Struct(fields) => {
                this.put("{");
                this.list(fields, Self::ty);
                this.put("}");
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::batch::files;
    use crate::ir::Rewrite;
    use crate::syntax::opt::layout::{self, SectionKind};
    use crate::syntax::opt::parser;
    use crate::syntax::opt::sets::{self, NamedSets};
    use crate::syntax::{Source, entries};

    #[test]
    fn each_rule_of_the_library_and_the_corpus_means_the_same_once_printed() {
        let corpus = files::find(&[concat!(env!("CARGO_MANIFEST_DIR"), "/corpus").into()]);
        let meaning = |it: &Rewrite| {
            let bodies = [it.source.without_text(), it.target.without_text()];
            format!("{:?}", (bodies, it.precondition, &it.domain, &it.inputs, &it.firing, it.big_endian))
        };
        let mut count = 0;
        for file in files::library().iter().chain(corpus.iter().filter(|file| !file.is_llvm())) {
            let (sections, mut named) = (layout::sections(&file.text).unwrap(), NamedSets::default());
            let of_kind = |kind| sections.iter().filter(move |section| section.kind == kind);
            of_kind(SectionKind::Set).for_each(|set| named.define(set, None).unwrap());
            let definitions = Vec::from_iter(of_kind(SectionKind::Definition).map(|it| it.text())).join("\n");
            let rules = entries(file).into_iter().filter(|entry| entry.is_rule);
            for (section, entry) in of_kind(SectionKind::Rule).zip(rules) {
                let Ok(written) = entry.variants() else { continue };
                let (lines, _) = sets::expand(section, &named).unwrap().next().unwrap();
                let text = super::rule("a", &mut parser::rule(&lines, section.span).unwrap());
                let printed = Source::new("a.opt", &format!("{definitions}\n{text}"));
                let read = entries(&printed)[0].variants().unwrap_or_else(|fault| panic!("{}\n{text}", fault.message));
                assert!(meaning(&read[0]) == meaning(&written[0]), "{}\n{text}", section.text());
                count += 1;
            }
        }
        assert!(count > 500, "{count}");
    }
}
