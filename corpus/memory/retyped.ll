; Memory may be written as one type and then as another, though LLVM's analysis takes the stores to be apart.
; expect: refuted or unknown
define i32 @src_retyped(ptr %p) {
  store i32 1, ptr %p, !tbaa !5
  store i32 2, ptr %p, !tbaa !4
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}
define i32 @tgt_retyped(ptr %p) {
  store i32 2, ptr %p, !tbaa !4
  ret i32 1
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
