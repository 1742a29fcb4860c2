- id: devicegate-check
  name: devicegate check
  description: Judges Kubernetes manifests as a cluster with devicegate would.
  entry: devicegate check --allow-empty
  args: [.]
  language: rust
  files: \.(k?ya?ml|json)$
  pass_filenames: false
- id: devicegate-fix
  name: devicegate fix
  description: Mends old DRA objects, surging GPU Deployments and misplaced SELinux policies.
  entry: devicegate fix --allow-empty
  args: [.]
  language: rust
  files: \.(k?ya?ml|json)$
  pass_filenames: false
