; ModuleID = '<stdin>'
source_filename = "<stdin>"

define <8 x i3> @uneven_bitcast(<3 x i8> %x) {
  %1 = bitcast <3 x i8> %x to <8 x i3>
  ret <8 x i3> %1
}
