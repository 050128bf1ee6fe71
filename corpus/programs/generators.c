// Random generators with 128 bits of state: a multiplicative one, a permuted one and a shift register.
#include <stdint.h>
#include <stdio.h>

typedef unsigned __int128 u128;

u128 lehmer = 12345, permuted = 99, shifted = (u128)7 << 100 | 1;

uint64_t next_lehmer(void) {
    lehmer *= 0xda942042e4dd58b5;
    return lehmer >> 64;
}

uint64_t next_permuted(void) {
    permuted = permuted * ((u128)2549297995355413924 << 64 | 4865540595714422341) + 1442695040888963407;
    uint64_t folded = (uint64_t)(permuted >> 64) ^ (uint64_t)permuted;
    unsigned turn = permuted >> 122;
    return folded >> turn | folded << (-turn & 63);
}

uint64_t next_shifted(unsigned amount) {
    shifted ^= shifted << 23;
    shifted ^= shifted >> 71;
    shifted = shifted << amount | shifted >> (-amount & 127);
    return shifted + (shifted >> 64);
}

uint64_t below(uint64_t bound) { return (u128)next_lehmer() * bound >> 64; }

int main(void) {
    for (unsigned round = 0; round < 256; round++) {
        unsigned long long first = next_permuted(), second = next_shifted(round & 127), third = below(1000);
        printf("%llx %llx %llu\n", first, second, third);
    }
}
