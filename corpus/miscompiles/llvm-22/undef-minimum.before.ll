; llc-22 -global-isel -global-isel-abort=1
target triple = "aarch64"

; expect: refuted
define <4 x i64> @undef_minimum(<2 x i64> %x) {
  %wide = shufflevector <2 x i64> %x, <2 x i64> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>
  %r = call <4 x i64> @llvm.smin.v4i64(<4 x i64> %wide, <4 x i64> <i64 undef, i64 undef, i64 42, i64 43>)
  ret <4 x i64> %r
}
