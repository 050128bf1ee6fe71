; opt-22 -S -passes=instcombine

; expect: refuted
define <2 x i32> @funnel_by_zero(<2 x i32> %x) {
  %r = call <2 x i32> @llvm.fshl.v2i32(<2 x i32> zeroinitializer, <2 x i32> %x, <2 x i32> <i32 0, i32 25>)
  ret <2 x i32> %r
}
