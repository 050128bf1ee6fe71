//! Checked, saturating and wrapping arithmetic on pairs of 128-bit corner values.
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

const CORNERS: [i128; 9] = [0, 1, -1, i128::MAX, i128::MIN, 1 << 64, (1 << 64) - 1, -(1 << 63), 0x1234_5678_9abc_def0_1357_9bdf];

fn show(value: i128) {
    // SAFETY: the format has two conversions of 64 bits.
    unsafe { printf(c"%016llx%016llx ".as_ptr(), (value >> 64) as u64, value as u64) };
}

fn flagged((value, has_overflowed): (i128, bool)) -> i128 {
    if has_overflowed { !value } else { value }
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    let mut pair = 0;
    while pair < 81 {
        let (a, b) = black_box((CORNERS[pair / 9], CORNERS[pair % 9]));
        show(flagged(a.overflowing_add(b)));
        show(flagged(a.overflowing_mul(b)));
        show(a.saturating_sub(b));
        show((a as u128).saturating_add(b as u128) as i128);
        show(a.wrapping_abs().rotate_left(b as u32).swap_bytes());
        show(a.reverse_bits().wrapping_shr(b.leading_zeros()));
        show(if a < b { a.count_ones() } else { b.trailing_zeros() }.into());
        pair += 1;
    }
    0
}
