//! Names for the points at which a run is free to choose, so that the interpreter can
//! repeat the choices in a solver's model.

use num_bigint::BigUint;

/// A 128-bit hash of the path that leads to a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ChoiceId(u64, u64);

impl ChoiceId {
    /// Where the paths of reads start.
    pub const ROOT: ChoiceId = ChoiceId(0, 0);
    /// Where the choices start that are made once per run, whoever reads the result.
    pub const ONCE: ChoiceId = ChoiceId(1, 1);

    /// The run of node `index` in the body at this site.
    pub fn node(self, index: usize) -> ChoiceId {
        self.step(1, index as u64)
    }

    /// The read of operand `index` by the node at this site.
    pub fn operand(self, index: usize) -> ChoiceId {
        self.step(2, index as u64)
    }

    pub fn lane(self, index: usize) -> ChoiceId {
        self.step(3, index as u64)
    }

    /// One of the several choices that an operation makes.
    pub fn slot(self, index: usize) -> ChoiceId {
        self.step(4, index as u64)
    }

    /// The exit of block `index`.
    pub fn exit(self, index: usize) -> ChoiceId {
        self.step(5, index as u64)
    }

    /// The second read, which tells whether a value is undef.
    pub fn again(self) -> ChoiceId {
        self.step(6, 0)
    }

    /// What the outside world answers to a run's call number `index`, made to `callee`.
    pub fn call(index: usize, callee: &str) -> ChoiceId {
        callee.bytes().fold(ChoiceId::ROOT.step(7, index as u64), |site, byte| site.step(8, byte.into()))
    }

    /// What `callee` answers whenever it is asked with these lanes, of which `None` is poison.
    pub fn query<'l>(callee: &str, lanes: impl Iterator<Item = Option<&'l BigUint>>) -> ChoiceId {
        lanes.fold(ChoiceId::call(usize::MAX, callee), |site, lane| {
            let digits = lane.into_iter().flat_map(BigUint::iter_u32_digits);
            digits.fold(site.step(9, lane.is_some().into()), |site, digit| site.step(10, digit.into()))
        })
    }

    /// The read of what node `index` has stored, by the reader of memory at this site.
    pub fn stored(self, index: usize) -> ChoiceId {
        self.step(11, index as u64)
    }

    /// The read of memory by the callee at this site or, at the root, by the caller.
    pub fn observed(self) -> ChoiceId {
        self.step(12, 0)
    }

    /// The one read of all the undef bytes that the reader of memory at this site meets.
    pub fn blank(self) -> ChoiceId {
        self.step(13, 0)
    }

    /// Whether the call at this site unwinds, if it does not return.
    pub fn unwinds(self) -> ChoiceId {
        self.step(14, 0)
    }

    pub fn seed(self) -> u64 {
        self.0
    }

    fn step(self, kind: u64, index: u64) -> ChoiceId {
        let first = mix(self.1 ^ mix(self.0.wrapping_add(index << 4 | kind)));
        ChoiceId(first, mix(self.0 ^ mix(first.wrapping_add(index).wrapping_add(self.1.rotate_left(32)))))
    }
}

/// The finaliser of SplitMix64.
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
