//! A file of assembly: what its sections hold, in order, and where its symbols are. Instructions stay text.

use rustc_hash::{FxHashMap, FxHashSet};

use super::architecture::Architecture;
use super::directives::{self, Directive, Item, Section};
use super::expression::{Expression, numbered_label};
use super::statements::{self, first_word, is_symbol, unquoted};
use crate::ir::{Span, limits};
use crate::syntax::{Diagnostic, Parsed, Source};

pub struct Statement<'a> {
    pub item: Item<'a>,
    pub span: Span,
    pub section: Section,
}

pub struct Assembly<'a> {
    pub file: &'a Source,
    pub architecture: Architecture,
    pub statements: Vec<Statement<'a>>,
    /// Why none of it can be trusted to mean what it seems to.
    pub fault: Option<Diagnostic>,
    /// The positions of the labels of each name.
    labels: FxHashMap<&'a str, Vec<usize>>,
    /// What `.set` makes each name stand for, each time.
    aliases: FxHashMap<&'a str, Vec<&'a str>>,
    exports: FxHashSet<&'a str>,
    /// Where each indirect function is said to be one.
    indirect: FxHashMap<&'a str, Span>,
}

/// What earlier directives have set.
struct Mode {
    section: Section,
    previous: Section,
    pushed: Vec<(Section, Section)>,
    is_intel: bool,
}

impl<'a> Assembly<'a> {
    pub fn read(file: &'a Source, architecture: Architecture) -> Assembly<'a> {
        let mut assembly = Assembly {
            file,
            architecture,
            statements: Vec::new(),
            fault: None,
            labels: FxHashMap::default(),
            aliases: FxHashMap::default(),
            exports: FxHashSet::default(),
            indirect: FxHashMap::default(),
        };
        let mut mode =
            Mode { section: directives::TEXT, previous: directives::TEXT, pushed: Vec::new(), is_intel: false };
        let mut spans = statements::split(&file.text, architecture).into_iter().peekable();
        while let Some(mut span) = spans.next() {
            // LLVM writes `rep;` and then the rest of the instruction.
            if &file.text[span.range()] == "rep" {
                let is_on_the_line = |next: &Span| file.text[span.end..next.start].trim_matches([' ', '\t']) == ";";
                span = spans.next_if(is_on_the_line).map_or(span, |next| span.to(next));
            }
            if let Err(fault) = assembly.add(span, &mut mode) {
                assembly.fault.get_or_insert(fault);
            }
        }
        assembly
    }

    fn add(&mut self, span: Span, mode: &mut Mode) -> Parsed<()> {
        let text = self.text(span);
        let (word, rest) = first_word(text);
        let assignment = text.split_once('=').filter(|(name, _)| is_symbol(name.trim_end()));
        let directive = match (text.strip_suffix(':').filter(|name| is_symbol(name)), assignment) {
            (Some(name), _) => Some(Directive::Item(Item::Label(unquoted(name)))),
            // To assign to `.` is to move it.
            (_, Some((name, _))) if name.trim_end() == "." => None,
            (_, Some((name, value))) => Some(Directive::Set(unquoted(name.trim_end()), value.trim_start())),
            _ if word.starts_with('.') => directives::read(word, rest, self.architecture),
            _ if first_word(rest).0 == ".req" => None,
            _ => Some(Directive::Item(Item::Instruction { is_intel: mode.is_intel })),
        };
        let shown: String = text.chars().take(40).collect();
        let unknown = || Diagnostic::unsupported(span, format_args!("the directive `{}`", shown.replace('\t', " ")));
        let (entered, previous) = match directive.ok_or_else(unknown)? {
            Directive::Enter(section) => (section, mode.section),
            Directive::Push(section) => {
                mode.pushed.push((mode.section, mode.previous));
                (section, mode.section)
            }
            Directive::Pop => mode.pushed.pop().ok_or_else(|| Diagnostic::error(span, "no section was pushed"))?,
            Directive::Previous => (mode.previous, mode.section),
            other => return self.note(other, span, mode),
        };
        (mode.section, mode.previous) = (entered, previous);
        self.note(Directive::Item(Item::SectionChange), span, mode)
    }

    fn note(&mut self, directive: Directive<'a>, span: Span, mode: &mut Mode) -> Parsed<()> {
        match directive {
            Directive::Set(name, "." | ". + 0") => self.note(Directive::Item(Item::Label(name)), span, mode)?,
            Directive::Set(name, value) => self.aliases.entry(name).or_default().push(value),
            Directive::Item(item) => {
                if let Item::Label(name) = item {
                    self.labels.entry(name).or_default().push(self.statements.len());
                }
                self.statements.push(Statement { item, span, section: mode.section });
            }
            Directive::Exports(names) => self.exports.extend(names),
            Directive::Indirect(name) => self.indirect.extend([(name, span)]),
            Directive::Syntax { is_intel } => mode.is_intel = is_intel,
            Directive::Attribute(tag, value) => self.check_attribute(tag, value, span)?,
            _ => {}
        }
        Ok(())
    }

    fn check_attribute(&self, tag: &str, value: &str, span: Span) -> Parsed<()> {
        let base = format!("rv{}", self.architecture.word_bits());
        match tag {
            "5" | "arch" if !value.starts_with(&base) => {
                let message = format!("this assembly is not for {}", self.architecture.name());
                Err(Diagnostic::error(span, message).hint("give its triple with `--triple`"))
            }
            "5" | "arch" if value[base.len()..].starts_with('e') => {
                Err(Diagnostic::unsupported(span, "RISC-V's E base"))
            }
            "4" | "stack_align" if value != "16" => {
                Err(Diagnostic::unsupported(span, "an ABI whose stack is not aligned to 16 bytes"))
            }
            _ => Ok(()),
        }
    }

    pub fn text(&self, span: Span) -> &'a str {
        &self.file.text[span.range()]
    }

    pub fn defines(&self, name: &str) -> bool {
        self.labels.contains_key(name) || self.aliases.contains_key(name)
    }

    pub fn is_exported(&self, name: &str) -> bool {
        self.exports.contains(name)
    }

    /// The position of the label that the statement at `user` means, if there is just one.
    pub fn label(&self, name: &str, user: usize) -> Option<usize> {
        match numbered_label(name) {
            Some((digits, true)) => self.labels.get(digits)?.iter().copied().find(|at| *at > user),
            Some((digits, false)) => self.labels.get(digits)?.iter().copied().rfind(|at| *at < user),
            None if self.aliases.contains_key(name) || self.indirect.contains_key(name) => None,
            None => self.labels.get(name).filter(|all| all.len() == 1).map(|all| all[0]),
        }
    }

    /// With an alias replaced by what it stands for. One that is set twice stays, and is then no label.
    pub fn resolved(&self, mut expression: Expression<'a>) -> Expression<'a> {
        let step = |expression: Expression<'a>| {
            let name = expression
                .symbol
                .filter(|name| !self.labels.contains_key(name) && !self.indirect.contains_key(name))?;
            let [value] = self.aliases.get(name)?[..] else { return None };
            Expression { symbol: None, ..expression }.plus(Expression::read(value)?)
        };
        for _ in 0..limits::NESTING {
            let Some(next) = step(expression) else { break };
            expression = next;
        }
        expression
    }

    /// Each alias that stands for a number or for one of `labels`, with its value.
    pub fn aliases_of(&self, labels: &[&str]) -> Vec<(&'a str, &'a str)> {
        let is_wanted = |name: &'a str| {
            let value = self.resolved(Expression { symbol: Some(name), ..Expression::default() });
            value.as_number().is_some() || value.origin.is_none() && value.symbol.is_some_and(|it| labels.contains(&it))
        };
        let mut aliases =
            Vec::from_iter(self.aliases.iter().filter(|(name, _)| is_wanted(name)).map(|(name, all)| (*name, all[0])));
        aliases.sort_unstable();
        aliases
    }

    /// Where the function `name` starts.
    pub fn function(&self, name: &str) -> Parsed<Option<usize>> {
        if let Some([_, second, ..]) = self.labels.get(name).map(Vec::as_slice) {
            return Err(Diagnostic::error(self.statements[*second].span, format!("`{name}` is defined twice")));
        } else if let Some(span) = self.indirect.get(name) {
            return Err(Diagnostic::unsupported(*span, "an indirect function"));
        }
        let aliased = || Expression::read(self.aliases.get(name).filter(|all| all.len() == 1)?[0]);
        let name = aliased().and_then(|value| self.resolved(value).as_symbol()).unwrap_or(name);
        Ok(self.label(name, 0))
    }

    /// The text of the function at `start`: up to its `.size`, or else to the next label that is not local.
    pub fn extent(&self, start: usize) -> Span {
        let is_local = |name: &str| name.starts_with(|first: char| first == '.' || first.is_ascii_digit());
        let own = self.statements[start + 1..].iter().take_while(|statement| match statement.item {
            Item::EndOfSymbol => false,
            Item::Label(name) => is_local(name) || !statement.section.is_code,
            _ => true,
        });
        let last = own.filter(|statement| matches!(statement.item, Item::Instruction { .. })).last();
        self.statements[start].span.to(last.unwrap_or(&self.statements[start]).span)
    }
}
