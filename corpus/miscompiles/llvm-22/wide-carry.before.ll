; llc-22 -global-isel -global-isel-abort=1
target triple = "x86_64"

; expect: refuted
define i128 @wide_carry(i128 %x, i128 %y) nounwind {
  %r = add i128 %x, %y
  ret i128 %r
}
