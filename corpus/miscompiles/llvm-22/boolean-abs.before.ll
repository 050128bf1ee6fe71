; llc-22 -mattr=+m,+zbb -global-isel -global-isel-abort=1
target triple = "riscv32"

; expect: refuted
define i64 @boolean_abs(i64 %x) nounwind {
  %c = call i1 @llvm.abs.i1(i1 true, i1 false)
  %r = select i1 %c, i64 %x, i64 -16
  ret i64 %r
}
