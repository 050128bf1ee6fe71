; llc-22 -global-isel -global-isel-abort=1
target triple = "aarch64"

; expect: refuted
define <4 x i1> @vector_product_overflow(<4 x i64> %x) nounwind {
  %pair = call { <4 x i64>, <4 x i1> } @llvm.smul.with.overflow.v4i64(<4 x i64> %x, <4 x i64> splat (i64 5))
  %r = extractvalue { <4 x i64>, <4 x i1> } %pair, 1
  ret <4 x i1> %r
}
