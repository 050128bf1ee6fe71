; llc-22 -O0 -global-isel=0
target triple = "aarch64"

; expect: refuted
define i64 @assumed_extension(i32 signext %x) nounwind {
  %r = sext i32 %x to i64
  ret i64 %r
}
