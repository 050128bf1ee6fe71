; @0 is an unnamed function, and @"0" is another, named one.
; expect-all: refuted
declare void @0()
declare void @"0"()
define void @src() {
  call void @0()
  ret void
}
define void @tgt() {
  call void @"0"()
  ret void
}
