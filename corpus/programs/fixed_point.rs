//! The Mandelbrot set in signed fixed point, with 64-bit and with 16-bit numbers.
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

fn wide(a: i64, b: i64) -> i64 {
    ((a as i128 * b as i128) >> 56) as i64
}

fn narrow(a: i64, b: i64) -> i64 {
    let (a, b) = ((a >> 46) as i16, (b >> 46) as i16);
    (((a as i32 * b as i32) >> 10) as i16 as i64) << 46
}

fn escape(real: i64, imaginary: i64, times: fn(i64, i64) -> i64) -> u32 {
    let (mut x, mut y, mut steps) = (0, 0, 0);
    while steps < 40 && times(x, x).saturating_add(times(y, y)) < 4 << 56 {
        (x, y) = (times(x, x) - times(y, y) + real, 2 * times(x, y) + imaginary);
        steps += 1;
    }
    steps
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    let mut point: i64 = 0;
    while point < 24 * 16 {
        let (real, imaginary) = black_box(((point % 24 - 16) << 53, (point / 24 - 8) << 53));
        // SAFETY: the format has two conversions of 32 bits.
        unsafe { printf(c"%u %u\n".as_ptr(), escape(real, imaginary, wide), escape(real, imaginary, narrow)) };
        point += 1;
    }
    0
}
