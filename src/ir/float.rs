//! The layout of IEEE formats.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatFormat {
    Half,
    BFloat,
    Float,
    Double,
    Fp128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    Down,
    Up,
    TowardZero,
}

/// The bits of LLVM's `is.fpclass` mask.
pub mod class {
    pub const SNAN: u32 = 1;
    pub const QNAN: u32 = 2;
    pub const NINF: u32 = 4;
    pub const NNORM: u32 = 8;
    pub const NSUB: u32 = 16;
    pub const NZERO: u32 = 32;
    pub const PZERO: u32 = 64;
    pub const PSUB: u32 = 128;
    pub const PNORM: u32 = 256;
    pub const PINF: u32 = 512;
    pub const NAN: u32 = SNAN | QNAN;
    pub const INF: u32 = NINF | PINF;
    pub const ZERO: u32 = NZERO | PZERO;

    pub const NAMES: [(&str, u32); 16] = [
        ("all", 1023),
        ("nan", NAN),
        ("inf", INF),
        ("zero", ZERO),
        ("sub", NSUB | PSUB),
        ("norm", NNORM | PNORM),
        ("snan", SNAN),
        ("qnan", QNAN),
        ("ninf", NINF),
        ("nnorm", NNORM),
        ("nsub", NSUB),
        ("nzero", NZERO),
        ("pzero", PZERO),
        ("psub", PSUB),
        ("pnorm", PNORM),
        ("pinf", PINF),
    ];
}

impl FloatFormat {
    pub const ALL: [FloatFormat; 5] = [Self::Half, Self::BFloat, Self::Float, Self::Double, Self::Fp128];

    pub fn named(name: &str) -> Option<FloatFormat> {
        Self::ALL.into_iter().find(|format| format.name() == name)
    }

    pub fn name(self) -> &'static str {
        ["half", "bfloat", "float", "double", "fp128"][self as usize]
    }

    pub fn width(self) -> u32 {
        [16, 16, 32, 64, 128][self as usize]
    }

    pub fn exponent_bits(self) -> u32 {
        [5, 8, 8, 11, 15][self as usize]
    }

    /// The stored bits of the significand, without the hidden one.
    pub fn fraction_bits(self) -> u32 {
        self.width() - 1 - self.exponent_bits()
    }

    pub fn bias(self) -> i32 {
        (1 << (self.exponent_bits() - 1)) - 1
    }

    pub fn sign_bit(self) -> u128 {
        1 << (self.width() - 1)
    }

    pub fn fraction_mask(self) -> u128 {
        (1 << self.fraction_bits()) - 1
    }

    pub fn quiet_bit(self) -> u128 {
        1 << (self.fraction_bits() - 1)
    }

    pub fn infinity(self) -> u128 {
        (self.sign_bit() - 1) & !self.fraction_mask()
    }

    /// The positive quiet NaN with no payload.
    pub fn preferred_nan(self) -> u128 {
        self.infinity() | self.quiet_bit()
    }

    pub fn one(self) -> u128 {
        (self.bias() as u128) << self.fraction_bits()
    }

    pub fn is_nan(self, bits: u128) -> bool {
        bits & !self.sign_bit() > self.infinity()
    }

    pub fn classify(self, bits: u128) -> u32 {
        let magnitude = bits & !self.sign_bit();
        let (negative, positive) = match magnitude {
            _ if self.is_nan(bits) => return if bits & self.quiet_bit() == 0 { class::SNAN } else { class::QNAN },
            0 => (class::NZERO, class::PZERO),
            _ if magnitude == self.infinity() => (class::NINF, class::PINF),
            _ if magnitude <= self.fraction_mask() => (class::NSUB, class::PSUB),
            _ => (class::NNORM, class::PNORM),
        };
        if magnitude == bits { positive } else { negative }
    }

    /// A random float, mostly special or close to one.
    pub fn corner(self, rng: &mut fastrand::Rng) -> u128 {
        let fraction = self.fraction_mask() & rng.u128(..);
        let scaled = |steps: i32| ((self.bias() + steps).clamp(0, 2 * self.bias()) as u128) << self.fraction_bits();
        let magnitude = match rng.u8(0..12) {
            0 => 0,
            1 => self.infinity(),
            2 => self.preferred_nan(),
            3 => self.infinity() | fraction,
            4 => self.one(),
            5 => [1, self.fraction_mask(), self.fraction_mask() + 1, self.infinity() - 1][rng.usize(0..4)],
            6 => fraction,
            7 | 8 => scaled(rng.i32(-2..66)) | fraction & !(self.fraction_mask() >> rng.u32(0..4)),
            9 | 10 => scaled(rng.i32(-4..8)) | fraction,
            _ => rng.u128(..) & (self.sign_bit() - 1),
        };
        magnitude | if rng.bool() { self.sign_bit() } else { 0 }
    }
}
