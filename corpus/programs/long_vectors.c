// An add-rotate-xor mixer on 512-bit vectors, with shuffles, casts and comparisons.
#include <stdint.h>
#include <stdio.h>

typedef uint32_t u32x16 __attribute__((ext_vector_type(16)));
typedef int64_t i64x8 __attribute__((ext_vector_type(8)));
typedef uint8_t u8x16 __attribute__((ext_vector_type(16)));
typedef int16_t i16x8 __attribute__((ext_vector_type(8)));
typedef double f64x8 __attribute__((ext_vector_type(8)));

u32x16 state = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};

int main(void) {
    for (unsigned round = 0; round < 100; round++) {
        u32x16 other = __builtin_shufflevector(state, state * 77, 31, 0, 17, 2, 19, 4, 21, 6, 23, 8, 25, 10, 27, 12, 29, 14);
        state += other << 7 | other >> 25;
        state = state > other ? state - other : state ^ round;
        i64x8 pairs = (i64x8)state >> 9;
        u8x16 narrow = __builtin_convertvector(state >> 11, u8x16);
        i64x8 widened = __builtin_convertvector((i16x8)narrow, i64x8);
        f64x8 halves = __builtin_convertvector(widened, f64x8) * 0.5;
        printf("%x %lld %u %g\n", __builtin_reduce_xor(state), (long long)__builtin_reduce_max(__builtin_elementwise_abs(pairs) + widened),
               narrow[round & 15], halves[round & 7] - halves.s0);
    }
}
