# What an earlier target refuses.
apiVersion: devicegate.io/v1
kind: TestSuite
policy: {kubernetesVersion: "1.36"}
cases:
  - name: MountOption
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxChangePolicy: MountOption}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-change-policy]}
  - name: Recursive
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxChangePolicy: Recursive}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: scaling to zero
    object:
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: a}
      spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 0, metrics: [{type: Resource}, {type: External}]}
    expect: {outcome: warn, rules: [hpa-scale-to-zero], message: "1.36"}
