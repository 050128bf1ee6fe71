; llc-22 -mattr=+m -global-isel -global-isel-abort=1
target triple = "riscv64"

; expect: refuted
define i64 @wide_bswap(i64 %x) nounwind {
  %r = call i64 @llvm.bswap.i64(i64 %x)
  ret i64 %r
}
