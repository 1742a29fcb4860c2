# Enforcing the deprecation, for a version whose taint rules have no v1.
apiVersion: devicegate.io/v1
kind: TestSuite
policy: {kubernetesVersion: "1.36", rules: {dra-api-deprecated: {mode: enforce}}}
cases:
  - name: a new v1beta2 claim
    object:
      apiVersion: resource.k8s.io/v1beta2
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}
    expect: {outcome: deny, rules: [dra-api-deprecated]}
  - name: an update of one
    oldObject:
      apiVersion: resource.k8s.io/v1beta2
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}
    object:
      apiVersion: resource.k8s.io/v1beta2
      kind: ResourceClaim
      metadata: {name: a, labels: {a: b}}
      spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}
    expect: {outcome: warn, rules: [dra-api-deprecated]}
  - name: a driver's slice
    user: "system:serviceaccount:gpu:driver"
    object: {apiVersion: resource.k8s.io/v1beta2, kind: ResourceSlice, metadata: {name: a}, spec: {driver: gpu.nvidia.com}}
    expect: {outcome: warn, rules: [dra-api-deprecated]}
  - name: a taint rule
    object:
      apiVersion: resource.k8s.io/v1beta2
      kind: DeviceTaintRule
      metadata: {name: a}
      spec: {taint: {key: a, effect: NoSchedule}}
    expect: {outcome: allow}
