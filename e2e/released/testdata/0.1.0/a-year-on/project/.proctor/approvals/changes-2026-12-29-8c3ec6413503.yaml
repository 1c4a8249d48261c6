# Written by `proctor approve changes`. Commit it; if edited, it no longer counts.
approved_by: tester
approved_at: "2026-12-29T07:57:53.519Z"
baseline: c49a5e2a9498d6e2bfabc54f216e9878ccdbf06d
changes:
  - check: guarded_files
    subject: test.sh
    content_sha256: sha256:3285951849784b0104ec7f7e8017be5f2bc544a926c6b7e9180ce6b0667f1939
  - check: census
    verifier: tests
    subject: answer
    content_sha256: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
