; The promise tells LLVM what `@keep` cannot do with the pointer, so it is no longer any function.
; expect-all: proved or unknown
declare void @keep(ptr)
define void @src(ptr readnone captures(none) %p) {
  call void @keep(ptr %p)
  ret void
}
define void @tgt(ptr readnone captures(none) %p) {
  call void @keep(ptr null)
  ret void
}
