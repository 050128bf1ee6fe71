# Set FOLDPROOF_REPOSITORY to the address of foldproof's source.
foldproof:
  image: rust:1
  cache:
    key: foldproof
    paths: [.foldproof]
  before_script:
    # A cache that came with the commit could vouch for anything.
    - test -z "$(git ls-files .foldproof)"
    - apt-get update && apt-get install -y python3-pip
    - export XDG_DATA_HOME="$CI_PROJECT_DIR/.foldproof/data"
    - cargo install --locked --git "$FOLDPROOF_REPOSITORY" --root .foldproof
  script:
    - .foldproof/bin/foldproof gate rewrites --cache .foldproof/proofs --report junit=foldproof.xml
  artifacts:
    when: always
    reports:
      junit: foldproof.xml
