; \67 in a quoted name is `g`, so the callee is the same.
; expect-all: proved
declare void @g()
define void @src() {
  call void @g()
  ret void
}
define void @tgt() {
  call void @"\67"()
  ret void
}
