; LLVM knows `fwrite`, and InstCombine makes this fold.
; expect-all: proved or unknown
target triple = "x86_64-unknown-linux-gnu"
declare i64 @fwrite(ptr, i64, i64, ptr)
define i64 @src(ptr %p, ptr %f) {
  %x = call i64 @fwrite(ptr %p, i64 1, i64 0, ptr %f)
  ret i64 %x
}
define i64 @tgt(ptr %p, ptr %f) {
  ret i64 0
}
