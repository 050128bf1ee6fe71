; Without `llvm.sideeffect`, a caller's endless loop could become UB.
; expect-all: refuted or unknown
define void @src() {
  call void @llvm.sideeffect()
  ret void
}
define void @tgt() {
  ret void
}
