//! Runs instructions in Cranelift's interpreter, and prints each result as a rule for `../check.py`.

mod instructions;
mod operands;

use std::panic::{self, AssertUnwindSafe};

use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::{Function, TrapCode, Type, types};
use cranelift_codegen::{settings, verify_function};
use cranelift_interpreter::environment::FunctionStore;
use cranelift_interpreter::interpreter::{Interpreter, InterpreterState};
use cranelift_interpreter::step::{ControlFlow, CraneliftTrap};
use fastrand::Rng;

use instructions::{Immediate, Instruction, TRAP_CODE};

#[derive(Clone, Copy)]
enum Outcome {
    Value(Type, u128),
    Trap(u8),
    Nothing,
}

fn main() {
    let seed = std::env::args().nth(1).and_then(|seed| seed.parse().ok()).expect("the argument is a seed");
    let (mut rng, mut left_out) = (Rng::with_seed(seed), 0);
    for instruction in instructions::candidates() {
        // Cranelift says which typings are legal, so a definition that lacks one gives a vacuous rule.
        let Some(function) = legal_function(&instruction) else { continue };
        let first = function.layout.entry_block().and_then(|block| function.layout.first_inst(block));
        let controlling = function.dfg.ctrl_typevar(first.expect("it has a body"));
        for operands in operands::samples(&instruction, &mut rng) {
            let outcome = interpret(&function, &instruction, &operands);
            let Some(outcome) = outcome.filter(|it| !is_interpreters_fault(&instruction, &operands, *it)) else {
                left_out += 1;
                continue;
            };
            let (name, head) = (instruction.name, head(&instruction, controlling, &operands));
            println!("(rule {head} {}) ;; proved {name}", replacement(outcome));
            println!("(rule {head} {}) ;; refuted {name}", replacement(spoilt(outcome, &mut rng)));
        }
    }
    eprintln!("left out {left_out} runs that the interpreter cannot do, or is known to get wrong");
}

/// Where the interpreter departs from the instruction's description.
fn is_interpreters_fault(instruction: &Instruction, operands: &[u128], outcome: Outcome) -> bool {
    match (instruction.name, outcome) {
        // Only a zero divisor traps. Cranelift's own rules fold `x % -1` to 0.
        ("srem", Outcome::Trap(code)) => code == TrapCode::INTEGER_OVERFLOW.as_raw().get(),
        // It converts by way of a signed `i128`.
        ("fcvt_to_uint_sat", Outcome::Value(types::I128, bits)) => bits == i128::MAX as u128,
        // In 0.135, a zero of these types is equal to any number.
        ("fcmp", _) if matches!(instruction.operands[0], types::F16 | types::F128) => {
            operands.iter().filter(|bits| *bits << (129 - instruction.operands[0].bits()) == 0).count() == 1
        }
        // It hands on a signalling NaN as it is.
        ("fmin" | "fmax" | "ceil" | "floor" | "trunc" | "nearest", Outcome::Value(ty, bits)) => {
            let mut lanes = (0..ty.lane_count()).map(|at| bits >> (at * ty.lane_bits()));
            lanes.any(|lane| operands::quiet_bit_of_nan(ty.lane_type(), lane).is_some_and(|bit| lane >> bit & 1 == 0))
        }
        _ => false,
    }
}

fn legal_function(instruction: &Instruction) -> Option<Function> {
    let Instruction { name, operands, result, immediate, names_result } = instruction;
    let types = Vec::from_iter(operands.iter().map(Type::to_string)).join(", ");
    let parameters = Vec::from_iter(operands.iter().enumerate().map(|(at, ty)| format!("v{at}: {ty}"))).join(", ");
    let values = Vec::from_iter((0..operands.len()).map(|at| format!("v{at}"))).join(", ");
    let arguments = match immediate {
        Immediate::None => values,
        Immediate::IntCC(cc) => format!("{cc} {values}"),
        Immediate::FloatCC(cc) => format!("{cc} {values}"),
        Immediate::Lane(lane) => format!("{values}, {lane}"),
        Immediate::TrapCode => format!("{values}, user{TRAP_CODE}"),
    };
    let (returns, body) = match result {
        Some(ty) if *names_result => (format!("-> {ty}"), format!("v9 = {name}.{ty} {arguments}\nreturn v9")),
        Some(ty) => (format!("-> {ty}"), format!("v9 = {name} {arguments}\nreturn v9")),
        None => (String::new(), format!("{name} {arguments}\nreturn")),
    };
    let text = format!("function %f({types}) {returns} {{\nblock0({parameters}):\n{body}\n}}");
    let function = quietly(|| cranelift_reader::parse_functions(&text).ok()?.pop())?;
    quietly(|| verify_function(&function, &settings::Flags::new(settings::builder())).ok())?;
    Some(function)
}

/// Cranelift panics at some of what it does not implement.
fn quietly<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    panic::set_hook(hook);
    result.ok().flatten()
}

fn interpret(function: &Function, instruction: &Instruction, operands: &[u128]) -> Option<Outcome> {
    quietly(|| {
        let typed = operands.iter().zip(&instruction.operands);
        let arguments = Vec::from_iter(typed.map(|(bits, ty)| DataValue::read_from_slice_le(&bits.to_le_bytes(), *ty)));
        let state = InterpreterState::default().with_function_store(FunctionStore::from(function));
        match (Interpreter::new(state).call_by_name("%f", &arguments).ok()?, instruction.result) {
            (ControlFlow::Trap(CraneliftTrap::User(code)), _) => Some(Outcome::Trap(code.as_raw().get())),
            (ControlFlow::Return(_), None) => Some(Outcome::Nothing),
            (ControlFlow::Return(values), Some(ty)) if values[0].ty().bits() == ty.bits() => {
                let mut bytes = [0; 16];
                values[0].write_to_slice_le(&mut bytes);
                Some(Outcome::Value(ty, u128::from_le_bytes(bytes)))
            }
            _ => None,
        }
    })
}

/// An outcome that is near, and that no definition should allow.
fn spoilt(outcome: Outcome, rng: &mut Rng) -> Outcome {
    match outcome {
        Outcome::Value(ty, bits) => {
            let start = rng.u32(..ty.lane_count()) * ty.lane_bits();
            // A NaN's sign and payload may be open, but not whether it is quiet.
            let bit = operands::quiet_bit_of_nan(ty.lane_type(), bits >> start).unwrap_or(rng.u32(..ty.lane_bits()));
            Outcome::Value(ty, bits ^ 1 << (start + bit))
        }
        Outcome::Trap(code) => Outcome::Trap(code - 1),
        Outcome::Nothing => Outcome::Trap(TRAP_CODE),
    }
}

fn isle_type(ty: Type) -> String {
    format!("${}", ty.to_string().to_uppercase())
}

fn bytes(ty: Type, bits: u128) -> String {
    format!("(bytes {} {bits:#x})", ty.bytes())
}

fn pooled(ty: Type, bytes: &str) -> String {
    format!("({} {} {bytes})", if ty.is_vector() { "vconst" } else { "f128const" }, isle_type(ty))
}

fn is_pooled(ty: Type) -> bool {
    ty.is_vector() || ty == types::F128
}

fn constant(ty: Type, bits: u128) -> String {
    let name = isle_type(ty);
    match ty {
        types::I128 => {
            let [low, high] = [bits as u64, (bits >> 64) as u64].map(|half| constant(types::I64, half.into()));
            format!("(iconcat $I64 {low} {high})")
        }
        _ if is_pooled(ty) => pooled(ty, &bytes(ty, bits)),
        _ if ty.is_float() => format!("({ty}const {name} (ieee{} {bits:#x}))", ty.bits()),
        _ => format!("(iconst {name} (imm64 {bits:#x}))"),
    }
}

/// The rule's pattern and conditions.
fn head(instruction: &Instruction, controlling: Type, operands: &[u128]) -> String {
    let (mut values, mut conditions) = (Vec::new(), String::new());
    for (at, (&ty, &bits)) in instruction.operands.iter().zip(operands).enumerate() {
        if is_pooled(ty) {
            values.push(pooled(ty, &format!("c{at}")));
            conditions += &format!(" (if-let c{at} {})", bytes(ty, bits));
        } else {
            values.push(constant(ty, bits));
        }
    }
    let values = values.join(" ");
    let arguments = match instruction.immediate {
        Immediate::None => values,
        Immediate::IntCC(cc) => format!("(IntCC.{cc:?}) {values}"),
        Immediate::FloatCC(cc) => format!("(FloatCC.{cc:?}) {values}"),
        Immediate::Lane(lane) => format!("{values} (u8_from_uimm8 {lane})"),
        Immediate::TrapCode => format!("{values} (trap_code {TRAP_CODE})"),
    };
    if instruction.may_trap() {
        format!("(simplify_skeleton ({} {arguments})){conditions}", instruction.name)
    } else {
        format!("(simplify ({} {} {arguments})){conditions}", instruction.name, isle_type(controlling))
    }
}

fn replacement(outcome: Outcome) -> String {
    match outcome {
        Outcome::Value(ty, bits) => constant(ty, bits),
        Outcome::Trap(code) => format!("(SkeletonInstSimplification.TerminateWithTrap (trap_code {code}))"),
        Outcome::Nothing => "(remove_inst)".to_owned(),
    }
}
