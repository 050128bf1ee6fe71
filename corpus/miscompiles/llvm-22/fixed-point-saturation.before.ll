; llc-22 -mattr=+m
target triple = "riscv32"

; expect: refuted
define i64 @fixed_point_saturation(i64 %x, i64 %y) nounwind {
  %r = call i64 @llvm.umul.fix.sat.i64(i64 %x, i64 %y, i32 52)
  ret i64 %r
}
