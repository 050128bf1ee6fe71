void function(void);
static int is_wrong;

static int length(const char *text) { return *text ? 1 + length(text + 1) : 0; }
static void print(const char *text) { write(1, text, length(text)); }
static int digit(char letter) { return letter <= '9' ? letter - '0' : letter - 'a' + 10; }

static void set(byte *place, const char *hex) {
    for (int at = length(hex) - 2; at >= 0; at -= 2) *place++ = digit(hex[at]) << 4 | digit(hex[at + 1]);
}

static void print_hex(const byte *bytes, int size) {
    for (int at = 2 * size - 1; at >= 0; at--) write(1, &"0123456789abcdef"[bytes[at / 2] >> at % 2 * 4 & 15], 1);
}

static void expect_same(const char *name, const byte *actual, const byte *expected, int size) {
    int differs = 0;
    for (int at = 0; at < size; at++) differs |= actual[at] != expected[at];
    if (!differs) return;
    print(name), print(" is 0x"), print_hex(actual, size), print(", but must be 0x"), print_hex(expected, size), print("\n");
    is_wrong = 1;
}

// Only the bits of `mask` are specified.
static void expect(const char *name, byte *actual, const char *hex, const char *mask) {
    int size = length(hex) / 2;
    byte expected[size], specified[size];
    set(expected, hex), set(specified, mask);
    for (int at = 0; at < size; at++) actual[at] &= specified[at];
    expect_same(name, actual, expected, size);
}

static void finish(void) {
    print(is_wrong ? "wrong\n" : "the registers are right in this run\n");
    exit(is_wrong);
}
