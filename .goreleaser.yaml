# Every date is the commit's, so that one commit gives the same bytes on any machine. See docs/install.md.
version: 2
project_name: proctor

before:
  hooks:
    - env SOURCE_DATE_EPOCH={{ .CommitTimestamp }} go run ./cmd/manual build
    - sh -c '.ci/notices >build/NOTICES'

builds:
  - main: ./cmd/proctor
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X proctor/internal/cli.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - builds_info: &owned {owner: root, group: root, mtime: "{{ .CommitDate }}"}
    files:
      - {src: LICENSE, info: &readable {owner: root, group: root, mode: 0644, mtime: "{{ .CommitDate }}"}}
      - {src: build/NOTICES, dst: NOTICES, info: *readable}
      - {src: README.md, info: *readable}
      - {src: docs/*, dst: docs, info: *readable}
      - {src: build/man/*, dst: man, info: *readable}
      - {src: build/completions/*, dst: completions, info: *readable}

nfpms:
  - formats: [deb, rpm]
    description: Gates coding agents and audits deployed ones, on evidence that it produces itself.
    maintainer: The proctor authors <proctor@example.invalid>
    license: Apache-2.0
    section: devel
    recommends: [git]
    mtime: "{{ .CommitDate }}"
    rpm: {buildhost: proctor}
    contents:
      - {src: build/man/*, dst: /usr/share/man/man1/, file_info: &plain {mode: 0644, mtime: "{{ .CommitDate }}"}}
      - {src: build/completions/proctor, dst: /usr/share/bash-completion/completions/proctor, file_info: *plain}
      - {src: build/completions/_proctor, dst: /usr/share/zsh/vendor-completions/_proctor, packager: deb, file_info: *plain}
      - {src: build/completions/_proctor, dst: /usr/share/zsh/site-functions/_proctor, packager: rpm, file_info: *plain}
      - {src: build/completions/proctor.fish, dst: /usr/share/fish/vendor_completions.d/proctor.fish, file_info: *plain}
      - {src: LICENSE, dst: /usr/share/doc/proctor/copyright, file_info: *plain}
      - {src: build/NOTICES, dst: /usr/share/doc/proctor/NOTICES, file_info: *plain}

sboms:
  - artifacts: archive
    env: [SYFT_CHECK_FOR_APP_UPDATE=false]
    args: [$artifact, --output, spdx-json=$document]

checksum:
  name_template: checksums.txt

signs:
  - artifacts: checksum
    cmd: ssh-keygen
    args: [-Y, sign, -n, proctor-release, -f, "{{ .Env.PROCTOR_RELEASE_KEY }}", "${artifact}"]

changelog:
  disable: true
