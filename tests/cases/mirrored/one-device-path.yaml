# Which mixes are refused, under the default policy.
apiVersion: devicegate.io/v1
kind: TestSuite
cases:
  - name: a GPU by both paths
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect:
      outcome: deny
      rules: [one-device-path]
      message: "spec.resourceClaims[0]: claim \"gpu\" and nvidia.com/gpu both ask for an accelerator"
  - name: the same in a Deployment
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
  - name: the same in a ReplicaSet
    object:
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: a}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: the same in a ReplicationController
    object:
      apiVersion: v1
      kind: ReplicationController
      metadata: {name: a}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: the same in a StatefulSet
    object:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: a}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: the same in a DaemonSet
    object:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: a}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: the same in a Job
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
    expect: {outcome: deny, rules: [one-device-path]}
  - name: the same in a CronJob
    object:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: a}
      spec:
        jobTemplate:
          spec:
            template:
              metadata: {labels: {app: a}}
              spec:
                containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
                resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: the extended resource alone
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: allow}
  - name: the claim alone
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}
    expect: {outcome: allow}
  - name: a GPU beside an RDMA claim
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: fabric, resourceClaimTemplateName: all-mrdma}]
    expect: {outcome: allow}
  - name: a GPU beside a compute domain
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: cd, resourceClaimTemplateName: train-compute-domain}]
    expect: {outcome: allow}
  - name: a GPU claim beside a NIC of the same vendor
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/hostdev: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: a NIC by both paths
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {rdma/hca: 1}}}]
        resourceClaims: [{name: "8nic-all", resourceClaimTemplateName: "8nic-all"}]
    expect: {outcome: deny, rules: [one-device-path], message: "a network device"}
  - name: a claim whose names say GPU and NIC
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: nics, resourceClaimTemplateName: gpu-efa-aligned}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: a claim of unknown kind, in which default does not say efa
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: default, resourceClaimTemplateName: default}]
    expect: {outcome: deny, rules: [one-device-path], message: "the kind of the claim is unknown"}
  - name: a resource of unknown kind
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {example.com/widget: 1}}}]
        resourceClaims: [{name: rdma, resourceClaimTemplateName: rdma}]
    expect: {outcome: deny, rules: [one-device-path], message: "the kind of example.com/widget is unknown"}
  - name: a NIC and then a GPU, beside a GPU claim and an RDMA claim
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {amd.com/gpu: 1, rdma/hca: 1}}}]
        resourceClaims: [{name: rdma, resourceClaimTemplateName: rdma}]
    expect: {outcome: deny, rules: [one-device-path], message: "a network device"}
  - name: a counter is no device
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {cloud.google.com/pod-slots: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: native resources are no extended ones
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {cpu: 1, hugepages-2Mi: 1, example.kubernetes.io/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: zero GPUs
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: "0m"}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: a thousandth of a thousand GPUs
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: "1000m"}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: a GPU in an init container
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
        initContainers: [{name: init, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: a class asked for under requests alone
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {requests: {deviceclass.resource.kubernetes.io/gpu.amd.com: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: a network class as an extended resource
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {deviceclass.resource.kubernetes.io/dra.net: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: only the second resource and the second claim clash
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {rdma/hca: 1, nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: imex, resourceClaimTemplateName: imex}, {name: gpu, resourceClaimName: shared}]
    expect: {outcome: deny, rules: [one-device-path], message: "resourceClaims[1]"}
