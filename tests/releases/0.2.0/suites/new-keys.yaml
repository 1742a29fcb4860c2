apiVersion: devicegate.io/v1
kind: TestSuite
policy: ../policy.yaml
given: [../snapshot.yaml]
cases:
  - name: helpUrl is in a denial
    object: ../manifests/mixed-pod.yaml
    expect: {outcome: deny, message: "https://wiki.example.com/gpus"}
  - name: different-devices admits another maker, and autoscaled hides that no node has it
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        resourceClaims: [{name: gpu, resourceClaimTemplateName: intel-gpu}]
        containers: [{name: main, image: a, resources: {claims: [{name: gpu}], limits: {nvidia.com/gpu: 64}}}]
    expect: {outcome: allow}
  - name: nodesRunSELinux denies a type without a level
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxChangePolicy: Recursive, seLinuxOptions: {type: spc_t}}
        containers:
          - {name: one, image: a, volumeMounts: [{name: data, mountPath: /data}]}
          - {name: two, image: a, volumeMounts: [{name: data, mountPath: /data}]}
        volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-label-clash]}
  - name: when needed keeps the surge beside free devices
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        template:
          spec:
            containers: [{name: main, image: a, resources: {limits: {nvidia.com/gpu: 1}}}]
    expect: {outcome: allow}
