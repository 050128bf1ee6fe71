; The unnamed call takes number 1, so blocks 2 and 3 return 2 and 3.
; expect-all: refuted
declare i8 @g()
define i8 @src(i1 %c) {
  call i8 @g()
  br i1 %c, label %a, label %b
a:
  ret i8 3
b:
  ret i8 4
}
define i8 @tgt(i1 %c) {
  call i8 @g()
  br i1 %c, label %2, label %3
  ret i8 2
  ret i8 3
  ret i8 4
}
