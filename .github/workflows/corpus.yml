name: corpus
on: workflow_dispatch
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
      - uses: ./
        with:
          paths: ""
      # The merge gives the verdict, and refuses if a shard has left no report.
      - run: foldproof corpus corpus --shard "${{ matrix.shard }}/${{ strategy.job-total }}" || true
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: foldproof-out/report-*.json
  merge:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: ./
        with:
          paths: ""
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
          path: shards
      - run: foldproof merge shards/*.json --out foldproof-out --format github --report "markdown=$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: report
          path: foldproof-out
