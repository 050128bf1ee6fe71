// Factorials and Fibonacci numbers in 64-bit limbs, printed in decimal.
#include <stdint.h>
#include <stdio.h>

typedef unsigned __int128 u128;
enum { LIMBS = 12 };
typedef struct { uint64_t limb[LIMBS]; } Big;

void scale(Big *number, uint64_t factor) {
    u128 carry = 0;
    for (int at = 0; at < LIMBS; at++) {
        carry += (u128)number->limb[at] * factor;
        number->limb[at] = carry;
        carry >>= 64;
    }
}

void add(Big *sum, const Big *other) {
    unsigned long long carry = 0;
    for (int at = 0; at < LIMBS; at++)
        sum->limb[at] = __builtin_addcll(sum->limb[at], other->limb[at], carry, &carry);
}

void print(Big number) {
    u128 rest = 0;
    uint64_t any = 0;
    for (int at = LIMBS - 1; at >= 0; at--) {
        rest = rest << 64 | number.limb[at];
        any |= number.limb[at] = rest / 1000000000000000000;
        rest %= 1000000000000000000;
    }
    if (any)
        print(number);
    printf(any ? "%018llu" : "%llu", (unsigned long long)rest);
}

int main(void) {
    Big factorial = {{1}}, pair[2] = {{{0}}, {{1}}};
    for (int n = 1; n <= 100; n++) {
        scale(&factorial, n);
        for (int step = 0; step < 10; step++)
            add(&pair[step & 1], &pair[~step & 1]);
        print(factorial), putchar(' '), print(pair[0]), putchar('\n');
    }
}
