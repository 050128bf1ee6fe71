//! Runs snippets of assembly on random states, both lifted and for real, and compares every register and flag.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use fastrand::Rng;
use num_bigint::BigUint;
use rayon::prelude::*;

use crate::eval::Datum;
use crate::ir::{Type, word};
use crate::machine::abi::Convention;
use crate::machine::graph::{Byte, Graph, bits_of};
use crate::machine::lift::{Learnt, Lifter, STACK};
use crate::machine::replay::{flag_bit, script};
use crate::syntax::Source;
use crate::syntax::asm::{Architecture, Assembly, Register};

pub const ARGUMENT_BYTES: usize = 128;
const TRIALS: usize = 24;
/// As `struct State` has them, and then the arguments on the stack.
const VECTORS: usize = 256;
const FLAGS: usize = 1280;
const ARGUMENTS: usize = 1288;
const STATE_BYTES: usize = ARGUMENTS + ARGUMENT_BYTES;
const ILLEGAL_INSTRUCTION: i32 = 4;

/// Reads a snippet's number and a state, runs it, and writes the state, for as long as there is input.
const MAIN: &str = "extern void (*const snippets[])(void);
void start(void) {
    int number;
    if (read(0, &number, 4) != 4) exit(0);
    read(0, &before, sizeof before), read(0, stack_base, 128);
    point(before.general[STACK_POINTER], stack_base);
    enter(snippets[number]);
}
void landed(void) { write(1, &after, sizeof after), write(1, stack_base, 128), start(); }
";

pub struct Snippet {
    pub text: String,
    pub is_intel: bool,
}

#[derive(Debug)]
pub enum Finding {
    Agrees,
    Differs(String),
    /// The machine lacks the instruction, or it trapped on every state.
    NotRun,
}

/// A state before, the state after, and which bits of that are defined.
struct Trial([Vec<u8>; 3]);

fn source(snippets: &[Snippet], first: usize) -> String {
    let one = |(snippet, number): (&Snippet, usize)| {
        let [before, after] = if snippet.is_intel { [".intel_syntax noprefix", ".att_syntax"] } else { [""; 2] };
        format!("{before}\nsnippet{number}:\n\t{}\n{after}\n", snippet.text)
    };
    snippets.iter().zip(first..).map(one).collect()
}

/// Lanes of one width, each a corner of its own.
fn random_bytes(rng: &mut Rng, bits: u32) -> BigUint {
    let lane = [8, 16, 32, 64, 64][rng.usize(..5)].min(bits);
    let lanes = (0..bits.div_ceil(lane)).fold(BigUint::ZERO, |all, _| all << lane | word::corner(rng, lane));
    word::truncate(lanes, bits)
}

/// The registers that the program sets and shows, each with its place in a state.
fn places(architecture: Architecture) -> Vec<(Register, usize)> {
    let convention = Convention::of(architecture);
    let scratch = Register::General(if architecture == Architecture::Aarch64 { 17 } else { 31 });
    let shown = architecture
        .registers()
        .filter(|it| ![convention.stack_pointer, scratch].contains(it) && Some(*it) != convention.link);
    let place = |register: Register| match register {
        Register::General(number) => 8 * usize::from(number),
        Register::Vector(number) => VECTORS + 32 * usize::from(number),
        _ => FLAGS,
    };
    shown.map(|register| (register, place(register))).collect()
}

fn trials(architecture: Architecture, snippet: &Snippet, number: usize) -> Result<Vec<Trial>, String> {
    let file = Source::new("a.s", &source(std::slice::from_ref(snippet), number));
    let (assembly, convention) = (Assembly::read(&file, architecture), Convention::of(architecture));
    let pushed = convention.pushed_bytes();
    let learnt = Learnt { stack_alignment: 256, jumps: BTreeMap::new() };
    let mut lifter =
        Lifter::new(&assembly, convention, 0, Graph::default(), learnt, [0, pushed + ARGUMENT_BYTES as i64]);
    let arguments = lifter.graph.input("arguments", Type::int(8 * ARGUMENT_BYTES as u32));
    lifter.put(STACK, 0, &lifter.graph.bytes(arguments));
    let (entry, given) = (lifter.state.clone(), lifter.graph.inputs().len());
    lifter.run().map_err(|fault| fault.message)?;
    let returns = Vec::from_iter(std::mem::take(&mut lifter.returns).into_iter().map(|(_, path, state)| (path, state)));
    let (_, exit) = lifter.merged(returns, Lifter::select_state).ok_or("it does not return")?;

    let (graph, places, rng) = (&lifter.graph, places(architecture), &mut Rng::with_seed(number as u64));
    let image = |values: &[Vec<Datum>], is_exit: bool| {
        let (state, mut image) = (if is_exit { &exit } else { &entry }, vec![0; STATE_BYTES]);
        let number = |byte: &Byte| {
            let size = graph.bits(byte.value) as usize / 8;
            let Datum::Bits(bits) = &values[byte.value.0][byte.index / size] else {
                panic!("{} gives poison", snippet.text)
            };
            bits.iter_u64_digits().nth(byte.index % size / 8).unwrap_or(0).to_le_bytes()[byte.index % size % 8]
        };
        for &(register, place) in &places {
            let bytes = &state.registers[&register];
            match register {
                Register::Flag(flag) => {
                    let bit = flag_bit(architecture, flag) as usize;
                    image[place + bit / 8] |= number(&bytes[0]) << (bit % 8);
                }
                _ => bytes.iter().zip(&mut image[place..]).for_each(|(byte, shown)| *shown = number(byte)),
            }
        }
        (0..).zip(&mut image[ARGUMENTS..]).for_each(|(offset, shown)| *shown = number(&state.memory[&(STACK, offset)]));
        image
    };
    let mut shown = vec![0; STATE_BYTES];
    shown[ARGUMENTS..].fill(0xff);
    for &(register, place) in &places {
        match register {
            Register::Flag(flag) => {
                shown[place + flag_bit(architecture, flag) as usize / 8] |= 1 << (flag_bit(architecture, flag) % 8)
            }
            _ => shown[place..][..architecture.register_bytes(register)].fill(0xff),
        }
    }
    let trials = (0..20 * TRIALS).filter_map(|_| {
        // Registers that are equal, or whose high half is an extension, are corners too.
        let shared = random_bytes(rng, 256);
        let inputs =
            Vec::from_iter(graph.inputs()[..given].iter().map(|input| match (rng.u8(..8), bits_of(&input.ty)) {
                (0 | 1, bits) => word::truncate(shared.clone(), bits),
                (2, bits) => word::ones(bits) * rng.u8(..2),
                (_, bits) => random_bytes(rng, bits),
            }));
        // What is undefined is tried with every bit clear, every bit set, and by turns.
        let run = |pattern: usize| {
            graph.evaluate(|index| {
                let (ty, is_set) = (&graph.inputs()[index].ty, pattern >> (index % 2) & 1 == 1);
                vec![
                    Datum::Bits(
                        inputs.get(index).cloned().unwrap_or_else(|| word::ones(bits_of(ty)) * u8::from(is_set))
                    );
                    ty.lane_count()
                ]
            })
        };
        let values = run(0);
        let (after, mut defined) = (image(&values, true), shown.clone());
        for other in (1..4).filter(|_| graph.inputs().len() > given).map(|pattern| image(&run(pattern), true)) {
            defined.iter_mut().zip(after.iter().zip(other)).for_each(|(bits, (own, other))| *bits &= !(own ^ other));
        }
        let traps = lifter.checks.iter().any(|check| values[check.holds.0][0] == Datum::Bits(BigUint::ZERO));
        (!traps).then(|| Trial([image(&values, false), after, defined]))
    });
    Ok(trials.take(TRIALS).collect())
}

pub fn compare(architecture: Architecture, snippets: &[Snippet]) -> Vec<Finding> {
    compare_with(architecture, snippets, snippets)
}

pub fn compare_with(architecture: Architecture, lifted: &[Snippet], real: &[Snippet]) -> Vec<Finding> {
    const AT_ONCE: usize = 500;
    let chunks = lifted.par_chunks(AT_ONCE).zip(real.par_chunks(AT_ONCE));
    chunks.flat_map(|(lifted, real)| compare_some(architecture, lifted, real)).collect()
}

fn compare_some(architecture: Architecture, lifted: &[Snippet], real: &[Snippet]) -> Vec<Finding> {
    let expected =
        Vec::from_iter(lifted.iter().zip(0..).map(|(snippet, number)| trials(architecture, snippet, number)));
    let mut findings = Vec::new();
    // An instruction that the machine lacks ends the program, which then goes on after it.
    while findings.len() < lifted.len() {
        let rest = || expected.iter().enumerate().skip(findings.len());
        let records =
            rest().flat_map(|(number, trials)| trials.iter().flatten().map(move |trial| (number as u32, trial)));
        let input = records
            .flat_map(|(number, Trial([before, ..]))| number.to_le_bytes().into_iter().chain(before.iter().copied()));
        let (output, signal) = run(architecture, real, &Vec::from_iter(input));
        let mut states = output.chunks(STATE_BYTES);
        for (number, trials) in Vec::from_iter(rest()) {
            let name = lifted[number].text.lines().next().unwrap();
            let results = Vec::from_iter(states.by_ref().take(trials.as_ref().map_or(0, Vec::len)));
            let has_ended = trials.as_ref().is_ok_and(|trials| results.len() < trials.len());
            findings.push(match trials {
                Err(message) => Finding::Differs(format!("{name}: {message}")),
                Ok(_) if has_ended && signal != ILLEGAL_INSTRUCTION => {
                    Finding::Differs(format!("{name}: signal {signal}"))
                }
                Ok(trials) if has_ended || trials.is_empty() => Finding::NotRun,
                Ok(trials) => trials
                    .iter()
                    .zip(results)
                    .find_map(difference)
                    .map_or(Finding::Agrees, |it| Finding::Differs(format!("{name}: {it}"))),
            });
            if has_ended {
                break;
            }
        }
    }
    findings
}

fn difference((Trial([before, expected, defined]), actual): (&Trial, &[u8])) -> Option<String> {
    let at = (0..STATE_BYTES).find(|&at| (expected[at] ^ actual[at]) & defined[at] != 0)? / 8 * 8;
    let [before, expected, actual] =
        [before, expected, actual].map(|state| u64::from_le_bytes(state[at..at + 8].try_into().unwrap()));
    Some(format!("the word at {at} goes from {before:#x} to {actual:#x}, not {expected:#x}"))
}

/// Its output, and the signal that ended it.
fn run(architecture: Architecture, snippets: &[Snippet], input: &[u8]) -> (Vec<u8>, i32) {
    let Register::General(stack_pointer) = Convention::of(architecture).stack_pointer else { unreachable!() };
    let word = if architecture.word_bytes() == 4 { ".4byte" } else { ".8byte" };
    let table = String::from_iter((0..snippets.len()).map(|number| format!("\t{word} snippet{number}\n")));
    let assembly = format!("{}\t.data\n\t.balign 8\n\t.globl snippets\nsnippets:\n{table}", source(snippets, 0));
    let folder = tempfile::tempdir().unwrap();
    let script = script(architecture, &assembly, &MAIN.replace("STACK_POINTER", &stack_pointer.to_string()));
    std::fs::write(folder.path().join("a.sh"), script).unwrap();
    std::fs::write(folder.path().join("input"), input).unwrap();
    let input = std::fs::File::open(folder.path().join("input")).unwrap();
    let output = Command::new("sh").arg(folder.path().join("a.sh")).stdin(input).output().unwrap();
    assert_ne!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stderr));
    (output.stdout, output.status.signal().or(output.status.code().map(|code| code & 127)).unwrap())
}
