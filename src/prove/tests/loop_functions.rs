//! Random functions whose loops have counters so narrow that every input can be run to its end.

use super::pick;

pub const SHARED: &str = "@cells = global [16 x i8] zeroinitializer\n@total = global i8 0\ndeclare void @show(i4)\n";

const OPERATIONS: [&str; 10] = ["add", "add", "add nsw", "add nuw", "sub", "xor", "and", "or", "mul", "shl"];
const TESTS: [&str; 7] = ["ult", "ult", "slt", "slt", "ne", "ule", "sgt"];

/// Its variables are in memory, as a front end leaves them.
struct Writer<'r> {
    rng: &'r mut fastrand::Rng,
    lines: Vec<String>,
    variables: Vec<&'static str>,
}

/// It takes `%n` and `%x`, of 4 and 2 bits.
pub fn function(rng: &mut fastrand::Rng, name: &str) -> String {
    let promise = *pick(rng, &["", "", " mustprogress"]);
    let mut writer = Writer { rng, lines: Vec::new(), variables: vec!["a", "b"] };
    writer.counted_loop("i");
    if writer.rng.u8(..5) == 0 {
        writer.counted_loop("i");
    }
    let result = writer.operand();
    format!(
        "define i4 @{name}(i4 noundef %n, i2 noundef %x){promise} {{\n%a = alloca i4\n%b = alloca i4\n%i = alloca i4\n\
         %j = alloca i4\n%y = zext i2 %x to i4\nstore i4 %y, ptr %a\nstore i4 1, ptr %b\n{}\nret i4 {result}\n}}\n",
        writer.lines.join("\n")
    )
}

impl Writer<'_> {
    fn value(&mut self, instruction: String) -> String {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("{name} = {instruction}"));
        name
    }

    fn operand(&mut self) -> String {
        match self.rng.u8(..8) {
            0 => self.rng.u8(..4).to_string(),
            1 => (*pick(self.rng, &["%n", "%y"])).to_owned(),
            _ => {
                let variable = *pick(self.rng, &self.variables);
                self.value(format!("load i4, ptr %{variable}"))
            }
        }
    }

    fn expression(&mut self) -> String {
        let (operation, left, right) = (*pick(self.rng, &OPERATIONS), self.operand(), self.operand());
        self.value(format!("{operation} i4 {left}, {right}"))
    }

    fn cell(&mut self) -> String {
        let index = self.operand();
        let index = self.value(format!("zext i4 {index} to i64"));
        if self.rng.u8(..3) == 0 {
            "@total".to_owned()
        } else {
            self.value(format!("getelementptr inbounds i8, ptr @cells, i64 {index}"))
        }
    }

    fn statement(&mut self, exit: &str) {
        let (variable, value, label) = (*pick(self.rng, &["a", "b"]), self.expression(), self.lines.len());
        match self.rng.u8(..12) {
            0 => self.lines.push(format!("call void @show(i4 {value})")),
            1 | 2 => {
                let (cell, byte) = (self.cell(), self.value(format!("zext i4 {value} to i8")));
                self.lines.push(format!("store i8 {byte}, ptr {cell}"));
            }
            3 => {
                let cell = self.cell();
                let byte = self.value(format!("load i8, ptr {cell}"));
                let loaded = self.value(format!("trunc i8 {byte} to i4"));
                self.lines.push(format!("store i4 {loaded}, ptr %{variable}"));
            }
            kind @ 4..=6 => {
                let (predicate, other) = (*pick(self.rng, &TESTS), self.operand());
                let test = self.value(format!("icmp {predicate} i4 {value}, {other}"));
                let next = if kind == 4 { exit.to_owned() } else { format!("join{label}") };
                self.lines.push(format!("br i1 {test}, label %then{label}, label %join{label}\nthen{label}:"));
                self.lines.push(format!("store i4 {value}, ptr %{variable}\nbr label %{next}\njoin{label}:"));
            }
            7 if !self.variables.contains(&"j") => self.counted_loop("j"),
            _ => self.lines.push(format!("store i4 {value}, ptr %{variable}")),
        }
    }

    fn counted_loop(&mut self, counter: &'static str) {
        let (label, tests_first) = (self.lines.len(), self.rng.u8(..3) > 0);
        let (start, first) = (*pick(self.rng, &["0", "0", "0", "1", "%y"]), if tests_first { "test" } else { "body" });
        self.lines.push(format!("store i4 {start}, ptr %{counter}\nbr label %{first}{label}\ntest{label}:"));
        let (predicate, bound) = (*pick(self.rng, &TESTS), *pick(self.rng, &["%n", "%n", "%n", "%y", "3", "6"]));
        let count = self.value(format!("load i4, ptr %{counter}"));
        let test = self.value(format!("icmp {predicate} i4 {count}, {bound}"));
        self.lines.push(format!("br i1 {test}, label %body{label}, label %exit{label}\nbody{label}:"));
        self.variables.push(counter);
        for _ in 0..self.rng.u8(1..4) {
            self.statement(&format!("exit{label}"));
        }
        self.variables.pop();
        let (flags, step) = (*pick(self.rng, &["", " nsw", " nuw"]), *pick(self.rng, &[1, 1, 1, 1, 2, -1]));
        let count = self.value(format!("load i4, ptr %{counter}"));
        let next = self.value(format!("add{flags} i4 {count}, {step}"));
        self.lines.push(format!("store i4 {next}, ptr %{counter}\nbr label %test{label}\nexit{label}:"));
    }
}

/// One edit, which may or may not change what the function does.
pub fn mutate(rng: &mut fastrand::Rng, function: &str) -> String {
    const EDITS: [(&str, &str); 16] = [
        (" ult ", " ule "),
        (" slt ", " ult "),
        (" slt ", " ne "),
        (" ne ", " ult "),
        (" eq ", " uge "),
        ("add i4", "add nsw i4"),
        ("add i4", "add nuw i4"),
        ("add nsw", "add nuw nsw"),
        ("add nuw i4", "add nuw nsw i4"),
        ("xor ", "or "),
        (", 1\n", ", 2\n"),
        ("[ 0,", "[ 1,"),
        ("[ 1,", "[ undef,"),
        ("zext i4", "sext i4"),
        ("  store ", "; store "),
        ("  call ", "; call "),
    ];
    let places = EDITS.iter().flat_map(|(old, new)| function.match_indices(old).map(move |(at, _)| (at, old, new)));
    match rng.choice(Vec::from_iter(places)) {
        Some((at, old, new)) => format!("{}{new}{}", &function[..at], &function[at + old.len()..]),
        None => function.to_owned(),
    }
}
