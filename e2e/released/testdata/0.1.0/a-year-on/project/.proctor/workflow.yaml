verifiers: [{id: tests, run: [sh, test.sh], reports: [{kind: tap, from: stdout}]}]
integrity: {census: block, guarded_files: block}
ledger: {name: shop}
phases:
  - {id: plan, next: [build], gate: {checks: [{kind: user-approval, subject: go}]}}
  - {id: build, gate: {checks: [{kind: verifier-status, verifier: tests}]}}
