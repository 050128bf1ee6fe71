; The threads that met at one convergent call now part at a branch before it.
; expect-all: refuted or unsupported
declare void @barrier()
define void @src(i1 noundef %c) convergent {
  call void @barrier() convergent
  ret void
}
define void @tgt(i1 noundef %c) convergent {
  br i1 %c, label %a, label %b
a:
  call void @barrier()
  ret void
b:
  call void @barrier()
  ret void
}
