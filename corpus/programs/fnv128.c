// The 128-bit FNV-1a hash, and a folded-multiply mixer over its halves.
#include <stdint.h>
#include <stdio.h>

typedef unsigned __int128 u128;

u128 fnv1a(const char *text) {
    u128 hash = (u128)0x6c62272e07bb0142 << 64 | 0x62b821756295c58d;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * ((u128)1 << 88 | 0x13b);
    return hash;
}

uint64_t fold(uint64_t a, uint64_t b) {
    u128 product = (u128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

int main(void) {
    char text[64] = "";
    for (int length = 0; length < 60; length++) {
        u128 hash = fnv1a(text);
        unsigned long long high = hash >> 64, low = hash;
        printf("%016llx%016llx %016llx\n", high, low, (unsigned long long)fold(high, low));
        text[length] = 'a' + hash % 26;
    }
}
