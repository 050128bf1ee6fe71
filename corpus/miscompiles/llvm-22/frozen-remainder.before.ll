; llc-22 -mattr=+m
target triple = "riscv32"

; expect: refuted
define i37 @frozen_remainder(i37 %x) nounwind {
  %shifted = ashr i37 %x, -12
  %frozen = freeze i37 %shifted
  %r = srem i37 %frozen, 64
  ret i37 %r
}
