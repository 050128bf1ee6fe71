; llc-22 -mattr=+m -global-isel -global-isel-abort=1
target triple = "riscv32"

; expect: refuted
define i32 @wide_switch(i64 %x) nounwind {
  switch i64 %x, label %other [ i64 0, label %a i64 1, label %b i64 2, label %c i64 3, label %d i64 4, label %e ]
a:
  ret i32 10
b:
  ret i32 7
c:
  ret i32 31
d:
  ret i32 2
e:
  ret i32 19
other:
  ret i32 0
}
