; llc-22 -O0
target triple = "x86_64"

; expect: refuted
define <1 x i1> @boolean_rotation(<1 x i1> %x) nounwind {
  %r = call <1 x i1> @llvm.fshr.v1i1(<1 x i1> %x, <1 x i1> %x, <1 x i1> splat (i1 true))
  ret <1 x i1> %r
}
