; llc-22 -global-isel -global-isel-abort=1
target triple = "aarch64"

; expect: refuted
define i16 @poison_index(<8 x i16> %x, i1 %c) {
  %amount = select i1 %c, i32 -262144, i32 -3533012
  %index = lshr i32 %amount, %amount
  %r = extractelement <8 x i16> %x, i32 %index
  ret i16 %r
}
