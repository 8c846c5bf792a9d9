# For .github/workflows/ in a checkout of clleak. Give each self-hosted runner a label of its own, and list the labels
# in the repository variable CLLEAK_RUNNERS.
name: OpenCL leaks

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Accept last night's results as the baseline first
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  nightly:
    strategy:
      fail-fast: false
      matrix:
        gpu: ${{ fromJSON(vars.CLLEAK_RUNNERS || '["nvidia", "amd", "intel"]') }}
    runs-on: [self-hosted, linux, "${{ matrix.gpu }}"]
    concurrency: clleak-${{ matrix.gpu }}
    timeout-minutes: 720
    steps:
      - uses: actions/checkout@v4
      - if: inputs.accept
        run: ci/nightly --accept
      # The state folder is in the runner's home, and outlasts the job.
      - run: ci/nightly --device gpu --artifacts reports
      - if: always()
        run: cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: clleak-${{ matrix.gpu }}
          path: reports
