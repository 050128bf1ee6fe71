; Without `vscale_range`, vscale may be any positive number.
; expect-all: refuted
define i32 @src() {
  %v = call i32 @llvm.vscale.i32()
  %c = icmp eq i32 %v, 5
  %r = zext i1 %c to i32
  ret i32 %r
}
define i32 @tgt() {
  ret i32 0
}
