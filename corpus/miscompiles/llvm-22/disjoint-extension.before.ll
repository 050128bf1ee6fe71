; llc-22 -global-isel -global-isel-abort=1
target triple = "aarch64"

; expect: refuted
define signext i8 @disjoint_extension(i8 %x) nounwind {
  %set = or disjoint i8 %x, -70
  %r = xor i8 %set, -1
  ret i8 %r
}
