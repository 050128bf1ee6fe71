; LangRef gives this reduction no order.
; expect-all: proved or unknown
define half @src(<4 x half> noundef %v) {
  %r = call half @llvm.vector.reduce.fmax.v4f16(<4 x half> %v)
  ret half %r
}
define half @tgt(<4 x half> noundef %v) {
  %s = shufflevector <4 x half> %v, <4 x half> poison, <4 x i32> <i32 3, i32 1, i32 2, i32 0>
  %r = call half @llvm.vector.reduce.fmax.v4f16(<4 x half> %s)
  ret half %r
}
