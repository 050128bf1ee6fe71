; llc-22 -global-isel -global-isel-abort=1
target triple = "aarch64"

; expect: refuted
define <2 x i64> @undef_funnel(<2 x i64> %x) {
  %r = call <2 x i64> @llvm.fshl.v2i64(<2 x i64> %x, <2 x i64> splat (i64 -1), <2 x i64> undef)
  ret <2 x i64> %r
}
