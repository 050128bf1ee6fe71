//! Random formulas with a planted model.
//!
//! Many true comparisons pin the words down, so a wrong axiom soon contradicts them.

use num_bigint::BigUint;

use super::pick;
use crate::ir::{Condition, Domain, Relation, Size, SizeKind, word};
use crate::term::{Assignment, Op, Overflow, Program, Term, Terms, Width};

/// Builds each term twice: simplified at symbolic widths, and as it is at the planted ones.
pub struct Planter<'r> {
    pub rng: &'r mut fastrand::Rng,
    pub terms: Terms,
    raw: Terms,
    pub typing: Vec<u32>,
    pub model: Assignment,
    /// The two widths, and the words of each so far.
    words: [(Size, Vec<(Term, Term)>); 2],
    operations: Vec<Op>,
}

impl Planter<'_> {
    pub fn new(rng: &mut fastrand::Rng) -> Planter<'_> {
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
        let word = match self.rng.u8(0..if depth == 0 { 8 } else { 31 }) {
            0..5 => *pick(self.rng, &self.words[kind].1),
            5 | 6 => {
                let value = *pick(self.rng, &[0, 0, 1, 1, -1, -1, 2, 3, 4, -2, 5, 8]);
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
            17 => return (self.terms.sign_bit(widths.0), self.raw.sign_bit(widths.1)),
            18 => {
                let (op, truth) = (*pick(self.rng, &[Op::ZExt, Op::SExt]), self.atom(depth - 1));
                self.build(op, &[truth], widths)
            }
            19 | 20 if kind == 1 && self.typing.len() == 1 => {
                let halves = [(); 2].map(|()| self.word(0, depth - 1));
                self.build(Op::Concat, &halves, widths)
            }
            // The lengths that masks are made from.
            21 => {
                let (op, word) = (*pick(self.rng, &[Op::Ctlz, Op::Ctlz, Op::Cttz, Op::Ctpop]), self.word(kind, 0));
                let size = self.words[kind].0.plus(self.rng.i64(-1..=0));
                let (count, whole) = (self.build(op, &[word], widths), self.number(size, kind));
                if self.rng.bool() { count } else { self.build(Op::Sub, &[whole, count], widths) }
            }
            22 => {
                let (op, value) = (*pick(self.rng, &self.operations[..]), *pick(self.rng, &[0, 1, -1, 2, 4]));
                let op = if op == Op::Ite || arity(op) == 1 { Op::Sub } else { op };
                let mut args = [self.word(kind, depth - 1), self.number(Size::of(value), kind)];
                self.rng.shuffle(&mut args);
                self.build(op, &args, widths)
            }
            _ => {
                let op = *pick(self.rng, &self.operations);
                let condition = (op == Op::Ite).then(|| self.atom(depth - 1));
                let args: Vec<_> =
                    condition.into_iter().chain((0..arity(op)).map(|_| self.word(kind, depth - 1))).collect();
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
        if self.rng.u8(0..12) == 0 {
            let top = self.terms.intern_size(&self.words[kind].0.plus(-1));
            let offset = *pick(self.rng, &[Width::Fixed(0), top]);
            return self.build(Op::Extract(offset), &[a], (Width::BOOL, Width::BOOL));
        }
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

    pub fn formula(&mut self) -> Term {
        let atoms = (0..self.rng.usize(2..7)).map(|_| {
            let (atom, raw) = self.atom(2);
            if self.value(raw).bit(0) { atom } else { self.terms.not(atom) }
        });
        let atoms: Vec<Term> = atoms.collect();
        self.terms.all(atoms)
    }
}

/// Not counting a condition.
fn arity(op: Op) -> usize {
    if matches!(op, Op::Not | Op::Ctlz | Op::Cttz | Op::Ctpop | Op::BitReverse) { 1 } else { 2 }
}
