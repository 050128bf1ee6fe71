//! The parts of a pointer, and sums of addresses in one form.

use std::collections::BTreeMap;

use num_traits::ToPrimitive;

use crate::ir::Space;
use crate::ir::memory::{ALLOCATION_BITS, AllocationId, TAG_BITS};
use crate::term::{FALSE, Op, Term, Terms, Width};

/// How many terms a sum is taken apart into.
const MOST_STEPS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub id: Term,
    pub address: Term,
    pub space: Space,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub at: Location,
    pub tag: Term,
}

/// A sum of terms with coefficients, modulo two to a width of at most 64.
#[derive(Clone, Default)]
pub struct Sum {
    parts: BTreeMap<Term, u64>,
    constant: u64,
}

/// One address less another.
pub struct Distance {
    sum: Sum,
    width: Width,
}

pub fn number(terms: &Terms, term: Term) -> Option<u64> {
    let signed = terms.as_const(term)?.to_i64()?;
    Some(signed as u64 & u64::MAX >> 64u32.saturating_sub(terms.width(term).fixed()?))
}

pub fn id_term(terms: &mut Terms, id: AllocationId) -> Term {
    terms.constant(id.0, Width::Fixed(ALLOCATION_BITS))
}

pub fn known_id(terms: &Terms, id: Term) -> Option<AllocationId> {
    number(terms, id).map(|id| AllocationId(id as u16))
}

pub fn is_local(terms: &mut Terms, id: Term) -> Term {
    terms.slice(id, ALLOCATION_BITS - 1, 1)
}

/// As [`Terms::slice`], but through any number of choices.
fn part(terms: &mut Terms, word: Term, offset: u32, width: u32, done: &mut BTreeMap<Term, Term>) -> Term {
    let Some([condition, then, otherwise]) = terms.operands(word, Op::Ite) else {
        return terms.slice(word, offset, width);
    };
    if let Some(&known) = done.get(&word) {
        return known;
    }
    let [then, otherwise] =
        [then, otherwise].map(|arm| stacker::maybe_grow(64 << 10, 1 << 20, || part(terms, arm, offset, width, done)));
    let picked = terms.ite(condition, then, otherwise);
    done.insert(word, picked);
    picked
}

impl Location {
    pub fn plus(self, terms: &mut Terms, offset: i64) -> Location {
        Location { address: terms.plus(self.address, offset), ..self }
    }

    /// If the allocation is a choice: its condition, and the location on either side of that.
    pub fn by_cases(self, terms: &mut Terms) -> Option<(Term, [Location; 2])> {
        let [condition, then, otherwise] = terms.operands(self.id, Op::Ite)?;
        let sum = Sum::of(terms, [(self.address, 1)]);
        let case = |(arm, id): (usize, Term)| {
            let chosen = |atom: Term| {
                terms.operands::<3>(atom, Op::Ite).filter(|it| it[0] == condition).map_or(atom, |it| it[arm])
            };
            let parts = sum.parts.iter().map(|(&atom, &factor)| (chosen(atom), factor));
            let mut own = Sum::of(terms, parts);
            own.constant = own.constant.wrapping_add(sum.constant);
            Location { id, address: own.term(terms, terms.width(self.address)), ..self }
        };
        Some((condition, [(1, then), (2, otherwise)].map(case)))
    }

    /// Whether it is one of so many bytes from `start`.
    pub fn is_within(self, terms: &mut Terms, start: Location, length: Term) -> Term {
        let is_same_allocation = terms.eq(self.id, start.id);
        if is_same_allocation == FALSE {
            return FALSE;
        }
        let offset = self.distance_from(terms, start).term(terms);
        let length = terms.zext(length, terms.width(offset));
        let is_within = terms.ult(offset, length);
        terms.and(is_same_allocation, is_within)
    }

    pub fn distance_from(self, terms: &mut Terms, origin: Location) -> Distance {
        let width = Width::Fixed(self.space.width.max(origin.space.width));
        let [own, other] = [self, origin].map(|at| terms.zext(at.address, width));
        Distance::between(terms, own, other)
    }
}

impl Pointer {
    pub fn of(terms: &mut Terms, bits: Term, space: Space) -> Pointer {
        let mut part = |offset: u32, width: u32| part(terms, bits, offset, width, &mut BTreeMap::new());
        let at = Location { address: part(0, space.width), id: part(space.width, ALLOCATION_BITS), space };
        Pointer { at, tag: part(space.width + ALLOCATION_BITS, TAG_BITS) }
    }

    pub fn untagged(terms: &mut Terms, at: Location) -> Pointer {
        Pointer { at, tag: terms.zero(Width::Fixed(TAG_BITS)) }
    }

    pub fn provenance(self, terms: &mut Terms) -> Term {
        terms.concat(self.tag, self.at.id)
    }

    pub fn bits(self, terms: &mut Terms) -> Term {
        let provenance = self.provenance(terms);
        terms.concat(provenance, self.at.address)
    }
}

impl Sum {
    pub fn of(terms: &Terms, parts: impl IntoIterator<Item = (Term, u64)>) -> Sum {
        let (mut sum, mut pending, mut steps) = (Sum::default(), Vec::from_iter(parts), 0);
        let mask = pending.first().map_or(0, |(term, _)| u64::MAX >> (64 - terms.bits(*term)));
        while let Some((term, factor)) = pending.pop() {
            steps += 1;
            if let Some(value) = number(terms, term) {
                sum.constant = sum.constant.wrapping_add(value.wrapping_mul(factor));
                continue;
            }
            let node = terms[term];
            let by = node.args().last().and_then(|&last| number(terms, last));
            match (node.op, node.args(), by) {
                (Op::Add, &[a, b], _) if steps < MOST_STEPS => pending.extend([(a, factor), (b, factor)]),
                (Op::Sub, &[a, b], _) if steps < MOST_STEPS => {
                    pending.extend([(a, factor), (b, factor.wrapping_neg())])
                }
                (Op::Mul, &[a, _], Some(by)) => pending.push((a, factor.wrapping_mul(by))),
                (Op::Shl, &[a, _], Some(by @ ..64)) => pending.push((a, factor << by)),
                _ => {
                    let own = sum.parts.entry(term).or_default();
                    *own = own.wrapping_add(factor) & mask;
                }
            }
        }
        sum.parts.retain(|_, factor| *factor != 0);
        sum
    }

    /// The same for equal sums, with the constant outermost.
    pub fn term(&self, terms: &mut Terms, width: Width) -> Term {
        let zero = terms.zero(width);
        let total = self.parts.iter().fold(zero, |total, (&atom, &factor)| {
            let factor = terms.constant(factor, width);
            let (is_negative, opposite) = (terms.is_negative(factor), terms.neg(factor));
            let subtracts = is_negative == crate::term::TRUE;
            let product = terms.mul(atom, if subtracts { opposite } else { factor });
            if subtracts { terms.sub(total, product) } else { terms.add(total, product) }
        });
        let constant = terms.constant(self.constant, width);
        terms.add(total, constant)
    }
}

impl Distance {
    pub fn between(terms: &Terms, address: Term, origin: Term) -> Distance {
        Distance { sum: Sum::of(terms, [(address, 1), (origin, u64::MAX)]), width: terms.width(address) }
    }

    /// As a signed number.
    pub fn known(&self) -> Option<i64> {
        let unused = 64 - self.width.fixed()?;
        self.sum.parts.is_empty().then_some((self.sum.constant as i64) << unused >> unused)
    }

    pub fn mentions(&self, atom: Term) -> bool {
        self.sum.parts.contains_key(&atom)
    }

    pub fn term(&self, terms: &mut Terms) -> Term {
        self.sum.term(terms, self.width)
    }

    /// It is the same term whichever of the two addresses was taken from the other.
    pub fn equals(&self, terms: &mut Terms, wanted: i64) -> Term {
        let top = self.width.fixed().expect("addresses have a fixed width") - 1;
        let sign = if self.sum.parts.values().next().is_some_and(|first| first >> top == 1) { u64::MAX } else { 1 };
        let parts = Sum::of(terms, self.sum.parts.iter().map(|(&atom, &factor)| (atom, factor.wrapping_mul(sign))));
        let varying = parts.term(terms, self.width);
        terms.equals(varying, (wanted as u64).wrapping_sub(self.sum.constant).wrapping_mul(sign))
    }
}
