; ModuleID = '<stdin>'
source_filename = "<stdin>"

define i8 @boolean_product(<3 x i1> %x) {
  %1 = bitcast <3 x i1> %x to i3
  %2 = icmp eq i3 %1, -1
  %r = zext i1 %2 to i8
  ret i8 %r
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i8 @llvm.vector.reduce.mul.v3i8(<3 x i8>) #0

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.vector.reduce.and.v3i1(<3 x i1>) #0

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
