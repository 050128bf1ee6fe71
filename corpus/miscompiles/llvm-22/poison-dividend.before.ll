; llc-22
target triple = "x86_64"

; expect: refuted
define i8 @poison_dividend(i8 %x, i8 %y) nounwind {
  %d = sub nuw i8 3, %x
  %r = sdiv i8 %d, %y
  ret i8 %r
}
