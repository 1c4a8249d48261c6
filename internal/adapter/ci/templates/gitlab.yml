# Add to .gitlab-ci.yml. Require a passing pipeline, and a review of changes to
# this file: a merge request can edit its own pipeline.
# The job runs the merge request's code, so give it no secret.
proctor:
  image: golang:1.26 # or any image with Go, git and your project's toolchain
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    ROOT: @ROOT@
  script:
    # PROCTOR_SOURCE is the git URL of your copy of proctor.
    - git clone --depth 1 "$PROCTOR_SOURCE" /tmp/proctor
    - go install -C /tmp/proctor ./cmd/proctor
    - git fetch origin "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - proctor ci --root "$ROOT" --base FETCH_HEAD
