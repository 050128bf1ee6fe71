; A call by another convention than its callee's is UB.
; expect-all: proved or unknown
declare void @g()
define i8 @src() {
  call fastcc void @g()
  ret i8 0
}
define i8 @tgt() {
  unreachable
}
