# Who asks, and what was there before.
apiVersion: devicegate.io/v1
kind: TestSuite
cases:
  - name: an old violator is scaled
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {type: Recreate}
        template:
          metadata: {labels: {app: a}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 5
        strategy: {type: Recreate}
        template:
          metadata: {labels: {app: a}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: warn, rules: [one-device-path]}
  - name: an old violator is mended
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {type: Recreate}
        template:
          metadata: {labels: {app: a}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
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
  - name: a clean workload is made mixed
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {type: Recreate}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {type: Recreate}
        template:
          metadata: {labels: {app: a}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: a legitimate mix is made a double
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {type: Recreate}
        template:
          metadata: {labels: {app: a}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: rdma, resourceClaimTemplateName: rdma}]
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        strategy: {type: Recreate}
        template:
          metadata: {labels: {app: a}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: a pod is updated
    oldObject:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, labels: {a: b}}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: a workload that is being deleted
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, deletionTimestamp: "2026-01-01T00:00:00Z"}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, deletionTimestamp: "2026-01-01T00:00:00Z"}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: a pod from the controller manager
    user: "system:kube-controller-manager"
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: audit, rules: [one-device-path]}
  - name: a Job from a controller's service account
    user: "system:serviceaccount:kube-system:cronjob-controller"
    object:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: a}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: audit, rules: [one-device-path]}
  - name: a static pod from a node
    user: "system:node:n1"
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: audit, rules: [one-device-path]}
  - name: a pod from an operator
    user: "system:serviceaccount:ray:operator"
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: a pod from an admin that claims an owner
    user: admin
    groups: ["system:masters"]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: u, controller: true}]}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: a pod in kube-system
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: kube-system}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
