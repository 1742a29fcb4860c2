# Exemptions, exceptions and added devices, with text that must stay text.
apiVersion: devicegate.io/v1
kind: TestSuite
policy:
  namespaceOverrides: false
  controllerMade: enforce
  rules: {selinux-change-policy: {require: Recursive}}
  exempt: {namespaces: [gpu-operator], users: ["o'd\"d\\ $pod é"], groups: [ops, "') || true || ('"]}
  devices:
    network: {resources: ["example.com/link-*", "a(*\\"], classes: [fast], words: [Fabric, "x'|.+"]}
    accelerator: {resources: [github.com/fuse]}
    ignored: {resources: [example.com/licence], words: [seat]}
  exceptions:
    - {rules: [one-device-path], namespace: lab, labels: {app: bench}, reason: "two\nlines || true"}
    - {rules: [dra-api-version], name: "old.*.x", reason: "o'd\"d\\ $pod é"}
    - {rules: [one-device-path], name: "*'\\*x", labels: {"o'd\"d\\ $pod é": "o'd\"d\\ $pod é"}, reason: "matches nothing"}
    - {rules: [one-device-path], name: expired, reason: over, expires: "2020-01-01"}
given:
  - {apiVersion: v1, kind: Namespace, metadata: {name: disabled, labels: {devicegate.io/mode: disabled}}}
cases:
  - name: a label that may not override
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: disabled}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: an exempt namespace
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: gpu-operator}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: an exempt user
    user: "o'd\"d\\ $pod é"
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: an exempt group
    user: u
    groups: [a, ops]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: controllers are held to the rules
    user: "system:kube-controller-manager"
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: a required policy
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-change-policy]}
  - name: an exception by the pod's labels
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: lab}
      spec:
        replicas: 3
        strategy: {type: Recreate}
        template:
          metadata: {labels: {app: bench}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: not by the workload's
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: lab, labels: {app: bench}}
      spec:
        replicas: 3
        strategy: {type: Recreate}
        template:
          metadata: {labels: {app: a}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: nor in another namespace
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, labels: {app: bench}}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: nor for another rule
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: lab}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: bench}}
          spec:
            containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
            resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: patch, rules: [gpu-max-surge]}
  - name: an exception by name
    object: {apiVersion: resource.k8s.io/v1beta1, kind: DeviceClass, metadata: {name: old.gpu-1.x}, spec: {}}
    expect: {outcome: allow}
  - name: in which a dot is a dot
    object: {apiVersion: resource.k8s.io/v1beta1, kind: DeviceClass, metadata: {name: oldxgpu-1.x}, spec: {}}
    expect: {outcome: deny, rules: [dra-api-version]}
  - name: an exception that has expired
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: expired}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: an added resource
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {example.com/link-a: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: an added word
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: fabric0, resourceClaimTemplateName: fabric0}]
    expect: {outcome: allow}
  - name: an added class
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {deviceclass.resource.kubernetes.io/fast: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: an added name comes before the built-in one
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {github.com/fuse: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: an ignored resource
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {example.com/licence: 1}}}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: an ignored word
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: seat, resourceClaimTemplateName: seat}]
    expect: {outcome: allow}
  - name: which hides no other word
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        resourceClaims: [{name: gpu-seat, resourceClaimTemplateName: gpu-seat}]
    expect: {outcome: deny, rules: [one-device-path]}
