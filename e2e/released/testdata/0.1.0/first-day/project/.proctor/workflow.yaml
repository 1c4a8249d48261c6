verifiers: [{id: tests, run: [sh, test.sh], reports: [{kind: tap, from: stdout}]}]
integrity: {census: block, guarded_files: block}
