; llc-22 -mattr=+m
target triple = "riscv32"

; expect: refuted
define i32 @hoisted_remainder(i32 %x) nounwind {
  %hoisted = bitcast i32 -16 to i32
  %r = srem i32 %x, %hoisted
  ret i32 %r
}
