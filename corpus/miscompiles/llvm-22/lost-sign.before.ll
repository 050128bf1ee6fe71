; llc-22 -mattr=+m -global-isel -global-isel-abort=1
target triple = "riscv64"

; expect: refuted
define i128 @lost_sign(i64 %x) nounwind {
  %wide = sext i64 %x to i128
  %r = mul i128 1, %wide
  ret i128 %r
}
