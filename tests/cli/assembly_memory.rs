//! Assembly that reads and writes through its pointer arguments.

use super::{Folder, column, has_llvm};

const SWAP: &str = "target triple = \"riscv64\"\ndefine signext i32 @f(ptr %p, ptr %q, i32 signext %x) {\n\
                    %old = load i32, ptr %p\nstore i32 %x, ptr %q\nret i32 %old\n}\n";

const PROGRAM: &str = "
struct pair { short key; char flag; long value; struct pair *next; };
static const unsigned char table[4] = {3, 1, 4, 1};
void swap(int *p, int *q) { int t = *p; *p = *q; *q = t; }
int element(const int *p, long i) { return p[i] + p[i + 1]; }
unsigned little(const unsigned char *p) { return p[0] | p[1] << 8 | p[2] << 16 | (unsigned)p[3] << 24; }
void big(unsigned char *p, unsigned short x) { p[0] = x >> 8; p[1] = x; }
void clear(struct pair *p) { p->key = 0; p->flag = 1; p->value = -1; p->next = p; }
int guarded(int *p, int x) { if (!p) return -1; if (x > 3) *p += x; return *p; }
char *advance(char *p, char c) { *p = c; return p + 1; }
int either(int *p, int *q, int c) { return *(c ? p : q); }
void lookup(char *p, unsigned i) { *p = table[i & 3]; }
void wide(long long *restrict p, const long long *restrict q) { p[0] = q[0] + 1; p[1] = q[1] + 1; }
";

#[test]
fn what_llc_makes_of_loads_and_stores_is_proved() {
    if !has_llvm() {
        return;
    }
    for triple in ["riscv32", "riscv64", "aarch64", "x86_64"] {
        let folder = Folder::with(&[("a.c", PROGRAM)]);
        folder.tool(&format!("clang-22 --target={triple}-linux-gnu -O2 -fno-pic -S -emit-llvm a.c"));
        folder.tool("llc-22 a.ll");
        let results = folder.results("validate a.ll a.s --audit");
        assert_eq!(column(&results, "verdict"), ["proved"; 10], "{triple}: {results:#?}");
    }
}

#[test]
fn wrong_accesses_are_refuted_and_replayed() {
    for (code, verdict, said) in [
        ("lw a0, 0(a0)\nsw a2, 0(a1)", "proved", ""),
        ("sw a2, 0(a1)\nlw a0, 0(a0)", "refuted", "`a0` is"),
        ("lwu a0, 0(a0)\nsw a2, 0(a1)", "refuted", "`signext`"),
        ("lw a0, 0(a0)\nsh a2, 0(a1)", "refuted", "the byte at"),
        ("lw a0, 0(a0)", "refuted", "the byte at"),
        ("lw a3, 0(a0)\nsw a2, 0(a0)\nmv a0, a3", "refuted", ""),
        ("lw a0, 0(a0)\nsd a2, 0(a1)", "refuted", ""),
        ("lw a0, 0(a0)\nlw a3, 4(a1)\nsw a3, 4(a1)\nsw a2, 0(a1)", "unknown", "reads past"),
        ("lw a3, 0(a0)\nsw a3, 0(a0)\nsw a2, 0(a1)\nmv a0, a3", "refuted", "constant"),
        ("lw a0, 0(a0)\nbeqz a2, 1f\nsw a2, 0(a1)\n1:", "refuted", "the byte at"),
        ("ld a0, 0(a0)\nsext.w a0, a0\nsw a2, 0(a1)", "unknown", "reads past"),
        ("ld a0, 0(a0)\nlw a0, 0(a0)", "unsupported", "memory other than"),
    ] {
        let folder = Folder::with(&[("a.ll", SWAP), ("a.s", &format!("f:\n{code}\nret\n"))]);
        let result = folder.results("validate a.ll a.s").remove(0);
        assert!(
            result["verdict"] == verdict && result["reason"].as_str().unwrap_or("").contains(said),
            "{code}\n{result}"
        );
        for command in result["counterexample"]["commands"].as_array().into_iter().flatten() {
            let run = folder.run(command.as_str().unwrap().strip_prefix("foldproof ").unwrap());
            assert!(run.status == 1 && run.out.contains("target: "), "{command}\n{}{}", run.out, run.err);
        }
    }
}
