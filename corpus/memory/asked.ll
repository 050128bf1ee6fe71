; The answer is unused, so `@g` cannot learn of the local. Model-written.
; expect: unknown or proved
define i8 @src() {
  %a = alloca i8
  store i8 7, ptr %a
  %unused = call i32 @peek(ptr %a)
  call void @g()
  %r = load i8, ptr %a
  ret i8 %r
}
define i8 @tgt() {
  call void @g()
  ret i8 7
}
declare i32 @peek(ptr) nounwind willreturn memory(read)
declare void @g()
