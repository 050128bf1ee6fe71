; llc-22 -mattr=+m -global-isel -global-isel-abort=1
target triple = "riscv64"

; expect: refuted
define i32 @saturating_shifts(i32 %x) {
  %first = call i32 @llvm.ushl.sat.i32(i32 %x, i32 11)
  %flipped = xor i32 %first, 8
  %second = call i32 @llvm.ushl.sat.i32(i32 %flipped, i32 1)
  ret i32 %second
}
