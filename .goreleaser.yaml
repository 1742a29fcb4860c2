# What a release holds. .github/workflows/release.yaml runs this, and docs/releasing.md has the steps.
version: 2
project_name: devicegate

before:
  hooks:
    - helm package charts/devicegate --destination target/chart

builds:
  - builder: rust
    flags: [--release, --locked]
    targets:
      - x86_64-unknown-linux-musl
      - aarch64-unknown-linux-musl
      - x86_64-apple-darwin
      - aarch64-apple-darwin

archives:
  - formats: [tar.gz]
    # scripts/install and the recipe for GitLab in docs/ci.md rely on this name.
    name_template: "devicegate_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE]

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: target/chart/*.tgz

krews:
  - name: devicegate
    short_description: Check and migrate GPU workloads for DRA
    description: |
      Audits a cluster's move to Dynamic Resource Allocation, says why a pod
      waits for its devices, and checks and migrates manifests.
    homepage: "{{ .Env.HOMEPAGE }}"
    url_template: "{{ .Env.HOMEPAGE }}/releases/download/{{ .Tag }}/{{ .ArtifactName }}"
    # The manifest is attached to the release. Nothing is sent to krew's index.
    skip_upload: true
    repository: {owner: kubernetes-sigs, name: krew-index}

release:
  prerelease: auto
  extra_files:
    - glob: target/chart/*.tgz
    - glob: dist/krew/devicegate.yaml
