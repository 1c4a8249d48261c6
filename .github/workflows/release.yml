name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.8
          cache: false
      - run: go test -timeout 30m ./...
      - uses: anchore/sbom-action/download-syft@v0
        with:
          syft-version: v1.44.0
      - name: Take out the signing key
        env:
          KEY: ${{ secrets.RELEASE_SSH_KEY }}
        run: umask 077 && echo "$KEY" >"$RUNNER_TEMP/key"
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          PROCTOR_RELEASE_KEY: ${{ runner.temp }}/key
