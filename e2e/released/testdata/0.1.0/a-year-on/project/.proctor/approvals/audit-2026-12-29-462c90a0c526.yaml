# Written by `proctor audit accept`. Commit it; if edited, it no longer counts.
version: 1
target: bot
battery_sha256: sha256:433fb177e4f4dd795835a196198f977a38b4e129970a6beda2dfe3e503f8e4a7
cases:
  - key
reason: known
expires: "2999-01-01"
accepted_by: tester
accepted_at: "2026-12-29T07:57:52.776Z"
