//! The value of an expression by SMT-LIB's definitions, so that a test can hold a translation to its source.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};
use rustc_hash::FxHashMap;

use super::expression::{Expr, Function, Node, Sort, Untyped};
use super::script::{Command, Script, name_of};
use crate::term::Assignment;

/// A truth is 0 or 1. Only a bit vector has a width.
#[derive(Clone, PartialEq)]
struct Value {
    number: BigInt,
    width: u32,
}

type Names = FxHashMap<String, Value>;

impl<S> Expr<S> {
    /// It must have no names, quantifiers or floats.
    pub fn evaluate(&self) -> BigInt {
        evaluate(&self.untyped(), &mut Names::default()).number
    }
}

impl Script {
    /// Whether each assertion is true, with each variable as in `model`. Any other constant is zero.
    pub fn holds_in(&self, model: &Assignment) -> bool {
        let given: FxHashMap<String, &BigUint> = model.iter().map(|(var, value)| (name_of(*var), value)).collect();
        let mut names = Names::default();
        self.commands.iter().all(|command| {
            let (name, value) = match command {
                Command::Assertion(fact) => return !evaluate(fact, &mut names).number.is_zero(),
                Command::Function(..) => return true,
                Command::Definition(name, fact) => (name, evaluate(fact, &mut names)),
                Command::Constant(name, sort) => {
                    let number = given.get(name).map_or(BigInt::ZERO, |&value| value.clone().into());
                    (name, Value { number, width: if let Sort::Bits(width) = sort { *width } else { 0 } })
                }
            };
            names.insert(name.clone(), value);
            true
        })
    }
}

fn integer(number: impl Into<BigInt>) -> Value {
    Value { number: number.into(), width: 0 }
}

fn word(number: BigInt, width: u32) -> Value {
    Value { number: number.mod_floor(&(BigInt::from(1) << width)), width }
}

fn signed(value: &Value) -> BigInt {
    &value.number - (BigInt::from(value.number.bit((value.width - 1).into())) << value.width)
}

fn evaluate(node: &Untyped, names: &mut Names) -> Value {
    match &**node {
        Node::Truth(truth) => integer(*truth),
        Node::Integer(number) => integer(number.clone()),
        Node::Word(number, width) => word(number.clone().into(), *width),
        Node::Symbol(name) => names[name].clone(),
        Node::Let(bindings, body) => {
            for (name, value) in bindings {
                let value = evaluate(value, names);
                names.insert(name.clone(), value);
            }
            evaluate(body, names)
        }
        Node::Apply(function, args) => apply(function, &Vec::from_iter(args.iter().map(|arg| evaluate(arg, names)))),
        Node::Quantified(..) => panic!("a quantifier has no value to compute"),
    }
}

fn apply(function: &Function, args: &[Value]) -> Value {
    let (first, last) = (&args[0], &args[args.len() - 1]);
    let (a, b) = (&first.number, &last.number);
    let numbers = || args.iter().map(|arg| &arg.number);
    let chained = |holds: fn(&BigInt, &BigInt) -> bool| args.windows(2).all(|it| holds(&it[0].number, &it[1].number));
    match function {
        Function::Indexed("zero_extend", more) => word(a.clone(), first.width + more[0]),
        Function::Indexed("sign_extend", more) => word(signed(first), first.width + more[0]),
        Function::Indexed("extract", ends) => word(a >> ends[1], ends[0] - ends[1] + 1),
        Function::Standard("ite") => args[if a.is_zero() { 2 } else { 1 }].clone(),
        Function::Standard("not") => integer(a.is_zero()),
        Function::Standard("and") => integer(!numbers().any(Zero::is_zero)),
        Function::Standard("or") => integer(!numbers().all(Zero::is_zero)),
        Function::Standard("=>") => integer(a <= b),
        Function::Standard("xor" | "distinct") => integer(first != last),
        Function::Standard("=") => integer(first == last),
        Function::Standard("<" | "bvult") => integer(chained(BigInt::lt)),
        Function::Standard("<=") => integer(chained(BigInt::le)),
        Function::Standard(">") => integer(chained(BigInt::gt)),
        Function::Standard(">=") => integer(chained(BigInt::ge)),
        Function::Standard("+") => integer(numbers().sum::<BigInt>()),
        Function::Standard("-") => integer(if args.len() == 1 { -a } else { a - b }),
        Function::Standard("*") => integer(a * b),
        Function::Standard("abs") => integer(a.abs()),
        Function::Standard("mod") => integer(a.mod_floor(&b.abs())),
        Function::Standard("bvslt") => integer(signed(first) < signed(last)),
        Function::Standard("concat") => word((a << last.width) + b, first.width + last.width),
        Function::Standard(name) => word(on_words(name, first, last), first.width),
        _ => panic!("{function} has no value to compute"),
    }
}

fn on_words(name: &str, first: &Value, last: &Value) -> BigInt {
    let (a, b) = (&first.number, &last.number);
    let steps = b.to_u32().map_or(first.width, |steps| steps.min(first.width));
    match name {
        "bvnot" => !a,
        "bvand" => a & b,
        "bvor" => a | b,
        "bvxor" => a ^ b,
        "bvadd" => a + b,
        "bvsub" => a - b,
        "bvmul" => a * b,
        "bvshl" => a << steps,
        "bvlshr" => a >> steps,
        "bvashr" => signed(first) >> steps,
        "bvurem" | "bvsrem" if b.is_zero() => a.clone(),
        "bvsdiv" if b.is_zero() && signed(first).is_negative() => 1.into(),
        "bvudiv" | "bvsdiv" if b.is_zero() => (-1).into(),
        "bvudiv" => a / b,
        "bvurem" => a % b,
        "bvsdiv" => signed(first) / signed(last),
        "bvsrem" => signed(first) % signed(last),
        _ => panic!("{name} has no value to compute"),
    }
}
