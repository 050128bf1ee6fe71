// The compiler's runtime, a bit at a time so that none of it calls itself.
#define RUNTIME(mode, T) \
    static unsigned T divide##mode(unsigned T a, unsigned T b, int wants_rest) { \
        unsigned T rest = 0; \
        if (!b) __builtin_trap(); \
        for (int step = 8 * sizeof a; step--;) { \
            int carry = (T)rest < 0; \
            rest = rest << 1 | (T)a < 0, a <<= 1; \
            if (carry || rest >= b) rest -= b, a |= 1; \
        } \
        return wants_rest ? rest : a; \
    } \
    static unsigned T size##mode(unsigned T a) { return (T)a < 0 ? -a : a; } \
    T __udiv##mode##3(T a, T b) { return divide##mode(a, b, 0); } \
    T __umod##mode##3(T a, T b) { return divide##mode(a, b, 1); } \
    T __div##mode##3(T a, T b) { unsigned T r = divide##mode(size##mode(a), size##mode(b), 0); return (a ^ b) < 0 ? -r : r; } \
    T __mod##mode##3(T a, T b) { unsigned T r = divide##mode(size##mode(a), size##mode(b), 1); return a < 0 ? -r : r; } \
    T __mul##mode##3(unsigned T a, unsigned T b) { unsigned T r = 0; for (; b; b >>= 1, a <<= 1) r += b & 1 ? a : 0; return r; } \
    T __ashl##mode##3(unsigned T a, int count) { for (count &= 255; count--;) a <<= 1; return a; } \
    T __lshr##mode##3(unsigned T a, int count) { for (count &= 255; count--;) a >>= 1; return a; } \
    T __ashr##mode##3(T a, int count) { for (count &= 255; count--;) a >>= 1; return a; } \
    int __popcount##mode##2(unsigned T a) { int r = 0; for (; a; a >>= 1) r += a & 1; return r; } \
    int __clz##mode##2(unsigned T a) { int r = 8 * sizeof a; for (; a; a >>= 1) r--; return r; } \
    int __ctz##mode##2(unsigned T a) { int r = 8 * sizeof a; for (; a; a <<= 1) r--; return r; } \
    T __bswap##mode##2(unsigned T a) { unsigned T r = 0; for (int n = sizeof a; n--; a >>= 8) r = r << 8 | (byte)a; return r; }
RUNTIME(si, int)
RUNTIME(di, long long)
#ifdef __SIZEOF_INT128__
RUNTIME(ti, __int128)
#endif
