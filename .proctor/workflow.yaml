# proctor's own gate. .ci/run installs the tools that it names.
jobs: 1

verifiers:
  - id: vet
    run: [go, vet, -tags, real, ./...]
    pass_env: &go [GOFLAGS, GOPROXY, GONOSUMDB, GOSUMDB, GOTOOLCHAIN, GOROOT, GOPATH, GOCACHE, GOMODCACHE]
    setup: [go, mod, download]

  - id: lint
    run: [golangci-lint, run, "--output.sarif.path=${OUT}/lint.sarif", --output.text.path=stdout, ./...]
    pass_env: *go
    reports:
      - {kind: sarif, file: "${OUT}/lint.sarif"}

  - id: tests
    run: [.ci/test-with-coverage, "${OUT}"]
    confine: false # they build sandboxes of their own
    pass_env: *go
    reports:
      - {kind: go-test, from: stdout}
      - {kind: go-cover, file: &profiles "${OUT}/*.out", name: ledger, paths: [proctor/internal/ledger/]}
      - {kind: go-cover, file: *profiles, name: harness, paths: [proctor/internal/harness/]}
      - {kind: go-cover, file: *profiles, name: rest, paths: ["!proctor/internal/ledger/", "!proctor/internal/harness/"]}

gate:
  checks:
    - {kind: verifier-status, verifier: vet}
    - {kind: verifier, verifier: lint, metric: findings.total, max: 0}
    - {kind: verifier-status, verifier: tests}
    - {kind: verifier, verifier: tests, metric: ledger.lines.pct, min: 85}
    - {kind: verifier, verifier: tests, metric: harness.lines.pct, min: 85}
    - {kind: verifier, verifier: tests, metric: rest.lines.pct, min: 85}
