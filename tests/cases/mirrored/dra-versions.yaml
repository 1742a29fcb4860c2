# Which writes of which version are refused.
apiVersion: devicegate.io/v1
kind: TestSuite
cases:
  - name: a v1beta1 ResourceClaim
    object:
      apiVersion: resource.k8s.io/v1beta1
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.nvidia.com}]}}
    expect: {outcome: deny, rules: [dra-api-version]}
  - name: a v1beta1 ResourceClaimTemplate
    object:
      apiVersion: resource.k8s.io/v1beta1
      kind: ResourceClaimTemplate
      metadata: {name: a}
      spec: {spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.nvidia.com}]}}}
    expect: {outcome: deny, rules: [dra-api-version]}
  - name: a v1beta1 DeviceClass
    object: {apiVersion: resource.k8s.io/v1beta1, kind: DeviceClass, metadata: {name: a}, spec: {}}
    expect: {outcome: deny, rules: [dra-api-version]}
  - name: a v1beta1 ResourceSlice
    object: {apiVersion: resource.k8s.io/v1beta1, kind: ResourceSlice, metadata: {name: a}, spec: {driver: gpu.nvidia.com}}
    expect: {outcome: deny, rules: [dra-api-version]}
  - name: a v1beta2 ResourceClaim
    object:
      apiVersion: resource.k8s.io/v1beta2
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}
    expect: {outcome: warn, rules: [dra-api-deprecated]}
  - name: a v1beta2 ResourceClaimTemplate
    object:
      apiVersion: resource.k8s.io/v1beta2
      kind: ResourceClaimTemplate
      metadata: {name: a}
      spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}}
    expect: {outcome: warn, rules: [dra-api-deprecated]}
  - name: a v1beta2 DeviceClass
    object: {apiVersion: resource.k8s.io/v1beta2, kind: DeviceClass, metadata: {name: a}, spec: {}}
    expect: {outcome: warn, rules: [dra-api-deprecated]}
  - name: a v1beta2 ResourceSlice
    object: {apiVersion: resource.k8s.io/v1beta2, kind: ResourceSlice, metadata: {name: a}, spec: {driver: gpu.nvidia.com}}
    expect: {outcome: warn, rules: [dra-api-deprecated]}
  - name: a v1 ResourceClaim
    object:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}
    expect: {outcome: allow}
  - name: a v1 ResourceClaimTemplate
    object:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaimTemplate
      metadata: {name: a}
      spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}}
    expect: {outcome: allow}
  - name: a v1 DeviceClass
    object: {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: a}, spec: {}}
    expect: {outcome: allow}
  - name: a v1 ResourceSlice
    object: {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: a}, spec: {driver: gpu.nvidia.com}}
    expect: {outcome: allow}
  - name: an update of the spec
    oldObject: {apiVersion: resource.k8s.io/v1beta1, kind: ResourceSlice, metadata: {name: a}, spec: {driver: gpu.nvidia.com}}
    object: {apiVersion: resource.k8s.io/v1beta1, kind: ResourceSlice, metadata: {name: a}, spec: {driver: other.example.com}}
    expect: {outcome: deny, rules: [dra-api-version]}
  - name: a finalizer is removed
    oldObject:
      apiVersion: resource.k8s.io/v1beta1
      kind: ResourceClaim
      metadata: {name: a, finalizers: [a.io/b], deletionTimestamp: "2026-01-01T00:00:00Z"}
      spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.nvidia.com}]}}
    object:
      apiVersion: resource.k8s.io/v1beta1
      kind: ResourceClaim
      metadata: {name: a, deletionTimestamp: "2026-01-01T00:00:00Z"}
      spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.nvidia.com}]}}
    expect: {outcome: warn, rules: [dra-api-deprecated]}
  - name: the message names the release that removes it
    object:
      apiVersion: resource.k8s.io/v1beta1
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.nvidia.com}]}}
    expect: {outcome: deny, rules: [dra-api-version], message: "1.38 removes"}
  - name: a label is added
    oldObject:
      apiVersion: resource.k8s.io/v1beta1
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.nvidia.com}]}}
    object:
      apiVersion: resource.k8s.io/v1beta1
      kind: ResourceClaim
      metadata: {name: a, labels: {a: b}}
      spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.nvidia.com}]}}
    expect: {outcome: warn, rules: [dra-api-deprecated]}
  - name: a driver's slice
    user: "system:serviceaccount:gpu:driver"
    object: {apiVersion: resource.k8s.io/v1beta1, kind: ResourceSlice, metadata: {name: a}, spec: {driver: gpu.nvidia.com}}
    expect: {outcome: warn, rules: [dra-api-deprecated]}
  - name: a driver's claim
    user: "system:serviceaccount:gpu:driver"
    object:
      apiVersion: resource.k8s.io/v1beta1
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.nvidia.com}]}}
    expect: {outcome: deny, rules: [dra-api-version]}
  - name: the controller manager's claim
    user: "system:kube-controller-manager"
    object:
      apiVersion: resource.k8s.io/v1beta1
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.nvidia.com}]}}
    expect: {outcome: warn, rules: [dra-api-deprecated]}
  - name: a taint rule
    object:
      apiVersion: resource.k8s.io/v1beta2
      kind: DeviceTaintRule
      metadata: {name: a}
      spec: {taint: {key: a, effect: NoSchedule}}
    expect: {outcome: warn, rules: [dra-api-deprecated], message: "once the cluster runs 1.37"}
