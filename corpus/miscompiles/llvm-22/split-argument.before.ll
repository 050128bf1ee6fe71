; llc-22 -global-isel -global-isel-abort=1
target triple = "x86_64"

; expect: refuted
define i64 @split_argument(i128 %a, i64 %b, i128 %c, i128 %d, i64 %x) nounwind {
  ret i64 %x
}
