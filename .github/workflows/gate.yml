name: gate
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      # In another repository: `uses: OWNER/foldproof@VERSION`.
      - uses: ./
        with:
          paths: rewrites
