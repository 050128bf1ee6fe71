; llc-22 -mattr=+m,+zbb -global-isel -global-isel-abort=1
target triple = "riscv32"

; expect: refuted
define i32 @dropped_subtraction(i32 %x) nounwind {
  %c = call i32 @llvm.sadd.sat.i32(i32 0, i32 100)
  %r = sub i32 %x, %c
  ret i32 %r
}
