//! How time and memory grow with the input, and how soon input past a limit is refused.

#[expect(dead_code, reason = "only CPU time and memory are compared here")]
mod measure;

use std::process::Command;

use measure::{Measured, measure};

/// A file's name, and its text at a size.
type Shape = (&'static str, fn(usize) -> String);

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|number| line(number, number - 1) + "\n").collect()
}

/// The target has one instruction more, so that the sides are not simply the same.
fn pair(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    let body = format!("{}ret i32 %v{count}\n}}\n", lines(count, line));
    format!(
        "define i32 @src(i32 %v0, i32 %y) {{\n{body}define i32 @tgt(i32 %v0, i32 %y) {{\n%spare = add i8 0, 0\n{body}"
    )
}

const GROWING: [Shape; 5] = [
    ("chain.ll", |count| pair(count, |this, last| format!("%v{this} = mul i32 %v{last}, %y"))),
    ("blocks.ll", |count| {
        pair(count, |this, last| format!("br label %b{this}\nb{this}:\n%v{this} = xor i32 %v{last}, %y"))
    }),
    ("calls.ll", |count| pair(count, |this, last| format!("%v{this} = call i32 @f(i32 %v{last})"))),
    ("chain.opt", |count| {
        lines(count, |this, last| format!("%v{this} = add %v{last}, 0")) + &format!("=>\n%v{count} = %v0")
    }),
    ("rules.opt", |count| lines(count / 4, |this, _| format!("Name: r{this}\n%r = add %x, 0\n=>\n%r = %x"))),
];

/// The sides differ only in how the first comparison is written.
fn changed_once(body: &str) -> String {
    let function = |name: &str| format!("define i32 @{name}(i32 noundef %x) {{\nb0:\n{body}}}\n");
    function("src") + &function("tgt").replacen("icmp ne", "icmp ugt", 1) + "declare i32 @f(i32)\n"
}

const CHANGED: [Shape; 2] = [
    ("ladder.ll", |count| {
        let rung = |this, last| {
            format!(
                "%c{this} = icmp ne i32 %x, {last}\nbr i1 %c{this}, label %b{this}, label %r{this}\nr{this}:\nret i32 {this}\nb{this}:"
            )
        };
        changed_once(&(lines(count, rung) + "ret i32 0\n"))
    }),
    ("loops.ll", |count| {
        let counting = |this, last| {
            format!(
                "br label %b{this}\nb{this}:\n%i{this} = phi i32 [0, %{}], [%n{this}, %b{this}]\n%n{this} = call i32 @f(i32 %i{this})\n\
                 %c{this} = icmp ne i32 %n{this}, {last}\nbr i1 %c{this}, label %b{this}, label %e{this}\ne{this}:",
                if last == 0 { "b0".to_owned() } else { format!("e{last}") }
            )
        };
        changed_once(&(lines(count, counting) + "ret i32 0\n"))
    }),
];

const CONDITIONAL_STORES: Shape = ("stores.ll", |count| {
    let diamond = |this, last| {
        format!(
            "%c{this} = icmp ne i32 %x, {last}\nbr i1 %c{this}, label %t{this}, label %b{this}\nt{this}:\n\
             store i32 {this}, ptr @g\nbr label %b{this}\nb{this}:"
        )
    };
    changed_once(&(lines(count, diamond) + "ret i32 0\n")) + "@g = global i32 0\n"
});

const PAST_A_LIMIT: [Shape; 4] = [
    ("nesting.opt", |count| format!("%r = add %x, {}1{}\n=>\n%r = %x", "(".repeat(count), ")".repeat(count))),
    ("width.opt", |count| format!("%r = add i{count} %x, 0\n=>\n%r = %x")),
    ("lanes.opt", |count| format!("%r = add <{count} x i8> %x, 0\n=>\n%r = %x")),
    ("expansion.opt", |_| {
        let doubling = lines(60, |this, last| format!("Op: f{this}(%v: iN) -> iN\nret f{last} (f{last} %v)"));
        format!("Op: f0(%v: iN) -> iN\nret add %v, 1\n{doubling}Name: a\n%r = f60 %x\n=>\n%r = %x")
    }),
];

const ONE_SHAPE: Shape = ("one-shape.opt", |count| {
    lines(count, |this, _| format!("Name: r{this}\n%r = add i32 %x, {this}\n=>\n%r = sub %x, -{this}"))
});
/// Each of these goes into the baseline.
const VACUOUS: Shape = ("vacuous.opt", |count| {
    lines(count, |this, _| format!("Name: r{this}\nPre: C != C\n%r = add i32 (add %x, C), {this}\n=>\n%r = %x"))
});

const VERIFY: &[&str] = &["verify"];
const GATE: &[&str] = &["gate", "--no-cache", "--write-baseline"];

fn check(command: &[&str], (name, text): Shape, count: usize, expected: &str) -> Measured {
    let folder = tempfile::tempdir().expect("there is room for a folder");
    std::fs::write(folder.path().join(name), text(count)).expect("there is room for a file");
    let run =
        measure(Command::new(env!("CARGO_BIN_EXE_foldproof")).args(command).args(["-j1", name]).current_dir(&folder));
    assert!(run.output.starts_with(expected), "{name}: {:.300}", run.output);
    run
}

fn show_growth(command: &[&str], shape: Shape, count: usize, expected: &str) {
    let [small, large] = [count, 10 * count].map(|count| check(command, shape, count, expected));
    let (time, memory) = (large.cpu_seconds / small.cpu_seconds, large.peak_mb / small.peak_mb);
    println!(
        "{}: {:.2} s, {:.0} MB; {time:.1}x the time, {memory:.1}x the memory",
        shape.0, large.cpu_seconds, large.peak_mb
    );
}

fn main() {
    for shape in PAST_A_LIMIT {
        let run = check(VERIFY, shape, 100_000, "error");
        println!("{}: refused in {:.2} s, {:.0} MB", shape.0, run.cpu_seconds, run.peak_mb);
    }
    GROWING.into_iter().for_each(|shape| show_growth(VERIFY, shape, 10_000, "proved"));
    CHANGED.into_iter().for_each(|shape| show_growth(VERIFY, shape, 100, "proved"));
    show_growth(VERIFY, CONDITIONAL_STORES, 1000, "proved");
    show_growth(GATE, ONE_SHAPE, 1000, "1000");
    show_growth(GATE, VACUOUS, 1000, "excused");
}
