# Without the SELinuxMount gate, only a ReadWriteOncePod volume takes a label.
apiVersion: devicegate.io/v1
kind: TestSuite
policy: {kubernetesVersion: "1.36", rules: {selinux-volume-conflict: {mode: enforce}}}
given:
  - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: labels}, spec: {seLinuxMount: true}}
  - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: plain}, spec: {}}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: data}
    spec: {accessModes: [ReadWriteMany], csi: {driver: labels, volumeHandle: data}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeName: data}}
cases:
  - name: a shared volume
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: a volume for one pod
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: one}}]
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: one}
        spec: {accessModes: [ReadWriteOncePod], csi: {driver: labels, volumeHandle: one}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: one}, spec: {volumeName: one}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: one}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict]}
