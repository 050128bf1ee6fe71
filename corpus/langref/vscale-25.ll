; vscale may be 25.
; expect-all: refuted
define i1 @src() {
  %v = call i64 @llvm.vscale.i64()
  %m = shl i64 %v, 4
  %c = icmp eq i64 %m, 400
  ret i1 %c
}
define i1 @tgt() {
  ret i1 false
}
