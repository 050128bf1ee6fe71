- id: foldproof
  name: prove rewrites
  entry: foldproof gate
  language: rust
  files: \.opt$
  # One process sees all the files, and so the cycles among them.
  require_serial: true
