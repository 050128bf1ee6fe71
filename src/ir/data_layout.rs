//! LLVM's `target datalayout`.

use super::Space;

/// LangRef's defaults, which a module's own specifications override.
const DEFAULTS: &str = "p:64:64:64-i8:8:8-i16:16:16-i32:32:32-i64:32:64-f16:16:16-f32:32:32-f64:64:64-f128:128:128-v64:64:64-v128:128:128-a:0:64";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DataLayout<'a>(&'a str);

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alignments {
    pub abi: u64,
    pub preferred: u64,
}

/// As `i64:32:64`, `p1:32:32` or `a:0:64`. A number that is left out after the letters is 0.
struct Specification<'a> {
    letters: &'a str,
    numbers: Vec<u32>,
}

impl<'a> Specification<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let (letters, numbers) = text.split_at(text.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(text.len()));
        let numbers = numbers.split(':').map(|number| if number.is_empty() { Some(0) } else { number.parse().ok() });
        Some(Specification { letters, numbers: numbers.collect::<Option<_>>()? })
    }

    fn is_of_pointers(&self) -> bool {
        self.letters.starts_with('p')
    }

    /// The alignments that are written from `position` on.
    fn alignments(&self, position: usize) -> Alignments {
        let bytes = |position: usize| Some(u64::from(self.numbers.get(position)? / 8).max(1));
        let abi = bytes(position).unwrap_or(1);
        Alignments { abi, preferred: bytes(position + 1).unwrap_or(abi) }
    }

    fn is_valid(&self) -> bool {
        let first = if self.is_of_pointers() { 2 } else { 1 };
        let Alignments { abi, preferred } = self.alignments(first);
        let fits = |width: &u32| (1..=self.numbers[1]).contains(width);
        self.numbers.len() > first
            && abi.is_power_of_two()
            && preferred.is_power_of_two()
            && (!self.is_of_pointers() || self.numbers[1] > 0 && self.numbers.get(4).is_none_or(fits))
    }
}

impl<'a> DataLayout<'a> {
    /// `None` for the empty string, which leaves the layout to the triple.
    pub fn read(text: &'a str) -> Option<Self> {
        (!text.is_empty()).then_some(DataLayout(text))
    }

    pub fn text(self) -> &'a str {
        self.0
    }

    /// The last word on it counts, and LangRef's default is little-endian.
    pub fn is_big_endian(self) -> bool {
        self.0.split('-').rfind(|part| ["e", "E"].contains(part)) == Some("E")
    }

    /// A specification of a size or an alignment that makes no sense.
    pub fn invalid_part(self) -> Option<&'a str> {
        let mut of_types = self.0.split('-').filter(|part| part.starts_with(['p', 'i', 'f', 'v', 'a']));
        of_types.find(|part| !Specification::read(part).is_some_and(|it| it.is_valid()))
    }

    /// Those that start with `letter`, with the one that counts first.
    fn specifications(self, letter: char) -> impl Iterator<Item = Specification<'a>> {
        let parts = self.0.rsplit('-').chain(DEFAULTS.split('-')).filter(move |part| part.starts_with(letter));
        parts.filter_map(Specification::read).filter(Specification::is_valid)
    }

    fn pointers(self, space: u32) -> Specification<'a> {
        let of = |space: u32| self.specifications('p').find(|it| it.numbers[0] == space);
        of(space).or_else(|| of(0)).expect("the default address space has a default")
    }

    pub fn space(self, number: u32) -> Space {
        let numbers = self.pointers(number).numbers;
        Space { number, width: numbers[1], index_width: *numbers.get(4).unwrap_or(&numbers[1]), has_provenance: true }
    }

    /// Whether a pointer's bits are a stable number, and all that there is to it.
    pub fn is_integral(self, space: u32) -> bool {
        let is_listed = self.specifications_named("ni").any(|it| it.numbers[1..].contains(&space));
        !is_listed && self.pointers(space).letters == "p"
    }

    fn specifications_named(self, letters: &str) -> impl Iterator<Item = Specification<'a>> {
        self.0.split('-').filter_map(Specification::read).filter(move |it| it.letters == letters)
    }

    /// Where functions are.
    pub fn program_space(self) -> u32 {
        self.specifications_named("P").last().map_or(0, |it| it.numbers[0])
    }

    pub fn pointer_alignments(self, space: u32) -> Alignments {
        self.pointers(space).alignments(2)
    }

    /// Those of the next width that is specified, or else of the widest.
    pub fn integer_alignments(self, width: u32) -> Alignments {
        let rank = |it: &Specification| (it.numbers[0] < width, it.numbers[0].abs_diff(width));
        self.specifications('i').min_by_key(rank).expect("some widths have defaults").alignments(1)
    }

    pub fn float_alignments(self, width: u64) -> Alignments {
        self.exact_or_natural('f', width)
    }

    pub fn vector_alignments(self, width: u64) -> Alignments {
        self.exact_or_natural('v', width)
    }

    /// The least that a struct has.
    pub fn aggregate_alignments(self) -> Alignments {
        self.specifications('a').next().expect("aggregates have a default").alignments(1)
    }

    fn exact_or_natural(self, letter: char, width: u64) -> Alignments {
        let natural = width.div_ceil(8).next_power_of_two();
        let exact = self.specifications(letter).find(|it| u64::from(it.numbers[0]) == width);
        exact.map_or(Alignments { abi: natural, preferred: natural }, |it| it.alignments(1))
    }
}
