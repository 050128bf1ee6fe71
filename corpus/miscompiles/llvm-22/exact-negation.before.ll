; llc-22 -O0 -global-isel=0
target triple = "aarch64"

; expect: refuted
define i64 @exact_negation(i64 %x) nounwind {
  %r = sdiv exact i64 %x, -1
  ret i64 %r
}
