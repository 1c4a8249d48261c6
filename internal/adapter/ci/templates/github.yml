# Save as .github/workflows/proctor.yml. Make it a required check, and require
# a review of changes to it: a pull request can edit its own workflow.
# The job runs the pull request's code, so give it no secret.
name: proctor
on:
  pull_request:
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - name: Install proctor
        env:
          SOURCE: ${{ vars.PROCTOR_SOURCE }} # the git URL of your copy of proctor
        run: |
          git clone --depth 1 "$SOURCE" "$RUNNER_TEMP/proctor"
          go install -C "$RUNNER_TEMP/proctor" ./cmd/proctor
      # Install your project's toolchain here.
      - name: Gate
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          ROOT: @ROOT@
        run: proctor ci --root "$ROOT" --base "$BASE"
