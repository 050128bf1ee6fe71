//! Splits rules and LLVM IR into tokens. The two differ only in a few characters.

use crate::ir::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Rules,
    Llvm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Word,
    /// `%x`
    Local,
    /// `@f`
    Global,
    /// `!0` or `!range`; LLVM only.
    Metadata,
    /// `#0` or `#dbg_value`; LLVM only.
    Hash,
    /// `entry:`, without the colon; LLVM only.
    Label,
    /// In rules a number has no sign.
    Number,
    String,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
    /// No space comes before it.
    pub is_joined: bool,
}

impl<'a> Token<'a> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text && matches!(self.kind, Kind::Word | Kind::Symbol)
    }

    /// A name without its sigil and quotes.
    pub fn name(&self) -> &'a str {
        let has_sigil = matches!(self.kind, Kind::Local | Kind::Global);
        self.text[usize::from(has_sigil)..].trim_matches('"')
    }

    /// +1 for an opening bracket, -1 for a closing one.
    pub fn nesting(&self) -> i32 {
        match (self.kind, self.text) {
            (Kind::Symbol, "(" | "[" | "{") => 1,
            (Kind::Symbol, ")" | "]" | "}") => -1,
            _ => 0,
        }
    }
}

/// Longest first.
const RULE_SYMBOLS: [&str; 16] =
    ["u>>", "u<=", "u>=", "u<", "u>", "=>", "->", "==", "!=", "<=", ">=", "<<", ">>", "&&", "||", "/u"];

/// It opens or closes a block of code in Markdown, and is read as a comment.
pub const FENCE: &str = "```";

/// A label that starts like a number is no longer than this.
const LONGEST_NUMBERED_LABEL: usize = 200;

/// With what pasting and joining files leave behind, unseen.
pub fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
}

/// The tokens of `text[span]`.
pub fn tokens(text: &str, span: Span, dialect: Dialect) -> Vec<Token<'_>> {
    let mut tokens = Vec::with_capacity(span.range().len().min(1 << 22) / 4);
    tokens.extend(stream(text, span, dialect));
    tokens
}

/// As [`tokens`], one at a time.
pub fn stream(text: &str, span: Span, dialect: Dialect) -> impl Iterator<Item = Token<'_>> {
    let (mut at, mut starts_line, mut is_joined) = (span.start, true, false);
    std::iter::from_fn(move || {
        loop {
            let rest = &text[at..span.end];
            let first = rest.chars().next()?;
            let is_comment = first == ';' || starts_line && rest.starts_with(FENCE);
            if is_blank(first) || is_comment {
                starts_line |= first == '\n';
                is_joined = false;
                at += if is_comment { rest.find('\n').unwrap_or(rest.len()) } else { first.len_utf8() };
            } else if dialect == Dialect::Llvm && rest.starts_with("/*") {
                at += rest.find("*/").map_or(rest.len(), |end| end + 2);
            } else {
                let (kind, length) = measure(rest, first, dialect);
                let span = Span { start: at, end: at + length };
                let token = Token { kind, text: &rest[..length], span, starts_line, is_joined };
                at += length + usize::from(kind == Kind::Label);
                (starts_line, is_joined) = (false, true);
                return Some(token);
            }
        }
    })
}

fn measure(text: &str, first: char, dialect: Dialect) -> (Kind, usize) {
    let is_llvm = dialect == Dialect::Llvm;
    let is_name = |character: char| {
        character.is_alphanumeric() || matches!(character, '_' | '.' | '$') || is_llvm && character == '-'
    };
    let name = |text: &str| match text.strip_prefix('"') {
        Some(quoted) => quoted.find(['"', '\n']).filter(|end| quoted[*end..].starts_with('"')).map_or(0, |end| end + 2),
        None => text.find(|character| !is_name(character)).unwrap_or(text.len()),
    };
    let sigil = match first {
        '%' => Some(Kind::Local),
        '@' => Some(Kind::Global),
        '!' if is_llvm => Some(Kind::Metadata),
        '#' if is_llvm => Some(Kind::Hash),
        _ => None,
    };
    if let Some(kind) = sigil
        && let length @ 1.. = name(&text[1..])
    {
        return (kind, 1 + length);
    }
    let may_be_symbol = !is_llvm && (first == 'u' || !first.is_ascii_alphanumeric());
    if may_be_symbol && let Some(symbol) = RULE_SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
        // `/umax(a, b)` divides by a function's result.
        let splits_word = *symbol == "/u" && text[2..].starts_with(char::is_lowercase);
        return (Kind::Symbol, if splits_word { 1 } else { symbol.len() });
    }
    let sign = usize::from(is_llvm && (first == '-' || first == '+'));
    let is_number = text[sign..].starts_with(|character: char| character.is_ascii_digit());
    match name(if is_number { &text[..text.floor_char_boundary(LONGEST_NUMBERED_LABEL)] } else { text }) {
        length if is_llvm && length > 0 && text[length..].starts_with(':') => (Kind::Label, length),
        _ if is_number => (Kind::Number, sign + number(&text[sign..])),
        0 => (Kind::Symbol, first.len_utf8()),
        length => (if first == '"' { Kind::String } else { Kind::Word }, length),
    }
}

fn number(text: &str) -> usize {
    let run = |from: usize, test: fn(&u8) -> bool| {
        from + text.as_bytes()[from..].iter().take_while(|byte| test(byte)).count()
    };
    if text.starts_with("0x") {
        return run(2, u8::is_ascii_alphanumeric);
    }
    let mut end = run(0, u8::is_ascii_digit);
    if text[end..].starts_with('.') {
        end = run(end + 1, u8::is_ascii_digit);
    }
    if text[end..].starts_with(['e', 'E']) {
        let digits = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        end = Some(run(digits, u8::is_ascii_digit)).filter(|after| *after > digits).unwrap_or(end);
    }
    end
}

/// LLVM IR without the fences and odd blanks that are read here, but that LLVM refuses.
pub fn tidy(text: String) -> String {
    let is_odd = |character: char| is_blank(character) && !matches!(character, ' ' | '\t' | '\n');
    if !text.contains(is_odd) && !text.contains(FENCE) {
        return text;
    }
    let (mut tidied, mut end) = (String::with_capacity(text.len()), 0);
    let spans = tokens(&text, Span { start: 0, end: text.len() }, Dialect::Llvm).into_iter().map(|token| token.span);
    for span in spans.chain([Span { start: text.len(), end: text.len() }]) {
        for line in
            text[end..span.start].split_inclusive('\n').filter(|it| !it.trim_start_matches(is_blank).starts_with(FENCE))
        {
            let (blanks, comment) = line.split_at(line.find(';').unwrap_or(line.len()));
            tidied.extend([&blanks.replace(is_odd, " "), comment]);
        }
        tidied.push_str(&text[span.range()]);
        end = span.end;
    }
    tidied
}
