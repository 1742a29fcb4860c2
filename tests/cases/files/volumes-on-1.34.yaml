# A kubelet before 1.35 cannot mount one claim under two names.
apiVersion: devicegate.io/v1
kind: TestSuite
policy: {kubernetesVersion: "1.34", rules: {volume-claim-twice: {}}}
cases:
  - name: one claim as two volumes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}, {name: w, mountPath: /w}]}]
        volumes: &twice [{name: v, persistentVolumeClaim: {claimName: d}}, {name: w, persistentVolumeClaim: {claimName: d}}]
    expect: {outcome: warn, rules: [volume-claim-twice], message: one volume with two mounts}
  - name: as two block devices
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, volumeDevices: [{name: v, devicePath: /v}, {name: w, devicePath: /w}]}]
        volumes: *twice
    expect: {outcome: warn, rules: [volume-claim-twice]}
  - name: one volume with two mounts, beside one that nothing uses
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}, {name: v, mountPath: /w}]}]
        volumes: *twice
    expect: {outcome: allow}
