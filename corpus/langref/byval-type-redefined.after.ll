%T = type { i8 }
declare void @g(ptr byval(%T))
define void @f(ptr %p) {
  call void @g(ptr byval(%T) %p)
  ret void
}
