//! Seeded functions with a branch, a loop, calls and attributes, made of the sources of rules so that those fire.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::ir::{InputKind, Op, Rewrite, Scalar, Type, word};
use crate::prove::tests::random_rules::expression;
use crate::prove::tests::{pick, variants};
use crate::prove::typing_near;
use crate::syntax::{self, ll};

const FLOAT_EXPRESSIONS: [&str; 10] = [
    "fadd half %x, %y",
    "fmul half %x, C",
    "fsub nnan half %x, %y",
    "fdiv half %x, 2.0",
    "fneg (fmul half %x, %y)",
    "fabs (fneg half %x)",
    "select (fcmp olt half %x, %y), %x, %y",
    "minnum half %x, C",
    "sitofp iN %x to half",
    "fptosi half %x to iN",
];
/// A function with one of these starts with no float operation, and must not get one.
const ODD_FLOATS: [&str; 2] = [r#""denormal-fp-math"="preserve-sign""#, r#""no-nans-fp-math"="true""#];

static REGISTER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"%[\w.]+").unwrap());
static LIBRARY: LazyLock<Vec<Vec<Rewrite>>> = LazyLock::new(|| {
    let files = crate::batch::files::library();
    let rules = files.iter().flat_map(syntax::entries).map(|entry| entry.variants().unwrap());
    rules.filter(|variants| !variants[0].is_for_a_machine() && variants[0].memory.is_none()).collect()
});

/// In the order in which they run. All but `Side` dominate those after them.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Block {
    Entry,
    Side,
    Loop,
    Exit,
}

struct Writer<'w> {
    rng: &'w mut fastrand::Rng,
    declarations: &'w mut BTreeSet<String>,
    width: u32,
    has_floats: bool,
    parameters: Vec<String>,
    values: Vec<(Type, String, Block)>,
    blocks: [String; 4],
    names: usize,
}

/// `favourite` is the rule whose source is likeliest.
pub fn module(rng: &mut fastrand::Rng, count: usize, favourite: &Rewrite) -> String {
    let mut declarations = BTreeSet::new();
    let functions = (0..count).map(|number| {
        let (width, has_floats) = (*pick(rng, &[2, 2, 2, 3, 3, 4, 8, 32, 128]), rng.u8(..6) > 0);
        let (parameters, values, blocks) = Default::default();
        Writer { rng, declarations: &mut declarations, width, has_floats, parameters, values, blocks, names: 0 }
            .function(number, favourite)
    });
    functions.collect::<String>() + &String::from_iter(declarations)
}

impl Writer<'_> {
    fn function(mut self, number: usize, favourite: &Rewrite) -> String {
        let word = Type::int(self.width);
        self.fill(Block::Entry, favourite);
        let test = self.operand(&Type::int(1), Block::Entry);
        self.fill(Block::Side, favourite);
        let [skipped, taken] = [Block::Entry, Block::Side].map(|block| self.operand(&word, block));
        let phis = [(Type::int(2), "%trip"), (word.clone(), "%carried")];
        self.values.extend(phis.map(|(ty, name)| (ty, name.to_owned(), Block::Loop)));
        self.fill(Block::Loop, favourite);
        let carried = self.operand(&word, Block::Loop);
        self.fill(Block::Exit, favourite);
        let result = self.operand(&word, Block::Exit);

        let attribute =
            if self.has_floats { *pick(self.rng, &["", "", "noinline"]) } else { *pick(self.rng, &ODD_FLOATS) };
        let [entry, side, body, exit] = &self.blocks;
        format!(
            "define {word} @f{number}({}) {attribute} {{\n\
             entry:\n{entry}  %taken = freeze i1 {test}\n  br i1 %taken, label %side, label %join\n\
             side:\n{side}  br label %join\n\
             join:\n  %start = phi {word} [ {skipped}, %entry ], [ {taken}, %side ]\n  br label %loop\n\
             loop:\n  %trip = phi i2 [ 0, %join ], [ %next, %loop ]\n  \
             %carried = phi {word} [ %start, %join ], [ {carried}, %loop ]\n{body}  \
             %next = add i2 %trip, 1\n  %again = icmp eq i2 %trip, 0\n  br i1 %again, label %loop, label %exit\n\
             exit:\n{exit}  ret {word} {result}\n}}\n",
            self.parameters.join(", ")
        )
    }

    fn fill(&mut self, block: Block, favourite: &Rewrite) {
        for _ in 0..self.rng.u8(..2) + u8::from(block == Block::Loop) {
            let of_value =
                |value: &str| variants(&format!("%r = {value}\n=>\n%r = poison")).map(|mut all| all.remove(0));
            let rewrite = match self.rng.u8(..10) {
                0..3 => Some(favourite.clone()),
                3..6 => self.rng.choice(&*LIBRARY).map(|variants| pick(self.rng, variants).clone()),
                6 => of_value(self.rng.choice(FLOAT_EXPRESSIONS).unwrap()),
                7 => {
                    self.call(block);
                    None
                }
                _ => of_value(&format!("iN {}", expression(self.rng, 2))),
            };
            rewrite.into_iter().for_each(|rewrite| self.source_of(&rewrite, block));
        }
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn call(&mut self, block: Block) {
        let (name, word) = (self.name(), Type::int(self.width));
        let (argument, promise) = (self.operand(&word, block), *pick(self.rng, &["", "", "noundef "]));
        let (callee, parameters, arguments) = match self.width >= 32 && self.rng.bool() {
            true => (format!("@llvm.vscale.{word}"), String::new(), String::new()),
            false => (format!("@get.{word}"), word.to_string(), format!("{word} {argument}")),
        };
        self.declarations.insert(format!("declare {word} {callee}({parameters})\n"));
        self.blocks[block as usize] += &format!("  {name} = call {promise}{word} {callee}({arguments})\n");
        self.values.push((word, name, block));
    }

    /// It may start in the entry block, so that a match spans blocks. Its result is often read more than once.
    fn source_of(&mut self, general: &Rewrite, block: Block) {
        // The judge can try each value of undef only if it is narrow.
        let width = if general.source.contains(&|node| node.op == Op::Undef) { 2 } else { self.width };
        let Some(typing) = typing_near(&general.domain, width, self.rng.u32(1..4)) else { return };
        let rewrite = Rewrite { precondition: None, ..general.at(&typing) };
        let is_simple = rewrite.source.blocks.len() == 1 && rewrite.source.results().len() == 1;
        let is_barred = !self.has_floats && rewrite.source.computes_floats()
            || rewrite.source.contains(&|node| matches!(node.op, Op::Assume) || node.ty.lane_count() > 16);
        let Some(pair) = ll::print(&rewrite).ok().filter(|_| is_simple && !is_barred && !rewrite.big_endian) else {
            return;
        };
        self.declarations
            .extend(pair.lines().filter(|line| line.starts_with("declare")).map(|line| format!("{line}\n")));

        let (first, prefix) = (*pick(self.rng, &[Block::Entry, block]), self.name());
        let mut lines = pair.lines().take_while(|line| *line != "}");
        let parameters = Vec::from_iter(REGISTER.find_iter(lines.next().unwrap()).map(|it| it.as_str()));
        let operands = Vec::from_iter(rewrite.inputs.iter().map(|input| match input.kind {
            InputKind::Value => self.operand(&input.ty, first),
            _ => self.constant(&input.ty),
        }));
        let rename = |found: &Captures| match parameters.iter().position(|name| *name == &found[0]) {
            Some(position) => operands[position].clone(),
            None => format!("{prefix}.{}", &found[0][1..]),
        };
        let mut lines = Vec::from_iter(lines.map(|line| REGISTER.replace_all(line, rename).into_owned()));
        let ty = rewrite.source[rewrite.source.results()[0]].ty.clone();
        let result = lines.pop().unwrap().trim().strip_prefix(&format!("ret {ty} ")).unwrap().to_owned();
        let split = self.rng.usize(..lines.len().max(1));
        for (number, line) in lines.iter().enumerate() {
            self.blocks[if number < split { first } else { block } as usize] += &format!("{line}\n");
        }
        let callee = format!("@\"use {ty}\"");
        self.declarations.insert(format!("declare void {callee}({ty})\n"));
        self.blocks[block as usize] += &format!("  call void {callee}({ty} {result})\n").repeat(self.rng.usize(1..3));
        self.values.push((ty, result, block));
    }

    fn constant(&mut self, ty: &Type) -> String {
        let number = match ty.element() {
            Some(Scalar::Int(width)) => word::corner(self.rng, width.fixed()).to_string(),
            Some(Scalar::Float(format)) if format.width() <= 64 => {
                pick(self.rng, &["0.0", "-0.0", "1.0", "2.0", "-0.5"]).to_string()
            }
            _ => return "zeroinitializer".to_owned(),
        };
        match ty {
            Type::Vector(_, scalar) => format!("splat ({} {number})", Type::Scalar(scalar.clone())),
            _ => number,
        }
    }

    /// A value that is there already, a new parameter, or now and then one that is undef in its lowest bit.
    fn operand(&mut self, ty: &Type, block: Block) -> String {
        let is_visible = |own: Block| own == block || own < block && own != Block::Side;
        let known = Vec::from_iter(self.values.iter().filter(|(own, _, at)| own == ty && is_visible(*at)));
        if !known.is_empty() && self.rng.u8(..4) > 0 {
            return pick(self.rng, &known).1.clone();
        }
        let name = self.name();
        match (ty, self.rng.u8(..8)) {
            (Type::Scalar(Scalar::Int(width)), 0) if width.fixed() <= 4 => {
                self.blocks[Block::Entry as usize] += &format!("  {name} = and {ty} undef, 1\n");
            }
            (Type::Scalar(Scalar::Int(width)), 1) if width.fixed() > 2 => {
                self.parameters.push(format!("{ty} range({ty} -1, 3) {name}"));
            }
            (Type::Scalar(Scalar::Float(_)), 1) => self.parameters.push(format!("{ty} nofpclass(nan) {name}")),
            (_, 2 | 3) => self.parameters.push(format!("{ty} noundef {name}")),
            _ => self.parameters.push(format!("{ty} {name}")),
        }
        self.values.push((ty.clone(), name.clone(), Block::Entry));
        name
    }
}

/// Writes out each loop's two trips, so that the interpreter can run it. Any other number of trips is UB.
pub fn unrolled(module: &str) -> String {
    let [phi, definition, whole] =
        [r"\[ (.*), %join \], \[ (.*), %loop \]", r"(?m)^ *(%[\w.]+) =", r"(?s)br label %loop\nloop:\n(.*?)\nexit:\n"]
            .map(|pattern| Regex::new(pattern).unwrap());
    let unroll = |found: &Captures| {
        let own = BTreeSet::from_iter(definition.captures_iter(&found[1]).map(|it| it[1].to_owned()));
        let in_first_trip = |text: &str| {
            let rename =
                |it: &Captures| if own.contains(&it[0]) { format!("{}.first", &it[0]) } else { it[0].to_owned() };
            REGISTER.replace_all(text, rename).into_owned()
        };
        let first = in_first_trip(&phi.replace_all(&found[1], "[ $1, %join ]")).replace("label %exit", "label %never");
        let second = phi.replace_all(&found[1], |it: &Captures| format!("[ {}, %first ]", in_first_trip(&it[2])));
        let second = second.replace("label %loop", "label %never");
        format!("br label %first\nfirst:\n{first}\nloop:\n{second}\nnever:\n  unreachable\nexit:\n")
    };
    whole.replace_all(module, unroll).into_owned()
}
