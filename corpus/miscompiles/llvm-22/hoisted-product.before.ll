; llc-22 -mattr=+m
target triple = "riscv32"

; expect: refuted
define i16 @hoisted_product(i16 %x) nounwind {
  %hoisted = bitcast i16 -1024 to i16
  %r = mul i16 %x, %hoisted
  ret i16 %r
}
