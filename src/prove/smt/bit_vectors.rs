//! Terms at fixed widths in SMT-LIB's theory of bit vectors. A word of one bit is a `Bool`.

use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::expression::{Bits, Bool, Expr, Function, Node, Quantifier, Sort, Untyped};
use super::floats::Floats;
use super::script::{Command, Script, name_of};
use crate::ir::word;
use crate::prove::transform::lower::lower;
use crate::term::{Op, Term, Terms};

/// Quantifiers over variables, outermost first.
pub type Prefix = [(Quantifier, Vec<Term>)];

#[derive(Clone)]
enum Value {
    Truth(Bool),
    Word(Bits),
}

struct Translator<'t> {
    terms: &'t Terms,
    values: FxHashMap<Term, Value>,
    floats: Floats,
}

/// Declares the free variables of `formula`, and asserts it under `prefix`.
pub fn script(terms: &mut Terms, formula: Term, prefix: &Prefix) -> Script {
    let formula = lower(terms, formula);
    let mut translator = Translator { terms, values: FxHashMap::default(), floats: Floats::new(terms.is_plain()) };
    let variable = |var: Term| (name_of(terms.as_var(var).expect("it is a variable")), sort(terms.bits(var)));
    let bound: FxHashSet<Term> = prefix.iter().flat_map(|(_, vars)| vars).copied().collect();
    let mut constants = Vec::new();
    let mut bindings = Vec::new();
    for (number, term) in terms.reachable(&[formula]).into_iter().enumerate() {
        let width = terms.bits(term);
        let value = match (terms[term].op, terms.as_const(term)) {
            (_, Some(value)) if width == 1 => Value::Truth(value.bit(0).into()),
            (_, Some(value)) => Value::Word(Expr::new(Node::Word(word::wrap(value, width), width))),
            (Op::Var(var), _) => {
                if !bound.contains(&term) {
                    constants.push(Command::Constant(name_of(var), sort(width)));
                }
                Value::named(name_of(var), width)
            }
            _ => {
                let name = format!("t{number}");
                bindings.push((name.clone(), translator.operation(term).untyped()));
                Value::named(name, width)
            }
        };
        translator.values.insert(term, value);
    }
    let claim = Bool::all([translator.truth(formula)].into_iter().chain(translator.floats.axioms));
    let mut assertion = Bool::new(Node::Let(bindings, claim.untyped()));
    for (quantifier, vars) in prefix.iter().rev().filter(|(_, vars)| !vars.is_empty()) {
        let vars = vars.iter().copied().map(variable).collect();
        assertion = Expr::new(Node::Quantified(*quantifier, vars, assertion.untyped()));
    }
    let functions = translator.floats.functions.into_iter().map(|(name, from, to)| Command::Function(name, from, to));
    let mut script = Script { commands: functions.chain(constants).collect() };
    script.assert(assertion);
    script
}

fn sort(width: u32) -> Sort {
    if width == 1 { Sort::Bool } else { Sort::Bits(width) }
}

fn bit(value: u8) -> Bits {
    Expr::new(Node::Word(BigUint::from(value), 1))
}

fn indexed(name: &'static str, indices: Vec<u32>, word: &Bits) -> Bits {
    Expr::new(Node::Apply(Function::Indexed(name, indices), vec![word.untyped()]))
}

impl Value {
    fn named(name: String, width: u32) -> Value {
        if width == 1 { Value::Truth(Expr::symbol(name)) } else { Value::Word(Expr::symbol(name)) }
    }

    fn untyped(&self) -> Untyped {
        match self {
            Value::Truth(truth) => truth.untyped(),
            Value::Word(word) => word.untyped(),
        }
    }
}

impl Translator<'_> {
    fn truth(&self, term: Term) -> Bool {
        match &self.values[&term] {
            Value::Truth(truth) => truth.clone(),
            Value::Word(_) => unreachable!("a condition has one bit"),
        }
    }

    fn word(&self, term: Term) -> Bits {
        match &self.values[&term] {
            Value::Truth(truth) => truth.ite(bit(1), bit(0)),
            Value::Word(word) => word.clone(),
        }
    }

    fn operation(&mut self, term: Term) -> Value {
        if !self.terms.is_bool(term) {
            return Value::Word(self.word_operation(term));
        }
        let node = self.terms[term];
        Value::Truth(match (node.op, node.args()) {
            (Op::Not, &[a]) => !self.truth(a),
            (Op::And, &[a, b]) => self.truth(a).and(self.truth(b)),
            (Op::Or, &[a, b]) => self.truth(a).or(self.truth(b)),
            (Op::Xor, &[a, b]) => self.truth(a).xor(self.truth(b)),
            (Op::Ite, &[condition, a, b]) => self.truth(condition).ite(self.truth(a), self.truth(b)),
            (Op::Eq, &[a, b]) if self.terms.is_bool(a) => self.truth(a).equals(self.truth(b)),
            (Op::Eq, &[a, b]) => self.word(a).equals(self.word(b)),
            (Op::Ult, &[a, b]) => Expr::apply("bvult", [&self.word(a), &self.word(b)]),
            (Op::Slt, &[a, b]) => Expr::apply("bvslt", [&self.word(a), &self.word(b)]),
            _ => self.word_operation(term).equals(bit(1)),
        })
    }

    fn word_operation(&mut self, term: Term) -> Bits {
        let node = self.terms[term];
        let width = self.terms.bits(term);
        let args: Vec<Bits> = node.args().iter().map(|&arg| self.word(arg)).collect();
        let growth = || vec![width - self.terms.bits(node.args()[0])];
        let name = match node.op {
            Op::Ite => return self.truth(node.args()[0]).ite(&args[1], &args[2]),
            Op::Float(op, format) => return self.floats.operation(op, format, &args),
            Op::ZExt => return indexed("zero_extend", growth(), &args[0]),
            Op::SExt => return indexed("sign_extend", growth(), &args[0]),
            Op::Extract(offset) => {
                let low = offset.fixed().expect("offsets are fixed");
                return indexed("extract", vec![low + width - 1, low], &args[0]);
            }
            Op::Concat => "concat",
            Op::Not => "bvnot",
            Op::And => "bvand",
            Op::Or => "bvor",
            Op::Xor => "bvxor",
            Op::Add => "bvadd",
            Op::Sub => "bvsub",
            Op::Mul => "bvmul",
            Op::UDiv => "bvudiv",
            Op::URem => "bvurem",
            Op::SDiv => "bvsdiv",
            Op::SRem => "bvsrem",
            Op::Shl => "bvshl",
            Op::LShr => "bvlshr",
            Op::AShr => "bvashr",
            op => unreachable!("{op:?} is a leaf, gives a truth, or was lowered"),
        };
        Expr::apply(name, &args)
    }
}
