; ModuleID = '<stdin>'
source_filename = "<stdin>"

define <2 x i32> @funnel_by_zero(<2 x i32> %x) {
  %r = lshr <2 x i32> %x, <i32 32, i32 7>
  ret <2 x i32> %r
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x i32> @llvm.fshl.v2i32(<2 x i32>, <2 x i32>, <2 x i32>) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
