//! Terms at fixed widths as SMT-LIB.

use std::collections::BTreeSet;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::ir::{FloatFormat, Rounding, word};
use crate::prove::lower::lower;
use crate::term::{FloatOp, Op, Term, Terms};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantifier {
    ForAll,
    Exists,
}

struct Printer<'t> {
    terms: &'t Terms,
    names: FxHashMap<Term, String>,
    functions: BTreeSet<String>,
    /// What the functions that stand in for `fp.to_ieee_bv` must satisfy.
    axioms: Vec<String>,
}

/// Declares the free variables of `formula`, and asserts it under `prefix`, outermost first.
pub fn script(terms: &mut Terms, formula: Term, prefix: &[(Quantifier, Vec<Term>)]) -> String {
    let formula = lower(terms, formula);
    let mut printer = Printer { terms, names: FxHashMap::default(), functions: BTreeSet::new(), axioms: Vec::new() };
    let (mut declarations, mut body, mut depth) = (String::new(), String::from("(assert"), 1);
    let binding = |var: Term| format!("v{}", terms.as_var(var).expect("only variables are bound").0);
    for (quantifier, vars) in prefix.iter().filter(|(_, vars)| !vars.is_empty()) {
        let bound: String = vars.iter().map(|&var| format!("({} {})", binding(var), sort(terms.bits(var)))).collect();
        write!(body, "\n ({} ({bound})", if *quantifier == Quantifier::ForAll { "forall" } else { "exists" }).ok();
        depth += 1;
    }
    for (number, term) in terms.reachable(&[formula]).into_iter().enumerate() {
        let width = terms.bits(term);
        let name = match (terms[term].op, terms.as_const(term)) {
            (_, Some(value)) if width == 1 => value.bit(0).to_string(),
            (_, Some(value)) => format!("(_ bv{} {width})", word::wrap(value, width)),
            (Op::Var(_), _) => {
                if !prefix.iter().any(|(_, vars)| vars.contains(&term)) {
                    writeln!(declarations, "(declare-const {} {})", binding(term), sort(width)).ok();
                }
                binding(term)
            }
            _ => {
                write!(body, "\n (let ((t{number} {}))", printer.expression(term)).ok();
                depth += 1;
                format!("t{number}")
            }
        };
        printer.names.insert(term, name);
    }
    let functions: String = printer.functions.iter().map(String::as_str).collect();
    let claim = &printer.names[&formula];
    let claim = if printer.axioms.is_empty() {
        claim.clone()
    } else {
        format!("(and {claim}\n {})", printer.axioms.join("\n "))
    };
    format!("{functions}{declarations}{body}\n {claim}{}\n", ")".repeat(depth))
}

/// A word of one bit is a `Bool`.
fn sort(width: u32) -> String {
    if width == 1 { "Bool".to_owned() } else { format!("(_ BitVec {width})") }
}

impl Printer<'_> {
    fn word(&self, term: Term) -> String {
        if self.terms.is_bool(term) {
            format!("(ite {} #b1 #b0)", self.names[&term])
        } else {
            self.names[&term].clone()
        }
    }

    fn expression(&mut self, term: Term) -> String {
        let (node, width) = (self.terms[term], self.terms.bits(term));
        let on_bools = match node.op {
            Op::Ite => Some("ite"),
            Op::Eq => Some("="),
            _ if width > 1 => None,
            Op::Not => Some("not"),
            Op::And => Some("and"),
            Op::Or => Some("or"),
            Op::Xor => Some("xor"),
            _ => None,
        };
        if let Some(name) = on_bools {
            return format!(
                "({name} {})",
                node.args().iter().map(|arg| self.names[arg].as_str()).collect::<Vec<_>>().join(" ")
            );
        }
        let args: Vec<String> = node.args().iter().map(|&arg| self.word(arg)).collect();
        let name = match node.op {
            Op::Float(op, format) => return self.float(op, format, &args),
            Op::ZExt => format!("(_ zero_extend {})", width - self.terms.bits(node.args()[0])),
            Op::SExt => format!("(_ sign_extend {})", width - self.terms.bits(node.args()[0])),
            Op::Extract(offset) => {
                offset.fixed().map(|low| format!("(_ extract {} {low})", low + width - 1)).expect("offsets are fixed")
            }
            Op::Concat => "concat".to_owned(),
            // The rest have SMT-LIB's names.
            op => format!("bv{op:?}").to_lowercase(),
        };
        let applied = format!("({name} {})", args.join(" "));
        if width == 1 && !matches!(node.op, Op::Ult | Op::Slt) { format!("(= {applied} #b1)") } else { applied }
    }

    fn float(&mut self, op: FloatOp, format: FloatFormat, args: &[String]) -> String {
        let to_fp = |format: FloatFormat, name: &str| {
            format!("(_ {name} {} {})", format.exponent_bits(), format.fraction_bits() + 1)
        };
        let from = if let FloatOp::ConvertFrom(from) = op { from } else { format };
        let floats: Vec<String> = args.iter().map(|arg| format!("({} {arg})", to_fp(from, "to_fp"))).collect();
        let all = floats.join(" ");
        let result = match op {
            FloatOp::Approximate(flags) => {
                let name = format!("{}.{}", flags.words().join("."), format.name());
                self.functions.insert(format!("(declare-fun {name} ({0}) {0})\n", sort(format.width())));
                return format!("({name} {})", args[0]);
            }
            FloatOp::Add => format!("(fp.add RNE {all})"),
            FloatOp::Mul => format!("(fp.mul RNE {all})"),
            FloatOp::Div => format!("(fp.div RNE {all})"),
            FloatOp::Fma => format!("(fp.fma RNE {all})"),
            FloatOp::Sqrt => format!("(fp.sqrt RNE {all})"),
            // IEEE's remainder rounds the quotient to nearest, where `fmod` truncates it.
            FloatOp::Rem => format!(
                "(let ((d (fp.abs {1}))) (let ((r (fp.rem (fp.abs {0}) d))) \
                 (let ((m (fp.abs (ite (fp.lt r (fp.neg r)) (fp.add RNE r d) r)))) (ite (fp.isNegative {0}) (fp.neg m) m))))",
                floats[0], floats[1]
            ),
            FloatOp::Round(rounding) => {
                let mode = match rounding {
                    Rounding::NearestEven => "RNE",
                    Rounding::NearestAway => "RNA",
                    Rounding::Down => "RTN",
                    Rounding::Up => "RTP",
                    Rounding::TowardZero => "RTZ",
                };
                format!("(fp.roundToIntegral {mode} {all})")
            }
            FloatOp::ConvertFrom(_) => format!("({} RNE {all})", to_fp(format, "to_fp")),
            FloatOp::FromInt { signed } => {
                format!("({} RNE {})", to_fp(format, if signed { "to_fp" } else { "to_fp_unsigned" }), args[0])
            }
        };
        let mut to_bits = "fp.to_ieee_bv".to_owned();
        // That is Z3's own. The standard has only the other direction.
        if self.terms.is_plain() {
            to_bits = format!("bits.{}", format.name());
            self.functions.insert(format!(
                "(declare-fun {to_bits} ({}) {})\n",
                to_fp(format, "FloatingPoint"),
                sort(format.width())
            ));
            self.axioms.push(format!("(let ((f {result})) (= ({} ({to_bits} f)) f))", to_fp(format, "to_fp")));
        }
        // SMT-LIB has a single NaN, whose bits are unspecified.
        let nan = format!("(_ bv{} {})", format.preferred_nan(), format.width());
        format!("(let ((f {result})) (ite (fp.isNaN f) {nan} ({to_bits} f)))")
    }
}
