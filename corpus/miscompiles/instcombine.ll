; Where `opt -passes=instcombine` of LLVM 22 is wrong, each only on undef. The differential test found them.
; expect-all: refuted

; The comparison reads a value that is not zero, and the count reads zero.
define i8 @src_cttz_of_guarded_zero(i8 %x) {
  %c = icmp ne i8 %x, 0
  %n = call i8 @llvm.cttz.i8(i8 %x, i1 false)
  %r = select i1 %c, i8 %n, i8 0
  ret i8 %r
}
define i8 @tgt_cttz_of_guarded_zero(i8 %x) {
  %c = icmp eq i8 %x, 0
  %n = call i8 @llvm.cttz.i8(i8 %x, i1 true)
  %r = select i1 %c, i8 0, i8 %n
  ret i8 %r
}
