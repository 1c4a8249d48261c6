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
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Install proctor
        env:
          # Write the git URL of your copy of proctor here. A fork's pull request gets no repository variables.
          PROCTOR_SOURCE: ""
        run: |
          git clone --depth 1 "${PROCTOR_SOURCE:?write the git URL of proctor in this workflow}" "$RUNNER_TEMP/proctor"
          go install -C "$RUNNER_TEMP/proctor" ./cmd/proctor
      # Install your project's toolchain here.
      - name: Gate
        env:
          ROOT: @ROOT@
        # HEAD is the pull request merged into its target, which may be newer than the event says.
        run: proctor ci --root "$ROOT" --base HEAD^1
