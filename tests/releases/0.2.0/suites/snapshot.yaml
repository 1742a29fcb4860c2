apiVersion: devicegate.io/v1
kind: TestSuite
given: [../snapshot.yaml]
cases:
  - name: its namespace, template, quota, class and slice are read
    namespace: ml
    object: &large
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        tolerations: [{key: nvidia.com/gpu, operator: Exists}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: large-gpu}]
        containers: [{name: main, image: a, resources: {claims: [{name: gpu}]}}]
    expect: {outcome: warn, rules: [device-fit, quota-gap], message: the largest memory is 81559Mi (79.6Gi)}
  - name: its quota gives the line to add
    namespace: ml
    object: *large
    expect: {outcome: warn, message: 'gpu.nvidia.com.deviceclass.resource.k8s.io/devices: "4"'}
  - name: its labels and its nodes are read
    namespace: ml
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: main, image: a, resources: {limits: {nvidia.com/gpu: 8}}}]
    expect: {outcome: deny, rules: [pinned-device-path, device-fit], message: the most that one node has is 4}
