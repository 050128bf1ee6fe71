//! Formulas with a planted model. The simplifier must keep it, and no prover may deny it.
//!
//! Many true comparisons pin the words down, so a wrong axiom soon contradicts them.

use num_bigint::BigUint;

use super::{budget, for_seeds, pick};
use crate::ir::{Condition, Domain, FloatFormat, Relation, Rounding, Size, SizeKind, word};
use crate::prove::cases::Case;
use crate::prove::{every, fixed};
use crate::term::{Assignment, FloatOp, Op, Overflow, Program, Term, Terms, Width};

/// Builds each term twice: simplified at symbolic widths, and as it is at the planted ones.
struct Planter<'r> {
    rng: &'r mut fastrand::Rng,
    terms: Terms,
    raw: Terms,
    typing: Vec<u32>,
    model: Assignment,
    /// The two widths, and the words of each so far.
    words: [(Size, Vec<(Term, Term)>); 2],
    operations: Vec<Op>,
}

impl Planter<'_> {
    fn new(rng: &mut fastrand::Rng) -> Planter<'_> {
        use Op::*;
        let mut domain = Domain::default();
        let (narrow, is_double) = (domain.declare("N".to_owned(), SizeKind::Width), rng.bool());
        let mut typing = vec![*pick(rng, &[1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 13, 65])];
        let wide = if is_double { narrow.times(2) } else { domain.declare("M".to_owned(), SizeKind::Width) };
        typing.extend((!is_double).then(|| typing[0] + rng.u32(1..5)));
        domain.conditions = vec![
            Condition::above(&wide, &narrow),
            Condition::at_least(&narrow, &crate::ir::Size::of(rng.u32(1..=typing[0]))),
        ];
        if typing[0].is_power_of_two() && rng.bool() {
            domain.conditions.push(Condition { size: narrow.clone(), relation: Relation::PowerOfTwo });
        }
        let families: [&[Op]; 5] = [
            &[Not, And, Or, Xor, Ite],
            &[Add, Sub],
            &[Shl, LShr, AShr, Shl],
            &[Mul, UDiv, URem, SDiv, SRem],
            &[Ctlz, Cttz, Ctpop, BitReverse],
        ];
        let operations = families.into_iter().filter(|_| rng.bool()).flatten().copied().chain([Add, And]).collect();
        let words = [(narrow, Vec::new()), (wide, Vec::new())];
        let mut planter = Planter {
            rng,
            terms: Terms::new(domain),
            raw: Terms::new(Domain::default()),
            typing,
            model: Assignment::default(),
            words,
            operations,
        };
        for kind in [0, 0, 0, 1] {
            let (symbolic, fixed) = planter.widths(kind);
            let pair = (planter.terms.fresh(symbolic), planter.raw.fresh(fixed));
            planter
                .model
                .insert(planter.terms.as_var(pair.0).unwrap(), word::corner(planter.rng, fixed.fixed().unwrap()));
            planter.words[kind].1.push(pair);
        }
        planter
    }

    fn widths(&mut self, kind: usize) -> (Width, Width) {
        (self.terms.intern_size(&self.words[kind].0), Width::Fixed(self.words[kind].0.eval(&self.typing) as u32))
    }

    fn build(&mut self, op: Op, args: &[(Term, Term)], (symbolic, fixed): (Width, Width)) -> (Term, Term) {
        let (simplified, raw): (Vec<Term>, Vec<Term>) = args.iter().copied().unzip();
        let raw_op = if let Op::Extract(offset) = op {
            Op::Extract(Width::Fixed(self.terms.size(offset).eval(&self.typing) as u32))
        } else {
            op
        };
        (self.terms.apply(op, &simplified, symbolic), self.raw.unsimplified(raw_op, &raw, fixed))
    }

    fn number(&mut self, size: Size, kind: usize) -> (Term, Term) {
        let (symbolic, fixed) = self.widths(kind);
        (self.terms.number(&size, symbolic), self.raw.constant(size.eval(&self.typing), fixed))
    }

    fn word(&mut self, kind: usize, depth: u32) -> (Term, Term) {
        let widths = self.widths(kind);
        let word = match self.rng.u8(0..if depth == 0 { 8 } else { 24 }) {
            0..5 => *pick(self.rng, &self.words[kind].1),
            5 | 6 => {
                let value = *pick(self.rng, &[0, 1, 1, -1, -1, 2, 3, 4, -2, 5, 8]);
                return self.number(Size::of(value), kind);
            }
            7 => {
                let size = self.words[self.rng.usize(0..=kind)].0.plus(self.rng.i64(-1..=0));
                return self.number(size, kind);
            }
            8 | 9 if kind == 1 => {
                let (op, narrow) = (*pick(self.rng, &[Op::ZExt, Op::SExt]), self.word(0, depth - 1));
                self.build(op, &[narrow], widths)
            }
            8 | 9 => {
                let gap = self.terms.intern_size(&(&self.words[1].0 - &self.words[0].0));
                let (offset, wide) =
                    (*pick(self.rng, &[Width::Fixed(0), Width::Fixed(1), gap]), self.word(1, depth - 1));
                self.build(Op::Extract(offset), &[wide], widths)
            }
            // The idioms that the provers look for: masks, powers, and shifting there and back.
            10 | 11 => {
                let (value, amount) = (*pick(self.rng, &[1, -1]), self.word(kind, depth - 1));
                let (op, base) = (*pick(self.rng, &[Op::Shl, Op::Shl, Op::LShr]), self.number(Size::of(value), kind));
                self.build(op, &[base, amount], widths)
            }
            12 => {
                let (word, amount) = (self.word(kind, depth - 1), self.word(kind, 0));
                let [there, back] = *pick(
                    self.rng,
                    &[[Op::Shl, Op::LShr], [Op::Shl, Op::AShr], [Op::LShr, Op::Shl], [Op::AShr, Op::Shl]],
                );
                let shifted = self.build(there, &[word, amount], widths);
                self.words[kind].1.push(word);
                self.build(back, &[shifted, amount], widths)
            }
            13 => {
                let (word, minus_one) = (self.word(kind, 0), self.number(Size::of(-1), kind));
                let less = self.build(Op::Add, &[word, minus_one], widths);
                self.build(Op::And, &[word, less], widths)
            }
            14 => {
                let size = pick(self.rng, &self.words).0.plus(self.rng.i64(-1..=0));
                let (op, args) =
                    (*pick(self.rng, &[Op::And, Op::URem]), [self.word(kind, depth - 1), self.number(size, kind)]);
                self.build(op, &args, widths)
            }
            // Arithmetic on narrow words at the bottom or the top of wide ones.
            15 | 16 if kind == 1 => {
                let (extend, is_raised) = (*pick(self.rng, &[Op::ZExt, Op::SExt]), self.rng.bool());
                let gap = self.number(&self.words[1].0 - &self.words[0].0, 1);
                let args = [(); 2].map(|()| {
                    let narrow = self.word(0, 0);
                    let wide = self.build(extend, &[narrow], widths);
                    if is_raised { self.build(Op::Shl, &[wide, gap], widths) } else { wide }
                });
                self.words[1].1.extend(args);
                let op = *pick(self.rng, &[Op::Add, Op::Sub, Op::Mul]);
                self.build(op, &args, widths)
            }
            _ => {
                let op = *pick(self.rng, &self.operations);
                let arity =
                    if matches!(op, Op::Not | Op::Ctlz | Op::Cttz | Op::Ctpop | Op::BitReverse) { 1 } else { 2 };
                let condition = (op == Op::Ite).then(|| self.atom(depth - 1));
                let args: Vec<_> =
                    condition.into_iter().chain((0..arity).map(|_| self.word(kind, depth - 1))).collect();
                self.build(op, &args, widths)
            }
        };
        self.words[kind].1.push(word);
        word
    }

    fn value(&self, raw: Term) -> BigUint {
        Program::new(&self.raw, &[raw]).run_on(&self.model).value(raw).clone()
    }

    fn atom(&mut self, depth: u32) -> (Term, Term) {
        use Overflow::*;
        let kind = usize::from(self.rng.u8(0..4) == 0);
        let (a, mut b) = (self.word(kind, depth), self.word(kind, depth.min(1)));
        let overflow = Op::Overflows(*pick(self.rng, &[UAdd, SAdd, SSub, UMul, SMul]));
        let op = *pick(self.rng, &[Op::Eq, Op::Eq, Op::Eq, Op::Ult, Op::Slt, overflow]);
        // An equation that holds says far more than one that does not.
        let small = [0, 1, -1].map(|value| self.number(Size::of(value), kind));
        if op == Op::Eq && self.rng.u8(0..4) > 0 {
            b = self.words[kind]
                .1
                .iter()
                .chain(&small)
                .copied()
                .find(|other| other.0 != a.0 && self.value(other.1) == self.value(a.1))
                .unwrap_or(b);
        }
        self.build(op, &[a, b], (Width::BOOL, Width::BOOL))
    }

    fn formula(&mut self) -> Term {
        let atoms = (0..self.rng.usize(2..7)).map(|_| {
            let (atom, raw) = self.atom(2);
            if self.value(raw).bit(0) { atom } else { self.terms.not(atom) }
        });
        let atoms: Vec<Term> = atoms.collect();
        self.terms.all(atoms)
    }
}

fn show(terms: &mut Terms, formula: Term) -> String {
    crate::prove::smt::script(terms, formula, &[])
}

#[test]
fn the_simplifier_keeps_a_planted_model() {
    for_seeds(1, |rng| {
        for _ in 0..10 {
            let mut planter = Planter::new(rng);
            let formula = planter.formula();
            let (mut terms, roots) = planter.terms.at(&planter.typing, &[formula]);
            let lowered = crate::prove::lower::lower(&mut terms, roots[0]);
            let unsigned = crate::prove::lower::unsigned_divisions(&mut terms, lowered);
            assert!(
                Program::new(&terms, &[unsigned]).run_on(&planter.model).holds(unsigned),
                "seed {}: {:?}",
                planter.rng.get_seed(),
                planter.typing
            );
            let case = Case::of(&mut planter.terms, formula);
            let restated = every::RESTATEMENTS.map(|restate| restate(&mut planter.terms, formula));
            let (terms, roots) = planter.terms.at(&planter.typing, &[&restated[..], &[case.formula]].concat());
            let mut program = Program::new(&terms, &roots);
            program.run_on(&planter.model);
            assert_eq!(roots.iter().position(|&root| !program.holds(root)), None, "at {:?}", planter.typing);
        }
        []
    });
}

#[test]
fn no_prover_denies_a_planted_model() {
    for_seeds(5, |rng| {
        let mut planter = Planter::new(rng);
        let formula = planter.formula();
        let (mut terms, roots) = planter.terms.at(&planter.typing, &[formula]);
        for (name, refutes) in every::each_prover() {
            assert!(
                !refutes(&mut planter.terms, formula, &budget(40)),
                "{name} at {:?} {:?}:\n{}",
                planter.typing,
                planter.model,
                show(&mut terms, roots[0])
            );
        }
        for (name, refutes) in fixed::each_method().into_iter().chain(every::each_prover().into_iter().take(1)) {
            assert!(
                !refutes(&mut terms, roots[0], &budget(40)),
                "{name}, fixed, {:?}:\n{}",
                planter.model,
                show(&mut terms, roots[0])
            );
        }
        []
    });
}

/// This is also what holds Z3's floats and ours to the same results.
#[test]
fn z3_and_the_float_facts_agree_with_ieee_arithmetic() {
    for_seeds(5, |rng| {
        use FloatOp::*;
        let (format, other) = (*pick(rng, &FloatFormat::ALL), *pick(rng, &FloatFormat::ALL));
        let rounding = *pick(
            rng,
            &[Rounding::NearestEven, Rounding::NearestAway, Rounding::Down, Rounding::Up, Rounding::TowardZero],
        );
        let signed = rng.bool();
        let op =
            *pick(rng, &[Add, Add, Mul, Div, Rem, Fma, Sqrt, Round(rounding), ConvertFrom(other), FromInt { signed }]);
        let format = if op == Rem { FloatFormat::Half } else { format };
        let mut terms = Terms::new(Domain::default());
        let width = rng.u32(1..200);
        let values: Vec<(BigUint, u32)> = match op {
            FromInt { .. } => vec![(word::corner(rng, width), width)],
            ConvertFrom(from) => vec![(from.corner(rng).into(), from.width())],
            _ => (0..[Sqrt, Round(rounding), Fma].iter().position(|it| *it == op).map_or(2, |at| [1, 1, 3][at]))
                .map(|_| (format.corner(rng).into(), format.width()))
                .collect(),
        };
        let vars: Vec<Term> = values.iter().map(|(_, width)| terms.fresh(Width::Fixed(*width))).collect();
        let constants: Vec<Term> =
            values.iter().map(|(value, width)| terms.constant(value.clone(), Width::Fixed(*width))).collect();
        let mut facts: Vec<Term> =
            vars.iter().zip(&constants).map(|(&var, &constant)| terms.eq(var, constant)).collect();
        for negates in [false, op == Add] {
            let [open, known] = [&vars, &constants].map(|args| {
                let args: Vec<Term> =
                    args.iter().map(|&arg| if negates { terms.float_neg(arg) } else { arg }).collect();
                terms.float(op, format, &args)
            });
            facts.push(terms.eq(open, known));
        }
        let formula = terms.all(facts);
        for (name, refutes) in fixed::each_method() {
            assert!(!refutes(&mut terms, formula, &budget(300)), "{name}: {op:?} {format:?} {values:x?}");
        }
        []
    });
}

/// At i1, 3 is -1 and has one bit set, so `x = 0` is a model.
#[test]
fn a_signed_constant_may_wrap_twice() {
    let mut domain = Domain::default();
    let sizes = ["N", "M"].map(|name| domain.declare(name.to_owned(), SizeKind::Width));
    domain.conditions = vec![Condition::above(&sizes[1], &sizes[0])];
    let mut terms = Terms::new(domain);
    let [narrow, wide] = sizes.map(|size| terms.intern_size(&size));
    let x = terms.fresh(narrow);
    let (three, extended) = (terms.constant_like(3, x), terms.unsimplified(Op::SExt, &[x], wide));
    let (ones, zeros) = (terms.unary(Op::Ctpop, three), terms.unary(Op::Ctlz, extended));
    let (flipped, is_full) = (terms.not(ones), terms.equals(zeros, -1));
    let parts = [terms.eq(x, flipped), terms.equals(x, 0), terms.not(is_full)];
    let formula = terms.all(parts);
    for (name, refutes) in every::each_prover() {
        assert!(!refutes(&mut terms, formula, &budget(1000)), "{name}");
    }
}

/// Five different words need three bits, and at i1 and i2 there are not so many.
#[test]
fn tokens_leave_room_for_every_word_to_differ() {
    let mut domain = Domain::default();
    let size = domain.declare("N".to_owned(), SizeKind::Width);
    for count in 2..7 {
        let mut terms = Terms::new(domain.clone());
        let width = terms.intern_size(&size);
        let words: Vec<Term> = (0..count).map(|_| terms.fresh(width)).collect();
        let pairs = (0..count).flat_map(|first| (0..first).map(move |second| (first, second)));
        let differences: Vec<Term> = pairs.map(|(first, second)| terms.ne(words[first], words[second])).collect();
        let formula = terms.all(differences);
        assert!(every::refute(&mut terms, formula, &budget(500)).is_none(), "{count}");
    }
}
