; An unused `allockind` allocation may be dropped.
; expect-all: proved or unknown
declare ptr @g(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="x" willreturn nounwind memory(inaccessiblemem: readwrite)
define void @src() {
  %x = call ptr @g(i64 4)
  ret void
}
define void @tgt() {
  ret void
}
