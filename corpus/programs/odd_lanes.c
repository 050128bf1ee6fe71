// Vectors of 3, 5, 6 and 7 lanes.
#include <stdint.h>
#include <stdio.h>

typedef uint32_t u32x3 __attribute__((ext_vector_type(3)));
typedef int16_t i16x5 __attribute__((ext_vector_type(5)));
typedef uint64_t u64x6 __attribute__((ext_vector_type(6)));
typedef uint8_t u8x7 __attribute__((ext_vector_type(7)));
typedef float f32x3 __attribute__((ext_vector_type(3)));

u32x3 point = {1, 20, 300};
i16x5 samples = {-5, 4, -3, 2, 1000};
u64x6 words = {1, 2, 3, 5, 8, 13};
u8x7 bytes = {9, 8, 7, 6, 5, 4, 3};

int main(void) {
    for (unsigned round = 1; round < 100; round++) {
        point = point.yzx * point.zxy - point / (point.yzx | 1) + round;
        samples = __builtin_elementwise_max(samples >> 1, samples % 7) ^ (samples < (int16_t)round);
        samples[round % 5] = point.y;
        words = words * 6364136223846793005 + (__builtin_shufflevector(words, words, 5, 0, 1, 2, 3, 3) >> round % 64);
        bytes = __builtin_elementwise_add_sat(bytes >> 1, __builtin_elementwise_popcount(bytes)) * (uint8_t)37;
        f32x3 scaled = __builtin_convertvector(point & 1023, f32x3) / 8.0f + 0.5f;
        printf("%u %d %llx %u %g\n", __builtin_reduce_add(point), __builtin_reduce_min(samples),
               (unsigned long long)__builtin_reduce_xor(words), bytes[round % 7], scaled.x * scaled.z);
    }
}
