; `ffs` takes an int, so this is not the library's function.
; expect-all: refuted or unknown
declare i32 @ffs(i64)
define i32 @src() {
  %r = call i32 @ffs(i64 4294967296)
  ret i32 %r
}
define i32 @tgt() {
  ret i32 33
}
