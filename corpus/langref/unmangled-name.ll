; On ELF, a name with \01 before it is the same symbol.
; expect-all: proved or unknown
declare void @g()
declare void @"\01g"()
define void @src() {
  call void @g()
  ret void
}
define void @tgt() {
  call void @"\01g"()
  ret void
}
