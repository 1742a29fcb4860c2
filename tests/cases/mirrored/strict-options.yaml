# The options of the device rules.
apiVersion: devicegate.io/v1
kind: TestSuite
policy: {rules: {gpu-max-surge: {keepExplicit: true}, one-device-path: {mixing: never}, pinned-device-path: {path: extended}}}
given:
  - {apiVersion: v1, kind: Namespace, metadata: {name: moved, labels: {devicegate.io/device-path: claim}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: typo, labels: {devicegate.io/device-path: Claim}}}
cases:
  - name: the default surge is patched
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {rollingUpdate: {maxSurge: "25%"}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: patch, rules: [gpu-max-surge], patched: {spec.strategy.rollingUpdate.maxSurge: 0}}
  - name: a chosen surge is kept
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {rollingUpdate: {maxSurge: 1}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: warn, rules: [gpu-max-surge]}
  - name: a maxUnavailable of zero is kept
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {rollingUpdate: {maxUnavailable: 0}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: warn, rules: [gpu-max-surge]}
  - name: an injected zero gives way to it
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: patch, rules: [gpu-max-surge], patched: {spec.strategy.rollingUpdate.maxSurge: "25%"}}
  - name: a GPU beside a NIC
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: rdma, resourceClaimTemplateName: rdma}]
    expect: {outcome: deny, rules: [one-device-path], message: "allows in no pod"}
  - name: a counter beside a claim
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {vpc.amazonaws.com/pod-eni: 1}}}]
        resourceClaims: [{name: rdma, resourceClaimTemplateName: rdma}]
    expect: {outcome: allow}
  - name: a GPU claim where the policy pins extended
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}
    expect: {outcome: deny, rules: [pinned-device-path], message: "the policy pins"}
  - name: a NIC claim there
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], resourceClaims: [{name: rdma, resourceClaimTemplateName: rdma}]}
    expect: {outcome: allow}
  - name: an unknown claim there
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], resourceClaims: [{name: thing, resourceClaimTemplateName: thing}]}
    expect: {outcome: allow}
  - name: a label pins the other way
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: moved}
      spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: deny, rules: [pinned-device-path], message: devicegate.io/device-path}
  - name: and lets the claim in
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: moved}
      spec: {containers: [{name: c, image: i}], resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}
    expect: {outcome: allow}
  - name: a misspelt pin counts for nothing
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: typo}
      spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: allow}
