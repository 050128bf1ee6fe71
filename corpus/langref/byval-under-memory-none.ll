; The caller reads what it passes by copy, even if the callee reads nothing.
; expect-all: refuted or unknown
declare void @g(ptr byval(i8))
define void @src(ptr %p) {
  call void @g(ptr byval(i8) %p) memory(none)
  ret void
}
define void @tgt(ptr %p) memory(none) {
  call void @g(ptr byval(i8) %p) memory(none)
  ret void
}
