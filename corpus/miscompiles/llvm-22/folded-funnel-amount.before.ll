; llc-22 -O0
target triple = "x86_64"

; expect: refuted
define <32 x i8> @folded_funnel_amount(<32 x i8> %x, <32 x i8> %y) nounwind {
  %zero = call <32 x i8> @llvm.ucmp.v32i8.v32i8(<32 x i8> %x, <32 x i8> %x)
  %r = call <32 x i8> @llvm.fshl.v32i8(<32 x i8> %y, <32 x i8> splat (i8 -2), <32 x i8> %zero)
  ret <32 x i8> %r
}
