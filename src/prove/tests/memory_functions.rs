//! Random functions that read and write small memories, and wrong copies of them.

use regex_lite::Regex;

use super::pick;

pub const SHARED: &str = r#"target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
@counter = global [16 x i8] zeroinitializer, align 8
@table = constant [16 x i8] c"\01\02\03\04\00\00\00\00abc\00\FF\FE\FD\FC", align 8
declare i32 @g(ptr)
declare i32 @peek(ptr) nounwind willreturn memory(read)
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"short", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
"#;

#[derive(Clone)]
struct Scope {
    numbers: Vec<String>,
    pointers: Vec<String>,
}

struct Writer<'r> {
    rng: &'r mut fastrand::Rng,
    text: String,
    names: usize,
    block: String,
    has_types: bool,
}

/// It takes two pointers and two `i32`, and gives an `i32`.
pub fn function(rng: &mut fastrand::Rng, name: &str) -> String {
    let [p, q] = [(); 2].map(|()| *pick(rng, &["noundef", "noundef", "", "noalias noundef"]));
    let x = *pick(rng, &["noundef", ""]);
    let text = format!("define i32 @{name}(ptr {p} %p, ptr {q} %q, i32 {x} %x, i32 noundef %y) {{\nentry:\n");
    let mut writer = Writer { has_types: rng.u8(..4) == 0, rng, text, names: 0, block: "entry".to_owned() };
    let mut scope = Scope { numbers: vec!["%x".into(), "%y".into()], pointers: vec!["%p".into(), "%q".into()] };
    writer.line("%slot = alloca ptr\nstore ptr %q, ptr %slot");
    if writer.rng.bool() {
        let local = writer.value("alloca [16 x i8], align 8");
        if writer.rng.u8(..4) > 0 {
            writer.line(&format!("call void @llvm.memset.p0.i64(ptr {local}, i8 7, i64 16, i1 false)"));
        }
        scope.pointers.push(local);
    }
    scope.pointers.extend((writer.rng.u8(..4) == 0).then(|| "@counter".to_owned()));
    let count = writer.rng.usize(3..9);
    writer.statements(&mut scope, count, 2);
    writer.text + &format!("ret i32 {}\n}}\n", scope.numbers[scope.numbers.len() - 1])
}

impl Writer<'_> {
    fn line(&mut self, text: &str) {
        self.text += &format!("{text}\n");
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn value(&mut self, text: &str) -> String {
        let name = format!("%{}", self.name());
        self.line(&format!("{name} = {text}"));
        name
    }

    fn number(&mut self, scope: &Scope) -> String {
        if self.rng.u8(..4) == 0 { self.rng.i32(-1..5).to_string() } else { pick(self.rng, &scope.numbers).clone() }
    }

    fn address(&mut self, scope: &Scope, may_be_constant: bool) -> String {
        let is_constant = may_be_constant && self.rng.u8(..10) == 0;
        let base = if is_constant { "@table".to_owned() } else { pick(self.rng, &scope.pointers).clone() };
        let flags = *pick(self.rng, &["inbounds", "inbounds", "", "nuw"]);
        let index = match self.rng.u8(..5) {
            0 | 1 => return base,
            2 => {
                let number = self.number(scope);
                self.value(&format!("and i32 {number}, 1"))
            }
            _ => self.rng.u8(..3).to_string(),
        };
        let element = *pick(self.rng, &["i8", "i16", "i32", "i32"]);
        self.value(&format!("getelementptr {flags} {element}, ptr {base}, i32 {index}"))
    }

    /// A type, and what follows the address.
    fn access(&mut self) -> (&'static str, String) {
        let (ty, tag) = *pick(self.rng, &[("i8", ""), ("i16", ", !tbaa !4"), ("i32", ", !tbaa !3"), ("i32", "")]);
        let alignment = if ty == "i8" { 1 } else { *pick(self.rng, &[1, 1, 2]) };
        (ty, format!(", align {alignment}{}", if self.has_types { tag } else { "" }))
    }

    fn condition(&mut self, scope: &Scope) -> String {
        if self.rng.u8(..5) == 0 {
            let (left, right) = (self.address(scope, false), *pick(self.rng, &["null", "%p", "%q"]));
            return self.value(&format!("icmp eq ptr {left}, {right}"));
        }
        let (left, right) = (pick(self.rng, &scope.numbers).clone(), self.number(scope));
        let predicate = *pick(self.rng, &["eq", "ne", "sge", "ult"]);
        self.value(&format!("icmp {predicate} i32 {left}, {right}"))
    }

    fn statements(&mut self, scope: &mut Scope, count: usize, depth: u32) {
        for _ in 0..count {
            match self.rng.u8(..20) {
                0..5 => {
                    let (address, (ty, rest)) = (self.address(scope, true), self.access());
                    let loaded = self.value(&format!("load {ty}, ptr {address}{rest}"));
                    let cast = if ty == "i32" { "bitcast" } else { *pick(self.rng, &["zext", "sext"]) };
                    scope.numbers.push(self.value(&format!("{cast} {ty} {loaded} to i32")));
                }
                5..10 => {
                    let (address, (ty, rest), number) = (self.address(scope, false), self.access(), self.number(scope));
                    let cast = if ty == "i32" { "bitcast" } else { "trunc" };
                    let stored = self.value(&format!("{cast} i32 {number} to {ty}"));
                    self.line(&format!("store {ty} {stored}, ptr {address}{rest}"));
                }
                10..13 => {
                    let (left, right) = (self.number(scope), self.number(scope));
                    let op = *pick(self.rng, &["add", "add nsw", "sub", "xor", "and", "or"]);
                    scope.numbers.push(self.value(&format!("{op} i32 {left}, {right}")));
                }
                13 => self.bulk(scope),
                14 => {
                    let (address, callee) = (self.address(scope, true), *pick(self.rng, &["g", "g", "peek"]));
                    scope.numbers.push(self.value(&format!("call i32 @{callee}(ptr {address})")));
                }
                15 => {
                    let (condition, [a, b]) = (self.condition(scope), [(); 2].map(|()| self.address(scope, false)));
                    scope.pointers.push(self.value(&format!("select i1 {condition}, ptr {a}, ptr {b}")));
                }
                16 => {
                    let address = self.address(scope, false);
                    scope.pointers.push(self.value("load ptr, ptr %slot"));
                    self.line(&format!("store ptr {address}, ptr %slot"));
                }
                _ if depth > 0 => self.branch(scope, depth),
                _ => {}
            }
        }
    }

    fn bulk(&mut self, scope: &Scope) {
        let (to, from, length) = (self.address(scope, false), self.address(scope, true), self.rng.u8(..9));
        let call = match *pick(self.rng, &["memset", "memcpy", "memmove"]) {
            "memset" => format!("memset.p0.i64(ptr {to}, i8 1"),
            name => format!("{name}.p0.p0.i64(ptr {to}, ptr {from}"),
        };
        self.line(&format!("call void @llvm.{call}, i64 {length}, i1 false)"));
    }

    fn branch(&mut self, scope: &mut Scope, depth: u32) {
        let (condition, [then, otherwise, join]) = (self.condition(scope), [(); 3].map(|()| self.name()));
        self.line(&format!("br i1 {condition}, label %{then}, label %{otherwise}"));
        let ways = [then, otherwise].map(|label| {
            self.line(&format!("{label}:"));
            self.block = label;
            let (mut own, count) = (scope.clone(), self.rng.usize(..3));
            self.statements(&mut own, count, depth - 1);
            self.line(&format!("br label %{join}"));
            let number = &own.numbers[own.numbers.len() - 1];
            [number, pick(self.rng, &own.pointers)].map(|value| format!("[{value}, %{}]", self.block))
        });
        self.line(&format!("{join}:"));
        self.block = join;
        scope.numbers.push(self.value(&format!("phi i32 {}, {}", ways[0][0], ways[1][0])));
        scope.pointers.push(self.value(&format!("phi ptr {}, {}", ways[0][1], ways[1][1])));
    }
}

/// One change to a function's text. The result may be no valid function.
pub fn mutate(rng: &mut fastrand::Rng, function: &str) -> String {
    const CHANGES: [(&str, &str); 24] = [
        (r"%p\b", "%q"),
        (r"%q\b", "%p"),
        (r"%y\b", "%x"),
        (r"(i\d+|,) [0-8]\b", "$1 1"),
        (r"(i\d+|,) [0-8]\b", "$1 4"),
        (r"\beq\b", "ne"),
        (r"\b(sge|sgt|slt|ult)\b", "ugt"),
        (r"sext", "zext"),
        (r"[sz]ext", "zext nneg"),
        (r"\b(add|sub|trunc)\b", "$1 nuw"),
        (r"\b(add|xor)\b", "or disjoint"),
        (r"getelementptr( nuw)?", "getelementptr inbounds"),
        (r"align [12]", "align 4"),
        (r"memmove", "memcpy"),
        (r"\((ptr) ", "($1 nonnull "),
        (
            r"(align \d)\n",
            "$1, !tbaa !{!{!\"float\", !{!\"root\"}, i64 0}, !{!\"float\", !{!\"root\"}, i64 0}, i64 0}\n",
        ),
        (r"label (%\S+), label (%\S+)", "label $2, label $1"),
        (r"\[ ?(\S+), (%\S+?) ?\], \[ ?(\S+), (%\S+?) ?\]", "[$3, $2], [$1, $4]"),
        (r"\n *(store|(tail )?call void) .*", ""),
        (r"(\n *store .*)(\n.*)", "$2$1"),
        (r"(\n.*)(\n *store .*)", "$2$1"),
        (r"(\n.*)(\n.* call .*)", "$2$1"),
        (r"(\n.* call .*)(\n.*)", "$2$1"),
        (r"(\n *store .*)(\n.*)(\n.*)", "$1$2$3$1"),
    ];
    static PATTERNS: std::sync::LazyLock<[Regex; 24]> =
        std::sync::LazyLock::new(|| CHANGES.map(|(pattern, _)| Regex::new(pattern).unwrap()));
    let start = function.find('\n').unwrap();
    let places = PATTERNS
        .iter()
        .zip(CHANGES)
        .flat_map(|(pattern, (_, new))| pattern.captures_iter(&function[start..]).map(move |found| (found, new)));
    let Some((found, new)) = rng.choice(Vec::from_iter(places)) else { return function.to_owned() };
    let (place, mut changed) = (found.get(0).unwrap(), String::new());
    found.expand(new, &mut changed);
    format!("{}{changed}{}", &function[..start + place.start()], &function[start + place.end()..])
}
