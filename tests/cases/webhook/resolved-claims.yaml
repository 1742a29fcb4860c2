# Claims are told by what they resolve to.
apiVersion: devicegate.io/v1
kind: TestSuite
given:
  - apiVersion: resource.k8s.io/v1
    kind: DeviceClass
    metadata: {name: big}
    spec: {selectors: [{cel: {expression: "device.driver == 'gpu.nvidia.com' && true"}}]}
  - apiVersion: resource.k8s.io/v1
    kind: DeviceClass
    metadata: {name: fast}
    spec: {selectors: [{cel: {expression: "device.driver==\"dra.net\""}}]}
  - {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: mapped}, spec: {extendedResourceName: nvidia.com/gpu}}
  - {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: plain}, spec: {}}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    metadata: {name: gpu.nvidia.com}
    spec: {driver: gpu.nvidia.com, pool: {name: p}}
  - {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: dra.net}, spec: {driver: dra.net, pool: {name: p}}}
  - {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: empty}, spec: {spec: {devices: {}}}}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    metadata: {name: rdma}
    spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: big}}]}}}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    metadata: {name: gpu}
    spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: fast}}]}}}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    metadata: {name: by-name}
    spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: mapped}}]}}}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    metadata: {name: vague}
    spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: plain}}]}}}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: stored}
    spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: big}}]}}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    metadata: {name: either}
    spec:
      spec:
        devices: {requests: [{name: r, firstAvailable: [{name: a, deviceClassName: fast}, {name: b, deviceClassName: big}]}]}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    metadata: {name: monitor}
    spec: {spec: {devices: {requests: [{name: r, exactly: {deviceClassName: big, adminAccess: true}}]}}}
  - apiVersion: resource.nvidia.com/v1beta1
    kind: ComputeDomain
    metadata: {name: a}
    spec: {channel: {resourceClaimTemplate: {name: generated}}}
cases:
  - name: a claim named rdma that asks for a GPU
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: rdma, resourceClaimTemplateName: rdma}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: a claim named gpu that asks for a NIC
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: a class known by its extended resource
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: nic, resourceClaimTemplateName: by-name}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: a GPU among the alternatives
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: nic, resourceClaimTemplateName: either}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: admin access takes no device
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: monitor}]
    expect: {outcome: allow}
  - name: not even beside a resource of unknown kind
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {example.com/widget: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: monitor}]
    expect: {outcome: allow}
  - name: a ComputeDomain's template
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: x, resourceClaimTemplateName: generated}]
    expect: {outcome: allow}
  - name: a class that says nothing leaves it to the words
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: nic, resourceClaimTemplateName: vague}]
    expect: {outcome: allow}
  - name: and without words it is unknown
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: x, resourceClaimTemplateName: vague}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: a template that asks for nothing
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: empty}]
    expect: {outcome: allow}
  - name: a stored claim
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: nic, resourceClaimName: stored}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: a Deployment whose template is a GPU
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i}], resourceClaims: [{name: rdma, resourceClaimTemplateName: rdma}]}
    expect: {outcome: patch, rules: [gpu-max-surge]}
  - name: one whose template is a NIC
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i}], resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}
    expect: {outcome: allow}
  - name: a template named as a claim
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], resourceClaims: [{name: x, resourceClaimName: vague}]}
    expect: {outcome: warn, rules: [claim-reference], message: "write resourceClaimTemplateName"}
  - name: a claim named as a template
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], resourceClaims: [{name: x, resourceClaimTemplateName: stored}]}
    expect: {outcome: warn, rules: [claim-reference], message: "write resourceClaimName"}
  - name: a container names a claim that the pod lacks
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {claims: [{name: gpus}]}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: warn, rules: [claim-reference]}
  - name: a container names a request that the claim lacks
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {claims: [{name: gpu, request: x}]}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: warn, rules: [claim-reference]}
  - name: a container names an alternative
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {claims: [{name: either, request: r}, {name: either, request: r/b}]}}]
        resourceClaims: [{name: either, resourceClaimTemplateName: either}]
    expect: {outcome: allow}
  - name: a person deletes a reserved claim
    operation: DELETE
    user: u
    object:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}
      status: {reservedFor: [{resource: pods, name: p, uid: u}]}
    expect: {outcome: warn, rules: [reserved-claim-delete]}
  - name: a controller does
    operation: DELETE
    user: "system:kube-controller-manager"
    object:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}
      status: {reservedFor: [{resource: pods, name: p, uid: u}]}
    expect: {outcome: allow}
  - name: a person deletes a free one
    operation: DELETE
    user: u
    object:
      apiVersion: resource.k8s.io/v1beta1
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.nvidia.com}]}}
    expect: {outcome: allow}
