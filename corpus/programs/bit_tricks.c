// Counts, reversals and masks at 8 to 128 bits.
#include <stdint.h>
#include <stdio.h>

typedef unsigned __int128 u128;

uint32_t next_with_as_many_ones(uint32_t x) {
    uint32_t lowest = x & -x, raised = x + lowest;
    return raised | ((x ^ raised) >> 2) / lowest;
}

uint64_t spread(uint32_t half) {
    uint64_t x = half;
    for (int shift = 16; shift; shift >>= 1)
        x = (x | x << shift) & UINT64_MAX / ((1ull << shift) + 1);
    return x;
}

int has_zero_byte(uint64_t x) { return ((x - 0x0101010101010101) & ~x & 0x8080808080808080) != 0; }
uint16_t merge(uint16_t a, uint16_t b, uint16_t mask) { return (a & ~mask) | (b & mask); }
uint8_t average(uint8_t a, uint8_t b) { return (a & b) + ((a ^ b) >> 1); }
int differs(int a, int b) { return ((a | b) & ~(a & b)) != 0 && (~a & ~b) != -1; }
int is_digit(char c) { return c >= '0' & c < ':'; }

int main(void) {
    uint32_t x = 0x1f;
    for (unsigned round = 0; round < 300; round++) {
        x = next_with_as_many_ones(x);
        uint64_t wide = spread(x * 2654435761u);
        u128 wider = (u128)wide * wide >> round % 128 << round % 67;
        printf("%d %d %d ", __builtin_popcountg(wider), __builtin_clzg(wider, 128), __builtin_ctzg(wider, 128));
        printf("%llx %x %x ", (unsigned long long)__builtin_bitreverse64(wide), __builtin_bswap16(x), __builtin_rotateleft8(x, round));
        printf("%d %x %x %d %d\n", has_zero_byte(wide), merge(x, wide, round), average(x, wide), differs(x, round), is_digit(round));
    }
}
