; A call must have its callee's type. On Apple's arm64, %x is on the stack in @src and in d0 in @tgt.
; expect-all: refuted or unsupported
declare void @g(i32, ...)
define void @src(double %x) {
  call void (i32, ...) @g(i32 1, double %x)
  ret void
}
define void @tgt(double %x) {
  call void @g(i32 1, double %x)
  ret void
}
