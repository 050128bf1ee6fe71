; Both aliases name one function.
; expect-all: proved or unknown
define void @b() {
  call void @h()
  ret void
}
declare void @h()
@a = alias void (), ptr @b
@c = alias void (), ptr @b
define void @src() {
  call void @a()
  ret void
}
define void @tgt() {
  call void @c()
  ret void
}
