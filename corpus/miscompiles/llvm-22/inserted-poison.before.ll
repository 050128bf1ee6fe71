; llc-22 -O0
target triple = "x86_64"

; expect: refuted
define <4 x i8> @inserted_poison(i8 %x) nounwind {
  %count = call i8 @llvm.ctlz.i8(i8 %x, i1 true)
  %r = insertelement <4 x i8> zeroinitializer, i8 %count, i32 0
  ret <4 x i8> %r
}
