//! Powers modulo a 64-bit prime by Montgomery multiplication, and a Fermat test of the numbers below it.
#![no_std]
#![no_main]

use core::hint::black_box;

unsafe extern "C" {
    fn printf(format: *const core::ffi::c_char, ...) -> i32;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

#[derive(Clone, Copy)]
struct Modulus {
    value: u64,
    inverse: u64,
}

impl Modulus {
    fn new(value: u64) -> Modulus {
        let (mut inverse, mut bits) = (value, 3);
        while bits < 64 {
            inverse = inverse.wrapping_mul(2u64.wrapping_sub(value.wrapping_mul(inverse)));
            bits *= 2;
        }
        Modulus { value, inverse }
    }

    fn multiply(self, a: u64, b: u64) -> u64 {
        let product = a as u128 * b as u128;
        let multiple = (product as u64).wrapping_mul(self.inverse) as u128 * self.value as u128;
        let (rest, has_borrowed) = ((product >> 64) as u64).overflowing_sub((multiple >> 64) as u64);
        if has_borrowed { rest.wrapping_add(self.value) } else { rest }
    }

    fn power_of_two(self, mut exponent: u64) -> u64 {
        let mut result = self.value.wrapping_neg();
        let mut base = result << 1;
        while exponent != 0 {
            if exponent & 1 == 1 {
                result = self.multiply(result, base);
            }
            (base, exponent) = (self.multiply(base, base), exponent >> 1);
        }
        self.multiply(result, 1)
    }
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    let mut odd = black_box(u64::MAX - 58);
    while odd > u64::MAX - 400 {
        // SAFETY: the format has two conversions of 64 bits.
        unsafe { printf(c"%llu %llu\n".as_ptr(), odd, Modulus::new(odd).power_of_two(odd - 1)) };
        odd -= 2;
    }
    0
}
