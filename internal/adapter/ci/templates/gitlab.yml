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
    # Write the git URL of your copy of proctor here. A fork's pipeline gets none of this project's variables.
    PROCTOR_SOURCE: ""
  script:
    - git clone --depth 1 "${PROCTOR_SOURCE:?write the git URL of proctor in this job}" /tmp/proctor
    - go install -C /tmp/proctor ./cmd/proctor
    # In a fork's pipeline, origin is the fork. The base comes from the project that is asked to merge.
    - >-
      git -c credential.helper='!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f'
      fetch "$CI_MERGE_REQUEST_PROJECT_URL.git" "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - proctor ci --root "$ROOT" --base FETCH_HEAD
