typedef unsigned char byte;
struct State { byte general[32][8], vector[32][32], flags[8]; };
_Alignas(32) struct State before;
_Alignas(32) struct State after;
_Alignas(256) byte stack[1 << 21], own_stack[1 << 16];
static byte *const stack_base = stack + (1 << 20);

// Calls `function` with the registers of `before`, puts its last ones in `after`, and goes on at `landed`.
_Noreturn void enter(void (*function)(void));
long read(long file, void *to, long size);
long write(long file, const void *from, long size);
_Noreturn void exit(int status);

static void point(byte *place, byte *address) { *(byte **)place = address; }
