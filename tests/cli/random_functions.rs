//! Seeded functions that have no UB and return no poison, with a `main` that prints what they return.

use std::fmt::Write;

use num_bigint::BigUint;

const WIDTHS: [u32; 16] = [1, 5, 8, 8, 16, 24, 32, 32, 32, 64, 64, 64, 100, 128, 128, 256];
const VECTORS: [(u32, u32); 14] = [
    (1, 64),
    (2, 64),
    (2, 128),
    (3, 8),
    (3, 32),
    (3, 64),
    (4, 16),
    (4, 32),
    (4, 64),
    (5, 16),
    (6, 32),
    (8, 32),
    (2, 24),
    (16, 8),
];
const CALLS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
struct Type {
    /// 0 is a scalar.
    lanes: u32,
    width: u32,
}

impl std::fmt::Display for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.lanes == 0 { write!(out, "i{}", self.width) } else { write!(out, "<{} x i{}>", self.lanes, self.width) }
    }
}

struct Function {
    rng: fastrand::Rng,
    ty: Type,
    text: String,
    values: Vec<String>,
    registers: usize,
}

impl Function {
    fn pick(&mut self, options: &str) -> String {
        self.rng.choice(options.split(',').collect::<Vec<_>>()).unwrap().to_owned()
    }

    fn number(&mut self, width: u32) -> BigUint {
        let (one, modulus) = (BigUint::from(1u8), BigUint::from(1u8) << width);
        let number = match self.rng.u8(..8) {
            0 => self.rng.u8(..3).into(),
            1 => &modulus - 1u8,
            2 => one << self.rng.u32(..width),
            3 => (one << self.rng.u32(..=width)) - 1u8,
            4 => &modulus - (one << self.rng.u32(..width)),
            5 => self.rng.u32(..=width).into(),
            _ => BigUint::from(self.rng.u128(..)).pow(2),
        };
        number % modulus
    }

    fn splat(&self, number: impl std::fmt::Display) -> String {
        if self.ty.lanes == 0 { number.to_string() } else { format!("splat (i{} {number})", self.ty.width) }
    }

    fn constant(&mut self) -> String {
        let Type { lanes, width } = self.ty;
        if lanes == 0 || self.rng.bool() {
            let number = self.number(width);
            return self.splat(number);
        }
        format!("<{}>", (0..lanes).map(|_| format!("i{width} {}", self.number(width))).collect::<Vec<_>>().join(", "))
    }

    /// Recent values are likelier, so that patterns form.
    fn register(&mut self) -> String {
        let from = if self.rng.bool() { self.values.len().saturating_sub(2) } else { 0 };
        self.values[self.rng.usize(from..self.values.len())].clone()
    }

    fn operand(&mut self) -> String {
        if self.rng.u8(..3) == 0 { self.constant() } else { self.register() }
    }

    fn emit(&mut self, instruction: String) -> String {
        self.registers += 1;
        writeln!(self.text, "  %v{} = {instruction}", self.registers).unwrap();
        format!("%v{}", self.registers)
    }

    fn condition(&mut self) -> String {
        let (predicate, a, b) = (self.pick("eq,ne,ult,ule,ugt,uge,slt,sle,sgt,sge"), self.register(), self.operand());
        let first = self.emit(format!("icmp {predicate} {} {a}, {b}", self.ty));
        if self.rng.u8(..3) > 0 {
            return first;
        }
        let (op, second) = (self.pick("and,or,xor"), self.condition());
        self.emit(format!("{op} {} {first}, {second}", Type { width: 1, ..self.ty }))
    }

    fn instruction(&mut self) -> String {
        let (ty, a, b) = (self.ty, self.register(), self.operand());
        let (mask, lane) = (Type { width: 1, ..ty }, Type { lanes: 0, ..ty });
        match self.rng.u8(..if ty.lanes == 0 { 26 } else { 31 }) {
            0..=7 => format!("{} {ty} {a}, {b}", self.pick("and,or,xor")),
            8 | 9 => format!("xor {ty} {a}, {}", self.splat(-1)),
            10..=12 => format!("{} {ty} {b}, {a}", self.pick("add,sub,mul")),
            13 => {
                let amount = self.rng.u32(..ty.width);
                format!("{} {ty} {a}, {}", self.pick("shl,lshr,ashr"), self.splat(amount))
            }
            14 => {
                let amount = self.emit(format!("and {ty} {a}, {}", self.splat((1 << ty.width.ilog2()) - 1)));
                format!("{} {ty} {b}, {amount}", self.pick("shl,lshr,ashr"))
            }
            15 | 16 => format!("select {mask} {}, {ty} {a}, {ty} {b}", self.condition()),
            17 if ty.width > 1 => format!("{} {mask} {} to {ty}", self.pick("zext,sext"), self.condition()),
            18 => format!(
                "call {ty} @llvm.{}({ty} {a}, {ty} {b})",
                self.pick("umin,umax,smin,smax,uadd.sat,usub.sat,sadd.sat,ssub.sat")
            ),
            19 => format!("call {ty} @llvm.{}({ty} {a}, i1 false)", self.pick("ctlz,cttz,abs")),
            20 => format!(
                "call {ty} @llvm.{}({ty} {a})",
                self.pick(if ty.width % 16 == 0 { "ctpop,bitreverse,bswap" } else { "ctpop,bitreverse" })
            ),
            21 => format!("call {ty} @llvm.{}({ty} {a}, {ty} {b}, {ty} {})", self.pick("fshl,fshr"), self.operand()),
            22 if ty.width <= 128 => {
                let (op, both) = (self.pick("uadd,usub,sadd,ssub,umul,smul"), format!("{{{ty}, {mask}}}"));
                let pair = self.emit(format!("call {both} @llvm.{op}.with.overflow({ty} {a}, {ty} {b})"));
                let [value, flag] = [0, 1].map(|field| self.emit(format!("extractvalue {both} {pair}, {field}")));
                format!("select {mask} {flag}, {ty} {}, {ty} {value}", self.operand())
            }
            23 if (2..=128).contains(&ty.width) => {
                let half = self.emit(format!("lshr {ty} {b}, {}", self.splat(1)));
                let divisor = self.emit(format!("or {ty} {half}, {}", self.splat(1)));
                format!("{} {ty} {a}, {divisor}", self.pick("udiv,sdiv,urem,srem"))
            }
            24 | 25 => {
                let other =
                    Type { width: WIDTHS[self.rng.usize(..WIDTHS.len() - usize::from(ty.lanes > 0) * 4)], ..ty };
                let (extend, op) = (self.pick("zext,sext"), self.pick("add,mul,and,or,xor"));
                let (there, back) = match other.width.cmp(&ty.width) {
                    std::cmp::Ordering::Less => ("trunc", extend.as_str()),
                    std::cmp::Ordering::Equal => ("bitcast", "bitcast"),
                    std::cmp::Ordering::Greater => (extend.as_str(), "trunc"),
                };
                let [x, y] = [a, b].map(|it| self.emit(format!("{there} {ty} {it} to {other}")));
                let (both, amount) = (self.emit(format!("{op} {other} {x}, {y}")), self.rng.u32(..other.width));
                let amount =
                    if other.lanes == 0 { amount.to_string() } else { format!("splat (i{} {amount})", other.width) };
                format!("{back} {other} {} to {ty}", self.emit(format!("lshr {other} {both}, {amount}")))
            }
            26 | 27 => {
                let lanes: Vec<String> =
                    (0..ty.lanes).map(|_| format!("i32 {}", self.rng.u32(..2 * ty.lanes))).collect();
                format!("shufflevector {ty} {a}, {ty} {b}, <{} x i32> <{}>", ty.lanes, lanes.join(", "))
            }
            28 => {
                let any = self.emit(format!("urem i32 %index, {}", ty.lanes));
                let [from, to] =
                    [0; 2].map(|_| if self.rng.bool() { any.clone() } else { self.rng.u32(..ty.lanes).to_string() });
                let scalar = self.emit(format!("extractelement {ty} {a}, i32 {from}"));
                format!("insertelement {ty} {b}, {lane} {scalar}, i32 {to}")
            }
            29 => {
                let op = self.pick("add,mul,and,or,xor,umin,umax,smin,smax");
                let scalar = self.emit(format!("call {lane} @llvm.vector.reduce.{op}({ty} {a})"));
                format!("insertelement {ty} {b}, {lane} {scalar}, i64 {}", self.rng.u32(..ty.lanes))
            }
            30 if ty.width.is_power_of_two() => {
                let word = Type { lanes: 0, width: ty.lanes * ty.width };
                let whole = self.emit(format!("bitcast {ty} {a} to {word}"));
                format!("bitcast {word} {} to {ty}", self.emit(format!("add {word} {whole}, -7")))
            }
            _ => format!("freeze {ty} {a}"),
        }
    }

    /// The function, and the statements that call it and print each lane that it returns.
    fn generate(seed: u64) -> (String, String) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (lanes, width) =
            if rng.u8(..3) == 0 { rng.choice(VECTORS).unwrap() } else { (0, rng.choice(WIDTHS).unwrap()) };
        let (ty, attribute) = (Type { lanes, width }, if rng.bool() { "noundef " } else { "" });
        let mut this = Function {
            rng,
            ty,
            text: String::new(),
            values: ["%a", "%b", "%c"].map(String::from).to_vec(),
            registers: 0,
        };
        for step in 0..this.rng.usize(3..12) {
            let instruction = this.instruction();
            let value = this.emit(instruction);
            this.values.push(value.clone());
            // Some values pass through a phi, and others are read across the edge.
            if step == 4 {
                let phi = format!("br label %next\nnext:\n  %phi = phi {ty} [{value}, %entry]");
                writeln!(this.text, "  {phi}").unwrap();
                this.values.push("%phi".to_owned());
            }
        }
        let (last, other) = (this.values.last().unwrap().clone(), this.register());
        let result = this.emit(format!("add {ty} {last}, {other}"));
        let parameters = ["a", "b", "c"].map(|name| format!("{ty} {attribute}%{name}")).join(", ");
        let body = std::mem::take(&mut this.text);
        let function =
            format!("define {ty} @f{seed}({parameters}, i32 %index) {{\nentry:\n{body}  ret {ty} {result}\n}}\n");

        for call in 0..CALLS {
            let args = [0; 3].map(|_| format!("{ty} {}", this.constant())).join(", ");
            let value = this.emit(format!("call {ty} @f{seed}({args}, i32 {})", 5 * call + 1));
            let bits = (width * lanes.max(1)).next_multiple_of(8);
            let stored = if width % 8 == 0 {
                format!("{ty} {value}")
            } else {
                format!("i{bits} {}", this.emit(format!("zext {ty} {value} to i{bits}")))
            };
            writeln!(this.text, "  store {stored}, ptr @buffer\n  call void @show(i64 {seed}, i64 {})", bits / 8)
                .unwrap();
        }
        (function, format!("define void @call{seed}() {{\n{}  ret void\n}}\n", this.text))
    }
}

/// Prints a line: the seed, and the buffer's first bytes.
const SHOW: &str = r#"
@buffer = global [64 x i8] zeroinitializer, align 64
@seed = constant [8 x i8] c"\0Af%lld \00"
@byte = constant [7 x i8] c"%02hhx\00"
declare i32 @printf(ptr, ...)
define void @show(i64 %seed, i64 %count) {
entry:
  call i32 (ptr, ...) @printf(ptr @seed, i64 %seed)
  br label %loop
loop:
  %at = phi i64 [0, %entry], [%next, %loop]
  %place = getelementptr i8, ptr @buffer, i64 %at
  %byte = load i8, ptr %place
  call i32 (ptr, ...) @printf(ptr @byte, i8 %byte)
  %next = add i64 %at, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
"#;

pub fn module(seeds: std::ops::Range<u64>) -> String {
    let (functions, callers): (String, String) = seeds.clone().map(Function::generate).unzip();
    let calls: String = seeds.map(|seed| format!("  call void @call{seed}()\n")).collect();
    format!("{functions}{callers}{SHOW}define i32 @main() {{\n{calls}  ret i32 0\n}}\n")
}
