//! Random functions of LLVM IR with branches, calls and attributes.

use super::pick;

/// What `function` may call.
pub const DECLARATIONS: [&str; 2] = ["declare i2 @g(i2)\n", "declare void @h(i2)\n"];

struct Writer<'r> {
    rng: &'r mut fastrand::Rng,
    text: String,
    names: usize,
    /// The label of the block that is being written.
    block: String,
    calls: usize,
}

pub fn function(rng: &mut fastrand::Rng, name: &str) -> String {
    let mut attribute = || *pick(rng, &["", "", "", "noundef", "noundef", "range(i2 -1, 1)", "range(i2 1, -1)"]);
    let text = format!("define {} i2 @{name}(i2 {} %x, i2 {} %y) {{\nentry:\n", attribute(), attribute(), attribute());
    let (mut writer, mut scope) =
        (Writer { rng, text, names: 0, block: "entry".to_owned(), calls: 0 }, vec!["%x".to_owned(), "%y".to_owned()]);
    writer.statements(&mut scope, 2);
    format!("{}  ret i2 {}\n}}\n", writer.text, scope[scope.len() - 1])
}

impl Writer<'_> {
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn assign(&mut self, value: String) -> String {
        let name = self.name("%v");
        self.text += &format!("  {name} = {value}\n");
        name
    }

    fn operand(&mut self, scope: &[String]) -> String {
        match self.rng.u8(0..8) {
            0 | 1 => pick(self.rng, &["0", "1", "-1", "0", "1", "-1", "undef", "poison"]).to_string(),
            2 | 3 => scope[scope.len() - 1].clone(),
            _ => pick(self.rng, scope).clone(),
        }
    }

    fn statements(&mut self, scope: &mut Vec<String>, depth: u32) {
        for _ in 0..self.rng.u32(depth / 2..=depth + 1) {
            let (a, b) = (self.operand(scope), self.operand(scope));
            let test = format!("icmp {} i2 {a}, {b}", pick(self.rng, &["eq", "ne", "ult", "sgt"]));
            let value = match self.rng.u8(0..if depth == 0 { 8 } else { 12 }) {
                0 => format!("freeze i2 {a}"),
                1 => {
                    let condition = self.assign(test);
                    self.text += &format!("  call void @llvm.assume(i1 {condition})\n");
                    continue;
                }
                2..5 if self.calls < 2 => {
                    self.calls += 1;
                    let passed = format!("i2 {} {a}", pick(self.rng, &["", "", "noundef"]));
                    let promise = *pick(self.rng, &["", "", "", "nounwind willreturn", "noreturn"]);
                    if self.rng.bool() {
                        self.text += &format!("  call void @h({passed}) {promise}\n");
                        continue;
                    }
                    format!("call i2 @g({passed}) {promise}")
                }
                8..11 => {
                    let (condition, arms) = (self.assign(test), [self.name("b"), self.name("b")]);
                    self.text += &format!("  br i1 {condition}, label %{}, label %{}\n", arms[0], arms[1]);
                    self.join(&arms, scope, depth - 1)
                }
                11 => {
                    let arms = [self.name("b"), self.name("b"), self.name("b")];
                    let [default, first, second] = &arms;
                    self.text +=
                        &format!("  switch i2 {a}, label %{default} [ i2 0, label %{first} i2 -1, label %{second} ]\n");
                    self.join(&arms, scope, depth - 1)
                }
                _ => format!("{} i2 {a}, {b}", pick(self.rng, &["add", "add nsw", "xor", "and", "or", "udiv", "shl"])),
            };
            let value = self.assign(value);
            scope.push(value);
        }
    }

    /// Writes the arms, of which at least the first goes on, and gives the phi for where they meet.
    fn join(&mut self, arms: &[String], scope: &[String], depth: u32) -> String {
        let (end, mut incoming) = (self.name("b"), Vec::new());
        for arm in arms {
            let mut scope = scope.to_vec();
            self.start(arm);
            self.statements(&mut scope, depth);
            let value = self.operand(&scope);
            self.text += &match self.rng.u8(0..8).max(if incoming.is_empty() { 2 } else { 0 }) {
                0 => "  unreachable\n".to_owned(),
                1 => format!("  ret i2 {value}\n"),
                _ => {
                    incoming.push(format!("[ {value}, %{} ]", self.block));
                    format!("  br label %{end}\n")
                }
            };
        }
        self.start(&end);
        format!("phi i2 {}", incoming.join(", "))
    }

    fn start(&mut self, label: &str) {
        self.text += &format!("{label}:\n");
        self.block = label.to_owned();
    }
}
