; Where `opt -passes=instcombine` of LLVM 22 is wrong, each through undef. The differential test found them.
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

; The difference is odd only if both reads agree, so it can be zero.
define i8 @src_cttz_of_odd(i8 %x) {
  %not = xor i8 %x, -1
  %odd = sub i8 %not, %x
  %r = call i8 @llvm.cttz.i8(i8 %odd, i1 false)
  ret i8 %r
}
define i8 @tgt_cttz_of_odd(i8 %x) {
  %not = xor i8 %x, -1
  %odd = sub i8 %not, %x
  %r = call i8 @llvm.cttz.i8(i8 %odd, i1 true)
  ret i8 %r
}

; Poison in `%y` takes the place of undef.
define i1 @src_shifted_select_of_undef(i1 %x, i1 %y, i1 %amount) {
  %picked = select i1 %x, i1 %y, i1 undef
  %r = shl i1 %picked, %amount
  ret i1 %r
}
define i1 @tgt_shifted_select_of_undef(i1 %x, i1 %y, i1 %amount) {
  ret i1 %y
}
