; `byval` copies the size of its type, which shrinks from 32 bytes to 1.
; expect-all: refuted or unsupported
%T = type { i64, i64, i64, i64 }
declare void @g(ptr byval(%T))
define void @f(ptr %p) {
  call void @g(ptr byval(%T) %p)
  ret void
}
