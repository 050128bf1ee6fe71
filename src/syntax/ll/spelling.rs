//! Types and metadata with their names written out, so that those of two modules can be compared.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::module::Module;
use super::names::{key, numbered_key};
use super::type_syntax::starts_signature;
use crate::ir::limits;
use crate::syntax::cursor::Cursor;
use crate::syntax::lexer::{Kind, Token};

/// A longer text gives way to its digest, since nested names can double it at each step.
const LONGEST: usize = 300;

#[derive(Default)]
pub struct Speller {
    types: FxHashMap<String, String>,
    /// The metadata nodes that have been met, in order. Which of them are the same node can matter.
    nodes: FxHashMap<String, usize>,
    operands: FxHashMap<String, String>,
    depth: usize,
}

impl Speller {
    /// Takes any type, modelled or not. All pointers into one address space are alike.
    pub fn ty(&mut self, module: &Module, cursor: &mut Cursor) -> String {
        self.depth += 1;
        let mut text = stacker::maybe_grow(64 << 10, 1 << 20, || self.base(module, cursor));
        loop {
            if cursor.eat("addrspace") {
                let space: String = cursor.skip_group().iter().map(word).collect();
                text = if space == "(0)" { "ptr".to_owned() } else { format!("ptr addrspace{space}") };
                cursor.eat("*");
            } else if cursor.eat("*") {
                text = "ptr".to_owned();
            } else if starts_signature(cursor) {
                cursor.next();
                text = format!("{text} ({})", self.list(module, cursor, ")"));
            } else {
                self.depth -= 1;
                return shortened(text);
            }
        }
    }

    fn base(&mut self, module: &Module, cursor: &mut Cursor) -> String {
        if self.depth > limits::NESTING {
            return format!("{}{}", char::REPLACEMENT_CHARACTER, cursor.skip_group().len());
        }
        let first = cursor.next();
        match first.text {
            "{" => format!("{{ {} }}", self.list(module, cursor, "}")),
            "<" | "[" => {
                let mut text = first.text.to_owned();
                while cursor.peek().kind == Kind::Number || cursor.peek().is("vscale") || cursor.peek().is("x") {
                    text += &format!("{} ", word(&cursor.next()));
                }
                text + &self.ty(module, cursor) + cursor.next().text
            }
            "target" if cursor.eat("(") => format!("target({})", self.list(module, cursor, ")")),
            _ if first.kind == Kind::Local => self.named_type(module, &first),
            _ => word(&first),
        }
    }

    fn list(&mut self, module: &Module, cursor: &mut Cursor, close: &str) -> String {
        let mut members = Vec::new();
        while !cursor.eat(close) && !cursor.is_done() {
            members.push(self.ty(module, cursor));
            cursor.eat(",");
        }
        members.join(", ")
    }

    pub fn named_type(&mut self, module: &Module, name: &Token) -> String {
        let own = key(name).into_owned();
        if let Some(known) = self.types.get(&own) {
            return known.clone();
        }
        // A type can contain itself only behind a pointer, where its layout does not matter.
        self.types.insert(own.clone(), name.text.to_owned());
        let text = module.named(name).map_or(name.text.to_owned(), |mut definition| self.ty(module, &mut definition));
        self.types.insert(own, text.clone());
        text
    }

    /// An operand of an attachment, followed by each node that it leads to.
    pub fn metadata(&mut self, module: &Module, operand: &[Token]) -> String {
        let [name] = operand else { return self.written_out(module, operand) };
        if !self.operands.contains_key(name.text) {
            let text = self.written_out(module, operand);
            self.operands.insert(name.text.to_owned(), text);
        }
        self.operands[name.text].clone()
    }

    fn written_out(&mut self, module: &Module, operand: &[Token]) -> String {
        let (mut text, mut pending) = (String::new(), vec![operand]);
        let mut seen: FxHashMap<String, usize> = FxHashMap::default();
        while let Some(tokens) = pending.pop() {
            for token in tokens {
                let Some(node) = module.named(token).filter(|_| token.kind == Kind::Metadata) else {
                    text += &format!("{} ", word(token));
                    continue;
                };
                let (name, count) = (numbered_key(token).into_owned(), seen.len());
                let number = *seen.entry(name.clone()).or_insert(count);
                pending.extend((number == count).then_some(node.rest()));
                text += &format!("!{number} ");
                if node.peek().is("distinct") || node.rest().iter().any(|own| own.text == token.text) {
                    let count = self.nodes.len();
                    text += &format!("#{} ", self.nodes.entry(name).or_insert(count));
                }
            }
        }
        shortened(text.trim_end().to_owned())
    }
}

/// A token, spelled in one way.
pub fn word(token: &Token) -> String {
    match token.kind {
        Kind::String => format!("\"{}\"", key(token).trim_matches('"')),
        Kind::Global => format!("@{}", key(token)),
        Kind::Label => format!("{}: ", token.text),
        Kind::Number => token.text.parse::<i128>().map_or(token.text.to_owned(), |number| number.to_string()),
        _ => token.text.to_owned(),
    }
}

fn shortened(text: String) -> String {
    if text.len() <= LONGEST {
        return text;
    }
    let digest: String = Sha256::digest(&text).iter().map(|byte| format!("{byte:02x}")).collect();
    let unreadable = text.matches(char::REPLACEMENT_CHARACTER).next().unwrap_or("");
    format!("{}…{unreadable}{digest}", &text[..text.floor_char_boundary(LONGEST / 3)])
}

impl Module<'_> {
    /// The layouts of the types that a function and its callees' headers name, however deeply.
    pub fn layouts(&self, name: &str) -> Vec<String> {
        let mut speller = Speller::default();
        let types = self
            .with_callees(name)
            .into_iter()
            .filter(|token| token.kind == Kind::Local && self.named(token).is_some());
        types.map(|name| speller.named_type(self, &name)).collect()
    }
}
