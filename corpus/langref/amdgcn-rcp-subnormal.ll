; V_RCP_F32 flushes subnormals, and 1 / 2^127 is one.
; expect-all: refuted
define float @src() {
  ret float 0x3800000000000000
}
define float @tgt() {
  %r = call float @llvm.amdgcn.rcp.f32(float 0x47E0000000000000)
  ret float %r
}
