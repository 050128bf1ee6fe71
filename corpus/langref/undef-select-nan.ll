; The sides differ only if an undef condition lets the target's fadd pick a new NaN at each use.
; expect-all: proved or unknown
define half @src(i1 %on, half noundef %extra) {
  %sum = fadd half 0xH3C00, %extra
  %out = select i1 %on, half %sum, half 0xH3C00
  ret half %out
}

define half @tgt(i1 %on, half noundef %extra) {
  %term = select i1 %on, half %extra, half 0xH8000
  %out = fadd half 0xH3C00, %term
  ret half %out
}
