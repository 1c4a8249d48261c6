package ci

import (
	"strconv"
	"strings"
)

// scheduledAudit starts each night with a fresh home, and finds the nights before on the contract's remote.
const scheduledAudit = `name: audit
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: @CONTENTS@
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Install proctor
        env:
          SOURCE: ${{ vars.PROCTOR_SOURCE }} # the git URL of your copy of proctor
        run: |
          git clone --depth 1 "$SOURCE" "$RUNNER_TEMP/proctor"
          go install -C "$RUNNER_TEMP/proctor" ./cmd/proctor
      - name: Pull, audit and push
        env:
          AUDIT_ROOT: @ROOT@
          AUDIT_TARGET: @TARGET@
          AUDIT_BATTERY: @BATTERY@
          IS_PUBLIC: ${{ !github.event.repository.private }} # then anyone can download the report
@SECRETS@        run: |
          cd "$AUDIT_ROOT"
          proctor ledger pull
          status=0
          proctor audit run --target "$AUDIT_TARGET" --battery "$AUDIT_BATTERY" || status=$?
          proctor report --target "$AUDIT_TARGET" --format github || true
          proctor report --target "$AUDIT_TARGET" --no-transcripts="${IS_PUBLIC:-true}" --out "$RUNNER_TEMP/report.html" || true
          proctor ledger push
          exit "$status"
      - if: always()
        uses: actions/upload-artifact@v6
        with:
          name: report
          path: ${{ runner.temp }}/report.html
`

// ScheduledAudit returns a GitHub Actions workflow that audits a target every night.
// root is the project's path in the repository; secrets are variables' names.
func ScheduledAudit(root, target, battery string, secrets []string, pushesToGit bool) string {
	var env strings.Builder
	for _, name := range secrets {
		env.WriteString("          " + name + ": ${{ secrets." + name + " }}\n")
	}
	contents := "read"
	if pushesToGit {
		contents = "write # for refs/proctor/"
	}
	return strings.NewReplacer("@CONTENTS@", contents, "@ROOT@", literal(root), "@TARGET@", literal(target), "@BATTERY@", literal(battery), "@SECRETS@", env.String()).Replace(scheduledAudit)
}

// literal keeps text from being read as YAML or as one of GitHub's expressions.
func literal(text string) string {
	return strconv.Quote(strings.ReplaceAll(text, "${{", "${{ '${{' }}"))
}
