// Functions without memory or loops, for checking what compilers make of them. Model-written.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef long long i64;

u32 mix(u32 x, u32 y) { return (x ^ y >> 3) * 0x9e3779b9u + (x << 7 | x >> 25); }
int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }
u64 shift(u64 x, u32 count) { return x << (count & 63) | x >> 9; }
i64 arithmetic_shift(i64 x, u32 count) { return x >> (count & 63); }
u64 product(u64 x, u64 y) { return x * y; }
u32 tenth(u32 x) { return x / 10; }
i64 quotient(i64 x, i64 y) { return x / y; }
int remainder_of(int x, int y) { return y == 0 ? 0 : x % y; }
u64 big_constant(u64 x) { return (x & 0x00ff00ff00ff00ffull) + 0x123456789abcdef1ull; }
u8 average(u8 x, u8 y) { return (x + y + 1) / 2; }
short narrow(short x, signed char y) { return x * 3 - y; }
u16 swap16(u16 x) { return __builtin_bswap16(x); }
u32 swap32(u32 x) { return __builtin_bswap32(x); }
int trailing(u32 x) { return x ? __builtin_ctz(x) : 32; }
int leading(u32 x) { return x ? __builtin_clz(x) : 32; }
_Bool within(i64 x, i64 low, i64 high) { return low <= x && x < high; }
u32 field(u32 x, u32 y) { return (x & ~0xff0u) | (y >> 3 & 0xff) << 4; }

i64 many(int a, int b, i64 c, int d, int e, int f, int g, i64 h, short i, u8 j, i64 k) {
    return a + c - h + (i ^ j) + k + (b | d | e | f | g);
}

int choose(u32 which, int x, int y) {
    switch (which) {
    case 0: return x & y;
    case 1: return x | y;
    case 2: return x ^ y;
    case 3: return ~x;
    case 4: return x >> 4;
    case 5: return y >> 2;
    case 6: return x < y;
    case 7: return x == y;
    case 8: return ~y;
    case 9: return x & ~y;
    case 10: return x | 9;
    case 11: return y ^ 5;
    case 13: return y & 77;
    default: return 0;
    }
}

#ifdef __SIZEOF_INT128__
typedef unsigned __int128 u128;
u128 wide_sum(u64 x, u128 y, u128 z) { return y + z - x; }
u128 wide_shift(u128 x, u32 count) { return x >> (count & 127); }
u128 wide_quotient(u128 x, u128 y) { return x / y; }
u64 high_half(u64 x, u64 y) { return (u128)x * y >> 64; }
#endif

#ifndef __riscv
typedef int v4i32 __attribute__((vector_size(16)));
typedef u16 v8u16 __attribute__((vector_size(16)));
v4i32 lanes(v4i32 x, v4i32 y) { return (x > y) & (v4i32){1, 2, 3, 4} | x >> 3; }
v8u16 scaled(v8u16 x, v8u16 y) { return x * y + (x >> 5); }
v4i32 shuffled(v4i32 x, v4i32 y) { return __builtin_shufflevector(x, y, 0, 5, 3, 6); }
#endif
