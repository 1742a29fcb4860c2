# Which Deployments are patched, and to what.
apiVersion: devicegate.io/v1
kind: TestSuite
cases:
  - name: no strategy
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect:
      outcome: patch
      rules: [gpu-max-surge]
      patched: {spec.strategy.rollingUpdate.maxSurge: 0}
      message: "use maxSurge: 0. To keep"
  - name: a type alone
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {type: RollingUpdate}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: patch, rules: [gpu-max-surge], patched: {spec.strategy.rollingUpdate.maxSurge: 0}}
  - name: an empty rollingUpdate
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {rollingUpdate: {}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: patch, rules: [gpu-max-surge], patched: {spec.strategy.rollingUpdate.maxSurge: 0}}
  - name: maxUnavailable is kept
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: "50%"}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect:
      outcome: patch
      rules: [gpu-max-surge]
      patched: {spec.strategy.rollingUpdate.maxSurge: 0, spec.strategy.rollingUpdate.maxUnavailable: "50%"}
  - name: a maxUnavailable of zero becomes one
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {rollingUpdate: {maxUnavailable: "0%"}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect:
      outcome: patch
      rules: [gpu-max-surge]
      patched: {spec.strategy.rollingUpdate.maxSurge: 0, spec.strategy.rollingUpdate.maxUnavailable: 1}
      message: "use maxSurge: 0 and maxUnavailable: 1. To keep"
  - name: both zero, as on a second apply
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {rollingUpdate: {maxSurge: "00%", maxUnavailable: 0}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: patch, rules: [gpu-max-surge], patched: {spec.strategy.rollingUpdate.maxUnavailable: 1}}
  - name: one replica is told of the outage
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 1
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: patch, rules: [gpu-max-surge], message: "each rollout an outage"}
  - name: no replicas
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 0
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: patch, rules: [gpu-max-surge]}
  - name: any update
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 4
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: patch, rules: [gpu-max-surge], patched: {spec.strategy.rollingUpdate.maxSurge: 0}}
  - name: a GPU by template
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i}], resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}
    expect: {outcome: patch, rules: [gpu-max-surge], patched: {spec.strategy.rollingUpdate.maxSurge: 0}}
  - name: already zero
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {rollingUpdate: {maxSurge: "0%"}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: allow}
  - name: Recreate
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {type: Recreate}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: allow}
  - name: a shared claim
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i}], resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
    expect: {outcome: allow}
  - name: a NIC
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: i, resources: {limits: {rdma/hca: 1}}}]}}
    expect: {outcome: allow}
  - name: a NIC by template
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i}], resourceClaims: [{name: nic, resourceClaimTemplateName: nic}]}
    expect: {outcome: allow}
  - name: a device of unknown kind
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {example.com/widget: 1}}}]}
    expect: {outcome: allow}
  - name: no device
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec: {replicas: 3, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: i}]}}}
    expect: {outcome: allow}
  - name: opted out
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, annotations: {devicegate.io/allow-surge: "true"}}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: allow}
  - name: opted out, with both zero
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, annotations: {devicegate.io/allow-surge: "true"}}
      spec:
        replicas: 3
        strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect:
      outcome: patch
      rules: [gpu-max-surge]
      patched: {spec.strategy.rollingUpdate.maxSurge: "25%", spec.strategy.rollingUpdate.maxUnavailable: 0}
