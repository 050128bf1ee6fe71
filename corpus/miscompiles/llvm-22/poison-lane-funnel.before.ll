; llc-22
target triple = "x86_64"

; expect: refuted
define <8 x i8> @poison_lane_funnel() nounwind {
  %amounts = shufflevector <1 x i8> splat (i8 32), <1 x i8> splat (i8 32), <8 x i32> <i32 1, i32 1, i32 1, i32 0, i32 0, i32 0, i32 1, i32 poison>
  %r = call <8 x i8> @llvm.fshl.v8i8(<8 x i8> %amounts, <8 x i8> splat (i8 -127), <8 x i8> %amounts)
  ret <8 x i8> %r
}
