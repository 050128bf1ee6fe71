// Integers of 256, 100, 37 and 5 bits.
#include <stdio.h>

typedef unsigned _BitInt(256) u256;
typedef _BitInt(256) i256;
typedef _BitInt(100) i100;
typedef unsigned _BitInt(37) u37;
typedef _BitInt(5) i5;

u256 state = 3;

void show(u256 value) {
    for (int shift = 192; shift >= 0; shift -= 64)
        printf("%016llx", (unsigned long long)(value >> shift));
    putchar('\n');
}

i100 halve_toward(i100 from, i100 to) { return from < to ? (from >> 1) + (to >> 2) : (from >> 3) - (to >> 1); }

int main(void) {
    for (unsigned round = 0; round < 128; round++) {
        state = state * (state | 5) + ((u256)0x9e3779b97f4a7c15 << round) + 1;
        show(state);
        show((i256)state >> (2 * round + 1));
        show((i256)state < 0 ? -state : state ^ ~(u256)0 >> round);
        show(halve_toward((i100)state, (i100)(state >> 130)));
        u37 small = (u37)(state >> 50) * (u37)(state >> 9) / ((u37)round + 1);
        printf("%llu %d\n", (unsigned long long)small, (int)(i5)(state >> 77) % 7);
    }
}
