; LLVM knows `strncpy`, and drops a copy of no bytes.
; expect-all: proved or unknown
declare ptr @strncpy(ptr, ptr, i64)
declare void @keep(ptr)

define void @src(ptr %to, ptr %from) {
  %end = call ptr @strncpy(ptr %to, ptr %from, i64 0)
  call void @keep(ptr %end)
  ret void
}

define void @tgt(ptr %to, ptr %from) {
  call void @keep(ptr %to)
  ret void
}
