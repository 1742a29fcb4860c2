# These findings do not fail `devicegate check --baseline`. Its flag --update-baseline writes
# this file anew, and keeps no other comment.
apiVersion: devicegate.io/v1
kind: Baseline
findings:
  - {file: manifests/mixed-pod.yaml, kind: Pod, namespace: default, name: trainer, rule: one-device-path, count: 1}
  - {file: manifests/v1beta1-claim.yaml, kind: ResourceClaim, namespace: default, name: shared-gpu, rule: dra-api-version, count: 1}
