// Loops that a compiler vectorises, and a dispatch loop with a switch and computed jumps.
#include <stdint.h>
#include <stdio.h>

enum { COUNT = 203 };
uint8_t pixels[COUNT];
int16_t levels[COUNT];
struct Flags { unsigned kind : 3, level : 7; int offset : 11; } flags[COUNT];

int64_t energy(int count) {
    int64_t sum = 0;
    for (int at = 0; at < count; at++)
        sum += (int64_t)levels[at] * pixels[at];
    return sum;
}

void brighten(int count, int amount) {
    for (int at = 0; at < count; at++)
        pixels[at] = pixels[at] + amount > 255 ? at : pixels[at] + amount;
}

uint64_t interpret(int count) {
    static void *const ends[] = {&&plain, &&inverted};
    uint64_t value = 1;
    for (int at = 0; at < count; at++)
        switch (flags[at].kind) {
        case 0: value += flags[at].offset; break;
        case 1: value *= flags[at].level | 1; break;
        case 2: value ^= value >> (flags[at].level & 63); break;
        case 5: if (flags[at].offset) value -= (int64_t)(value >> 1) / flags[at].offset; break;
        default: value = ~value;
        }
    goto *ends[value & 1];
plain:
    return value;
inverted:
    return ~value;
}

int main(void) {
    for (int at = 0; at < COUNT; at++) {
        pixels[at] = at * at, levels[at] = at * 7919;
        flags[at] = (struct Flags){at * 5 % 8, at * 11 % 128, at * 9 - 1000};
    }
    for (int count = 0; count <= COUNT; count += 7) {
        brighten(count, count / 3);
        printf("%lld %llx\n", (long long)energy(count), (unsigned long long)interpret(count));
    }
}
