# Pod specs inside custom resources, and what the API server itself would refuse.
apiVersion: devicegate.io/v1
kind: TestSuite
policy: {rules: {claim-reference: {mode: disabled}}}
given:
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    metadata: {name: gpu}
    spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}}
cases:
  - name: a RayCluster
    object:
      apiVersion: ray.io/v1
      kind: RayCluster
      metadata: {name: a}
      spec:
        workerGroupSpecs:
          - {template: {spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}}
          - template:
              spec:
                containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1, rdma/hca: 1}}}]
                resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path], message: "spec.workerGroupSpecs[1].template.spec.resourceClaims[0]"}
  - name: two pod specs with one path each
    object:
      apiVersion: jobset.x-k8s.io/v1alpha2
      kind: JobSet
      metadata: {name: a}
      spec:
        a: {spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}
        b: {spec: {containers: [{name: c, image: i}], resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}}
    expect: {outcome: allow}
  - name: an InferenceService's model
    object:
      apiVersion: serving.kserve.io/v1beta1
      kind: InferenceService
      metadata: {name: a}
      spec:
        predictor:
          model: {resources: {limits: {nvidia.com/gpu: 1}}}
          resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: a Job of another group
    object:
      apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      metadata: {name: a}
      spec:
        tasks:
          - template:
              spec:
                containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
                resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: deny, rules: [one-device-path]}
  - name: containers that are something else
    object: {apiVersion: example.com/v1, kind: Ship, metadata: {name: a}, spec: {containers: [red, blue]}}
    expect: {outcome: allow}
  - name: a pod spec in the status
    object:
      apiVersion: example.com/v1
      kind: Ship
      metadata: {name: a}
      spec: {}
      status:
        last:
          containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
          resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    expect: {outcome: allow}
  - name: another group's v1beta1
    object: {apiVersion: resource.nvidia.com/v1beta1, kind: ResourceClaim, metadata: {name: a}, spec: {}}
    expect: {outcome: allow}
  - name: an alpha claim
    object:
      apiVersion: resource.k8s.io/v1alpha3
      kind: ResourceClaim
      metadata: {name: a}
      spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.nvidia.com}]}}
    expect: {outcome: deny, rules: [dra-api-version], message: "no supported cluster serves"}
  - name: a miscased policy
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxChangePolicy: recursive}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-change-policy]}
  - name: a policy on Windows
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxChangePolicy: Recursive}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
        os: {name: windows}
    expect: {outcome: deny, rules: [selinux-change-policy]}
