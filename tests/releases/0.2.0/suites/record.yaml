apiVersion: devicegate.io/v1
kind: TestSuite
cases:
  - name: a record of a zero gives the strategy back
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: llm
        annotations:
          devicegate.io/original-strategy: maxSurge=50% maxUnavailable=0 state=zero generation=1
      spec: &zero
        strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
        template: &template
          spec:
            containers: [{name: main, image: a, resources: {limits: {nvidia.com/gpu: 1}}}]
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: llm
        annotations: {devicegate.io/allow-surge: "true"}
      spec: *zero
    expect:
      outcome: patch
      patched:
        spec.strategy.rollingUpdate.maxSurge: 50%
        spec.strategy.rollingUpdate.maxUnavailable: 0
  - name: a record of a surge keeps the surge while old pods remain
    oldObject: &surging
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: llm
        generation: 2
        annotations:
          devicegate.io/original-strategy: maxSurge=25% maxUnavailable=25% state=surging generation=2
      spec:
        strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}
        template: *template
      status: {observedGeneration: 2, replicas: 2, updatedReplicas: 1}
    object: *surging
    expect: {outcome: warn, message: this rollout surges}
