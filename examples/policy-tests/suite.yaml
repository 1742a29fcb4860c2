apiVersion: devicegate.io/v1
kind: TestSuite
policy: policy.yaml
cases:
  - name: a GPU by both paths is denied
    object: ../try/mixed-pod.yaml
    expect: {outcome: deny, rules: [one-device-path]}
  - name: the same pod from a controller is only recorded
    object: ../try/mixed-pod.yaml
    user: system:kube-controller-manager
    expect: {outcome: audit}
  - name: llm may surge while the loan lasts
    object: ../try/surging-deployment.yaml
    date: 2027-02-28
    expect: {outcome: allow}
  - name: and is patched after that
    object: ../try/surging-deployment.yaml
    date: 2027-03-01
    expect:
      outcome: patch
      patched: {spec.strategy.rollingUpdate.maxSurge: 0}
  - name: a namespace that has moved takes no GPU from the device plugin
    given:
      - apiVersion: v1
        kind: Namespace
        metadata: {name: default, labels: {devicegate.io/device-path: claim}}
    object: ../try/surging-deployment.yaml
    date: 2027-02-28
    expect: {outcome: deny, rules: [pinned-device-path]}
