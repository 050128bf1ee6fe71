; LLVM reads 16 digits after 0xL as the low half, so @src is not 1.0.
; expect-all: refuted
define fp128 @src() {
  ret fp128 0xL3FFF000000000000
}
define fp128 @tgt() {
  ret fp128 0xL00000000000000003FFF000000000000
}
