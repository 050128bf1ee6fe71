// Runs each pair of functions on random operands, and traps where they differ. The test defines CHECKS and EXIT.

typedef void Function(unsigned char *out, unsigned char *in);

static unsigned char operands[5 * 64] __attribute__((aligned(64))), results[2][64] __attribute__((aligned(64)));

static unsigned draw(void) {
    static unsigned state = 1;
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    return state >> 8;
}

// Any bytes, corner bytes, or small numbers such as shift counts and indices.
static void fill(unsigned char *operand) {
    static const unsigned char corners[] = {0, 0, 0, 1, 0x7f, 0x80, 0xff, 0xff};
    unsigned kind = draw() & 3;
    for (int at = 0; at < 64; at++)
        operand[at] = kind < 2 ? draw() : kind == 2 ? corners[draw() & 7] : at & 7 ? 0 : draw() & 63 >> (draw() & 3);
}

static void check(Function *defined, Function *real) {
    for (int trial = 0; trial < 2000; trial++) {
        for (int operand = 0; operand < 5; operand++) fill(operands + 64 * operand);
        defined(results[0], operands);
        real(results[1], operands);
        for (int at = 0; at < 64; at++)
            if (results[0][at] != results[1][at]) __builtin_trap();
    }
}

#define CHECK(number) { extern Function defined##number, real##number; check(defined##number, real##number); }

#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
void _start(void) {
    CHECKS
    __asm__ volatile(EXIT);
}
