; `argmem` covers only memory that is based on the function's own arguments, and %p need not be.
; expect-all: refuted or unsupported
declare ptr @next(ptr) memory(argmem: readwrite)
declare void @poke(ptr) memory(argmem: readwrite)
define void @src(ptr %l) {
  %p = call ptr @next(ptr %l)
  call void @poke(ptr %p)
  ret void
}
define void @tgt(ptr %l) memory(argmem: readwrite) {
  %p = call ptr @next(ptr %l)
  call void @poke(ptr %p)
  ret void
}
