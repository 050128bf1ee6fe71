; `llvm.sideeffect` counts as an effect, which lets a caller's loop be endless.
; expect-all: refuted or unsupported
define void @src() {
  call void @llvm.sideeffect()
  ret void
}
define void @tgt() memory(none) {
  call void @llvm.sideeffect()
  ret void
}
