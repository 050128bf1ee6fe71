; llc-22
target triple = "x86_64"

; expect: refuted
define <4 x i32> @undef_maximum(<4 x i32> %x) nounwind {
  %r = call <4 x i32> @llvm.umax.v4i32(<4 x i32> %x, <4 x i32> <i32 42, i32 43, i32 undef, i32 undef>)
  ret <4 x i32> %r
}
