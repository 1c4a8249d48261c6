name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-latest
    container:
      image: golang:1.26-bookworm
      options: --privileged # the tests build sandboxes of their own
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
      - run: git config --global --add safe.directory "$PWD" && apt-get update && apt-get install -y bzip2
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go test -timeout 30m ./...

  wsl2:
    runs-on: windows-2025
    timeout-minutes: 60
    defaults:
      run:
        shell: wsl-bash {0}
    steps:
      - run: git config --global core.autocrlf false
        shell: pwsh
      - uses: actions/checkout@v6
      - uses: Vampire/setup-wsl@v6
        with:
          distribution: Ubuntu-24.04
          wsl-version: 2
          additional-packages: git golang-go ca-certificates
      - name: Test on the Linux file system, with the toolchain that go.mod names
        run: |
          cp -r . ~/proctor
          cd ~/proctor
          GOTOOLCHAIN=auto go test -timeout 45m ./...
