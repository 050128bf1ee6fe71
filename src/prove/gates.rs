//! Each operation on words as Boolean gates, for diagrams and for circuits alike.

use std::ops::Not;

use rustc_hash::FxHashMap;

use crate::term::{Op, Term, Terms};

/// The number of a gate or of a diagram's node, doubled, plus one if it is complemented. Number 0 is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bit(pub u32);

impl Bit {
    pub const FALSE: Bit = Bit(0);
    pub const TRUE: Bit = Bit(1);

    pub fn constant(truth: bool) -> Bit {
        Bit(truth.into())
    }

    pub fn number(self) -> usize {
        self.0 as usize >> 1
    }

    pub fn is_complemented(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn complement_if(self, condition: bool) -> Bit {
        Bit(self.0 ^ u32::from(condition))
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.complement_if(true)
    }
}

pub const MOST_WIDTH: u32 = 2048;

/// Lowest bit first.
pub type Word = Vec<Bit>;

pub trait Gates {
    /// `f ? g : h`, which no constant decides. Neither `f` nor `h` is complemented.
    fn choice(&mut self, f: Bit, g: Bit, h: Bit) -> Bit;

    /// Once this is true, every bit made since is meaningless.
    fn is_exhausted(&self) -> bool;

    #[inline]
    fn ite(&mut self, f: Bit, g: Bit, h: Bit) -> Bit {
        let (f, g, h) = if f.is_complemented() { (!f, h, g) } else { (f, g, h) };
        let g = if g == f || g == !f { Bit::constant(g == f) } else { g };
        let h = if h == f || h == !f { Bit::constant(h != f) } else { h };
        if f == Bit::FALSE || g == h {
            return h;
        }
        if g.0 <= 1 && h.0 <= 1 {
            return f.complement_if(h == Bit::TRUE);
        }
        let flip = h.is_complemented();
        let (g, h) = (g.complement_if(flip), h.complement_if(flip));
        self.choice(f, g, h).complement_if(flip)
    }

    fn and(&mut self, f: Bit, g: Bit) -> Bit {
        self.ite(f.min(g), f.max(g), Bit::FALSE)
    }

    fn or(&mut self, f: Bit, g: Bit) -> Bit {
        !self.and(!f, !g)
    }

    fn xor(&mut self, f: Bit, g: Bit) -> Bit {
        self.ite(f.min(g), !f.max(g), f.max(g))
    }

    fn majority(&mut self, f: Bit, g: Bit, h: Bit) -> Bit {
        let differ = self.xor(f, g);
        self.ite(differ, h, f)
    }
}

/// `term` is lowered, has no floats and is no variable. `words` has its operands.
pub fn word<G: Gates>(gates: &mut G, terms: &Terms, term: Term, words: &FxHashMap<Term, Word>) -> Word {
    let (node, width) = (&terms[term], terms.bits(term) as usize);
    if let Some(value) = terms.as_const(term) {
        return (0..width as u64).map(|bit| Bit::constant(value.bit(bit))).collect();
    }
    let [a, b, c] = std::array::from_fn(|index| node.args().get(index).map_or([].as_slice(), |arg| &words[arg]));
    let mut each =
        |combine: fn(&mut G, Bit, Bit) -> Bit| a.iter().zip(b).map(|(&a, &b)| combine(gates, a, b)).collect::<Word>();
    match node.op {
        Op::Not => inverted(a),
        Op::And => each(G::and),
        Op::Or => each(G::or),
        Op::Xor => each(G::xor),
        Op::Eq => vec![each(G::xor).into_iter().fold(Bit::TRUE, |equal, differ| gates.and(equal, !differ))],
        Op::Ite => choose(gates, a[0], b, c),
        Op::Ult => vec![less(gates, a, b)],
        Op::Slt => {
            let flipped = |word: &[Bit]| [&word[..word.len() - 1], &[!word[word.len() - 1]]].concat();
            vec![less(gates, &flipped(a), &flipped(b))]
        }
        Op::Add => add(gates, a, b, Bit::FALSE),
        Op::Sub => add(gates, a, &inverted(b), Bit::TRUE),
        Op::Mul => multiply(gates, a, b),
        Op::UDiv => divide(gates, a, b).0,
        Op::URem => divide(gates, a, b).1,
        Op::SDiv | Op::SRem => {
            let (a_negative, b_negative) = (a[width - 1], b[width - 1]);
            let (dividend, divisor) = (negate_if(gates, a_negative, a), negate_if(gates, b_negative, b));
            let ((quotient, remainder), signs_differ) =
                (divide(gates, &dividend, &divisor), gates.xor(a_negative, b_negative));
            if node.op == Op::SDiv {
                negate_if(gates, signs_differ, &quotient)
            } else {
                negate_if(gates, a_negative, &remainder)
            }
        }
        Op::Shl | Op::LShr | Op::AShr => shift(gates, node.op, a, b),
        Op::ZExt | Op::SExt => {
            let fill = if node.op == Op::SExt { a[a.len() - 1] } else { Bit::FALSE };
            a.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
        }
        Op::Extract(offset) => a[offset.fixed().expect("offsets are fixed") as usize..][..width].to_vec(),
        Op::Concat => [b, a].concat(),
        op => unreachable!("{op:?} was lowered or refused"),
    }
}

fn inverted(word: &[Bit]) -> Word {
    word.iter().map(|&bit| !bit).collect()
}

fn choose(gates: &mut impl Gates, condition: Bit, then: &[Bit], otherwise: &[Bit]) -> Word {
    then.iter().zip(otherwise).map(|(&then, &otherwise)| gates.ite(condition, then, otherwise)).collect()
}

fn less(gates: &mut impl Gates, a: &[Bit], b: &[Bit]) -> Bit {
    a.iter().zip(b).fold(Bit::FALSE, |below, (&a, &b)| gates.majority(!a, b, below))
}

fn add(gates: &mut impl Gates, a: &[Bit], b: &[Bit], mut carry: Bit) -> Word {
    let sums = a.iter().zip(b).map(|(&a, &b)| {
        let differ = gates.xor(a, b);
        let sum = gates.xor(differ, carry);
        carry = gates.ite(differ, carry, a);
        sum
    });
    sums.collect()
}

fn negate_if(gates: &mut impl Gates, condition: Bit, word: &[Bit]) -> Word {
    let flipped: Word = word.iter().map(|&bit| gates.xor(bit, condition)).collect();
    add(gates, &flipped, &vec![Bit::FALSE; word.len()], condition)
}

fn multiply(gates: &mut impl Gates, a: &[Bit], b: &[Bit]) -> Word {
    // A small negative constant has many ones, and its negation few.
    if b.len() > 2
        && b[b.len() - 2..] == [Bit::TRUE; 2]
        && b.iter().filter(|bit| **bit == Bit::TRUE).count() > b.len() / 2 + 1
    {
        let positive = negate_if(gates, Bit::TRUE, b);
        let product = shift_and_add(gates, a, &positive);
        return negate_if(gates, Bit::TRUE, &product);
    }
    shift_and_add(gates, a, b)
}

fn shift_and_add(gates: &mut impl Gates, a: &[Bit], b: &[Bit]) -> Word {
    let mut product = vec![Bit::FALSE; a.len()];
    for (place, &bit) in b.iter().enumerate().filter(|(_, bit)| **bit != Bit::FALSE) {
        let row: Word = a[..a.len() - place].iter().map(|&a| gates.and(a, bit)).collect();
        let sum = add(gates, &product[place..], &row, Bit::FALSE);
        product[place..].copy_from_slice(&sum);
        if gates.is_exhausted() {
            break;
        }
    }
    product
}

/// Long division, which by zero gives all ones and the dividend, as SMT-LIB does.
fn divide(gates: &mut impl Gates, a: &[Bit], b: &[Bit]) -> (Word, Word) {
    let (mut quotient, mut remainder) = (vec![Bit::FALSE; a.len()], vec![Bit::FALSE; a.len()]);
    for place in (0..a.len()).rev() {
        // The remainder is at most the bits taken so far, so nothing is shifted out.
        remainder.pop();
        remainder.insert(0, a[place]);
        quotient[place] = !less(gates, &remainder, b);
        let reduced = add(gates, &remainder, &inverted(b), Bit::TRUE);
        remainder = choose(gates, quotient[place], &reduced, &remainder);
        if gates.is_exhausted() {
            break;
        }
    }
    (quotient, remainder)
}

fn shift(gates: &mut impl Gates, op: Op, a: &[Bit], amount: &[Bit]) -> Word {
    let fill = if op == Op::AShr { a[a.len() - 1] } else { Bit::FALSE };
    let (stages, mut word) = (a.len().next_power_of_two().ilog2() as usize, a.to_vec());
    for (stage, &bit) in amount[..stages].iter().enumerate() {
        let from =
            |place: usize| if op == Op::Shl { place.checked_sub(1 << stage) } else { Some(place + (1 << stage)) };
        let moved: Word =
            (0..a.len()).map(|place| from(place).and_then(|from| word.get(from)).copied().unwrap_or(fill)).collect();
        word = choose(gates, bit, &moved, &word);
    }
    let too_far = amount[stages..].iter().fold(Bit::FALSE, |any, &bit| gates.or(any, bit));
    choose(gates, too_far, &vec![fill; a.len()], &word)
}
