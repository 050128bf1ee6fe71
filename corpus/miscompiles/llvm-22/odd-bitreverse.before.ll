; llc-22 -mattr=+m,+zbb -global-isel -global-isel-abort=1
target triple = "riscv32"

; expect: refuted
define i22 @odd_bitreverse(i22 %x) nounwind {
  %r = call i22 @llvm.bitreverse.i22(i22 %x)
  ret i22 %r
}
