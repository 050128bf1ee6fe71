//! A formula as a circuit, which runs on many inputs at once: one in each bit of a machine word.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::answer::GaveUp;
use super::budget::Budget;
use super::gates::{self, Bit, Gates, Word};
use super::transform::lower::lower;
use super::transform::opaque::has_floats;
use crate::ir::Work;
use crate::term::{Assignment, Term, Terms, Var};

/// The values of one wire on a block of inputs that differ only in their first `BLOCK_BITS` bits.
type Block = [u64; 1 << (BLOCK_BITS - 6)];
const BLOCK_BITS: usize = 10;
const MOST_INPUT_BITS: usize = 36;
const MOST_GATES: usize = 50_000;

/// Wire 0 is false. The inputs come next, and then the gates.
pub struct Circuit {
    /// A variable, and one of its bits.
    inputs: Vec<(Var, u32)>,
    /// The condition and the arms of each.
    gates: IndexSet<[Bit; 3], FxBuildHasher>,
    output: Bit,
    most_gates: usize,
}

impl Gates for Circuit {
    fn choice(&mut self, f: Bit, g: Bit, h: Bit) -> Bit {
        Work::DiagramStep.charge(1);
        if self.is_exhausted() {
            return Bit::FALSE;
        }
        wire(1 + self.inputs.len() + self.gates.insert_full([f, g, h]).0)
    }

    fn is_exhausted(&self) -> bool {
        self.gates.len() >= self.most_gates
    }
}

fn wire(number: usize) -> Bit {
    Bit((number as u32) << 1)
}

impl Circuit {
    /// `None` if the formula has floats, or if trying every input would take more than `most_work` nanoseconds.
    pub fn of(terms: &mut Terms, formula: Term, most_work: u64) -> Option<Circuit> {
        let vars = terms.vars_in(&[formula]);
        let bits: usize = vars.iter().map(|&var| terms.bits(var) as usize).sum();
        if bits > MOST_INPUT_BITS || has_floats(terms, formula) {
            return None;
        }
        let most_gates = (most_work / Work::GateOnBlock as u64) >> bits.saturating_sub(BLOCK_BITS);
        let mut circuit = Circuit {
            inputs: Vec::new(),
            gates: IndexSet::default(),
            output: Bit::FALSE,
            most_gates: MOST_GATES.min(most_gates as usize),
        };
        let mut words: FxHashMap<Term, Word> = FxHashMap::default();
        for term in vars {
            let (var, first) = (terms.as_var(term)?, 1 + circuit.inputs.len());
            circuit.inputs.extend((0..terms.bits(term)).map(|bit| (var, bit)));
            words.insert(term, (first..=circuit.inputs.len()).map(wire).collect());
        }
        let formula = lower(terms, formula);
        for term in terms.reachable(&[formula]).into_iter().filter(|&term| terms.as_var(term).is_none()) {
            // A product of wide words takes long to build even where no gate comes of it.
            if terms.bits(term) > gates::MOST_WIDTH {
                return None;
            }
            let word = gates::word(&mut circuit, terms, term, &words);
            if circuit.is_exhausted() {
                return None;
            }
            words.insert(term, word);
        }
        Some(Circuit { output: words[&formula][0], ..circuit })
    }

    /// The first input on which the output is true, if there is one.
    pub fn first_model(&self, budget: &Budget) -> Result<Option<Assignment>, GaveUp> {
        let mut wires = vec![Block::default(); 1 + self.inputs.len() + self.gates.len()];
        for (position, block) in wires[1..=self.inputs.len()].iter_mut().enumerate().take(BLOCK_BITS) {
            for number in (0..1 << BLOCK_BITS).filter(|number| number >> position & 1 == 1) {
                block[number / 64] |= 1 << (number % 64);
            }
        }
        for first in (0..1u64 << self.inputs.len()).step_by(1 << BLOCK_BITS) {
            if budget.is_spent() {
                return Err(GaveUp::Time);
            }
            for position in BLOCK_BITS..self.inputs.len() {
                wires[1 + position].fill(all_if(first >> position & 1 == 1));
            }
            self.run(&mut wires);
            let output = read(&wires, self.output);
            if let Some(word) = output.iter().position(|&word| word != 0) {
                return Ok(Some(self.assignment(first + 64 * word as u64 + u64::from(output[word].trailing_zeros()))));
            }
        }
        Ok(None)
    }

    fn run(&self, wires: &mut [Block]) {
        Work::GateOnBlock.charge(self.gates.len());
        for (number, &[f, g, h]) in (1 + self.inputs.len()..).zip(&self.gates) {
            let (f, g, h) = (&wires[f.number()], read(wires, g), &wires[h.number()]);
            wires[number] = std::array::from_fn(|word| f[word] & g[word] | !f[word] & h[word]);
        }
    }

    fn assignment(&self, number: u64) -> Assignment {
        let mut model = Assignment::default();
        for (position, &(var, bit)) in self.inputs.iter().enumerate() {
            model.entry(var).or_default().set_bit(bit.into(), number >> position & 1 == 1);
        }
        model
    }
}

fn all_if(condition: bool) -> u64 {
    if condition { u64::MAX } else { 0 }
}

fn read(wires: &[Block], bit: Bit) -> Block {
    wires[bit.number()].map(|word| word ^ all_if(bit.is_complemented()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Domain;
    use crate::prove::tests::budget;
    use crate::term::Width;

    #[test]
    fn the_one_input_that_factors_a_number_is_found_in_any_block() {
        let factors = |product: u32| {
            let mut terms = Terms::new(Domain::default());
            let vars = [0; 2].map(|_| terms.fresh(Width::Fixed(11)));
            let [a, b] = vars.map(|var| terms.zext(var, Width::Fixed(22)));
            let (own, wanted) = (terms.mul(a, b), terms.constant_like(product, a));
            let parts = [terms.eq(own, wanted), terms.ule(a, b)];
            let formula = terms.all(parts);
            let model = Circuit::of(&mut terms, formula, 1 << 30).unwrap().first_model(&budget(1000)).unwrap()?;
            Some(vars.map(|var| u32::try_from(&model[&terms.as_var(var).unwrap()]).unwrap()))
        };
        let found = [1, 2029 * 2039, 2047 * 2047, 3 * 2053].map(factors);
        assert_eq!(found, [Some([1, 1]), Some([2029, 2039]), Some([2047, 2047]), None]);
    }
}
