# A policy in audit mode, which namespace labels lift.
apiVersion: devicegate.io/v1
kind: TestSuite
policy: {mode: audit, rules: {selinux-label-clash: {mode: warn}, selinux-policy-unset: {mode: disabled}}}
given:
  - {apiVersion: v1, kind: Namespace, metadata: {name: enforce, labels: {devicegate.io/mode: enforce}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: warn, labels: {devicegate.io/mode: warn}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: disabled, labels: {devicegate.io/mode: disabled}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: typo, labels: {devicegate.io/mode: Enforce}}}
cases:
  - name: no label
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: audit, rules: [one-device-path]}
  - name: enforce
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: enforce}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: warn
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: warn}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: warn, rules: [one-device-path]}
  - name: disabled
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: disabled}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: a misspelt label
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: typo}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: audit, rules: [one-device-path]}
  - name: a mutation with no label
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: audit, rules: [gpu-max-surge]}
  - name: a mutation under warn
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: warn}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: warn, rules: [gpu-max-surge]}
  - name: a mutation under enforce
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: enforce}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: patch, rules: [gpu-max-surge], patched: {spec.strategy.rollingUpdate.maxSurge: 0}}
  - name: a label cannot lift a rule's own mode
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: enforce}
      spec:
        securityContext: {seLinuxChangePolicy: Recursive}
        containers:
          - name: c0
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          - name: c1
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: warn, rules: [selinux-label-clash]}
  - name: a disabled rule
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: enforce}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: a cluster-scoped object takes the policy's mode
    object: {apiVersion: resource.k8s.io/v1beta1, kind: DeviceClass, metadata: {name: a}, spec: {}}
    expect: {outcome: audit, rules: [dra-api-version]}
  - name: a claim takes its namespace's
    object:
      apiVersion: resource.k8s.io/v1beta1
      kind: ResourceClaim
      metadata: {name: a, namespace: enforce}
      spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.nvidia.com}]}}
    expect: {outcome: deny, rules: [dra-api-version]}
