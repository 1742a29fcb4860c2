# What only a file can show.
apiVersion: devicegate.io/v1
kind: TestSuite
policy: {exceptions: [{rules: [one-device-path], name: trial, reason: "a trial", expires: "2027-03-01"}]}
cases:
  - name: a ResourceClass
    object: {apiVersion: resource.k8s.io/v1beta1, kind: ResourceClass, metadata: {name: a}, driverName: d}
    expect: {outcome: deny, rules: [dra-legacy-fields], message: DeviceClass}
  - name: resourceClassName
    object:
      apiVersion: resource.k8s.io/v1beta1
      kind: ResourceClaimTemplate
      metadata: {name: a}
      spec: {spec: {resourceClassName: c}}
    expect: {outcome: deny, rules: [dra-api-version, dra-legacy-fields], message: deviceClassName}
  - name: a source
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], resourceClaims: [{name: a, source: {resourceClaimName: a}}]}
    expect: {outcome: deny, rules: [dra-legacy-fields]}
  - name: an inline template
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], resourceClaims: [{name: a, template: {}}]}
    expect: {outcome: deny, rules: [dra-legacy-fields], message: resourceClaimTemplateName}
  - name: only the apiVersion was changed
    object:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: a, deviceClassName: c}]}}
    expect: {outcome: deny, rules: [dra-legacy-fields]}
  - name: the same in a slice
    object: {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: a}, spec: {devices: [{name: d, basic: {}}]}}
    expect: {outcome: deny, rules: [dra-legacy-fields]}
  - name: a policy in the pod spec
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], seLinuxChangePolicy: Recursive}
    expect: {outcome: deny, rules: [selinux-change-policy], message: spec.securityContext.seLinuxChangePolicy}
  - name: a policy in a Deployment's spec
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        seLinuxChangePolicy: Recursive
        template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: i}]}}
    expect: {outcome: deny, rules: [selinux-change-policy]}
  - name: a policy on a container
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i, securityContext: {seLinuxChangePolicy: Recursive}}]}
    expect: {outcome: deny, rules: [selinux-change-policy]}
  - name: a miscased key
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], securityContext: {selinuxChangePolicy: Recursive}}
    expect: {outcome: deny, rules: [selinux-change-policy]}
  - name: another change policy
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], securityContext: {fsGroupChangePolicy: Always}}
    expect: {outcome: allow}
  - name: a custom resource's own field
    object:
      apiVersion: example.com/v1
      kind: App
      metadata: {name: a}
      spec: {seLinuxChangePolicy: Recursive, pod: {containers: [{name: c, image: i}]}}
    expect: {outcome: allow}
  - name: both exactly and firstAvailable
    object:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: a, exactly: {deviceClassName: c}, firstAvailable: [{name: b, deviceClassName: c}]}]}}
    expect: {outcome: deny, rules: [dra-legacy-fields], message: keep one of the two}
  - name: a pod spec within a pod spec, each with its policy
    object:
      apiVersion: serving.kserve.io/v1beta1
      kind: InferenceService
      metadata: {name: a}
      spec:
        predictor:
          securityContext: {seLinuxChangePolicy: Recursive}
          workerSpec: {securityContext: {seLinuxChangePolicy: Recursive}}
    expect: {outcome: allow}
  - name: a policy on a container of a known custom resource
    object:
      apiVersion: serving.kserve.io/v1beta1
      kind: InferenceService
      metadata: {name: a}
      spec: {predictor: {containers: [{name: c, securityContext: {seLinuxChangePolicy: Recursive}}]}}
    expect: {outcome: deny, rules: [selinux-change-policy]}
  - name: a policy beside containers, in what may be no pod spec
    object:
      apiVersion: example.com/v1
      kind: Database
      metadata: {name: a}
      spec: {containers: [], seLinuxChangePolicy: Recursive, podSecurityContext: {seLinuxChangePolicy: Recursive}}
    expect: {outcome: allow}
  - name: a policy in a template of any custom resource
    object:
      apiVersion: example.com/v1
      kind: Database
      metadata: {name: a}
      spec: {template: {spec: {containers: [], seLinuxChangePolicy: Recursive}}}
    expect: {outcome: deny, rules: [selinux-change-policy]}
  - name: a case needs no image
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec: {template: {spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: 1}}}]}}}
    expect: {outcome: patch, rules: [gpu-max-surge]}
  - name: an empty exactly, with its fields beside it
    object:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: a, exactly: null, deviceClassName: c}]}}
    expect: {outcome: deny, rules: [dra-legacy-fields], message: needs `exactly`}
  - name: a count left beside exactly
    object:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: a, exactly: {deviceClassName: c}, count: 2}]}}
    expect: {outcome: deny, rules: [dra-legacy-fields], message: "requests[0].count: in v1, count cannot stand beside"}
  - name: a field of a later release beside exactly
    object:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: a, exactly: {deviceClassName: c}, later: true}]}}
    expect: {outcome: allow}
  - name: something else with containers, in a kind that is not known
    object: {apiVersion: example.com/v1, kind: App, metadata: {name: a}, spec: {containers: [], volumes: {a: b}}}
    expect: {outcome: allow}
  - name: another group's ResourceClass
    object: {apiVersion: example.com/v1, kind: ResourceClass, metadata: {name: a}}
    expect: {outcome: allow}
  - name: a version that never was
    object:
      apiVersion: resource.k8s.io/v2
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}
    expect: {outcome: warn, rules: [dra-api-deprecated], message: "no supported cluster serves"}
  - name: a waiver
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, annotations: {waive.devicegate.io/one-device-path: "a test of both"}}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: a template that the files do not have
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}
    expect: {outcome: allow}
  - name: the day before an exception ends
    date: "2027-02-28"
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: trial}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: the day on which it ends
    date: "2027-03-01"
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: trial}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
