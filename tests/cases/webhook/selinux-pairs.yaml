# What the kubelet of 1.37 does with pods that share a volume. The variants of one situation share a number.
apiVersion: devicegate.io/v1
kind: TestSuite
policy: {rules: {selinux-volume-conflict: {mode: enforce}}}
given:
  - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: labels}, spec: {seLinuxMount: true}}
  - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: plain}, spec: {}}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: data}
    spec: {accessModes: [ReadWriteMany], csi: {driver: labels, volumeHandle: data}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeName: data}}
cases:
  - name: 1, one level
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
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}, seLinuxChangePolicy: MountOption}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: 2, two levels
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
    expect: {outcome: deny, rules: [selinux-volume-conflict]}
  - name: 2, with a subPath, read-only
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
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v, subPath: b, readOnly: true}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict]}
  - name: 2, on iSCSI
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: iscsi}}]
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: iscsi}
        spec: {accessModes: [ReadWriteMany], iscsi: {targetPortal: p, iqn: q, lun: 0}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: iscsi}, spec: {volumeName: iscsi}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: iscsi}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict]}
  - name: 2, on Fibre Channel
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: fc}}]
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: fc}, spec: {accessModes: [ReadWriteMany], fc: {wwids: [w]}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: fc}, spec: {volumeName: fc}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: fc}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict]}
  - name: 2, on a migrated in-tree disk
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: ebs}}]
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: ebs}
        spec: {accessModes: [ReadWriteMany], awsElasticBlockStore: {volumeID: v}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: ebs}, spec: {volumeName: ebs}}
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: ebs.csi.aws.com}, spec: {seLinuxMount: true}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: ebs}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict]}
  - name: 3, both Recursive
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}, seLinuxChangePolicy: Recursive}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}, seLinuxChangePolicy: Recursive}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: 4, one Recursive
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
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}, seLinuxChangePolicy: Recursive}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict]}
  - name: 5, a level against none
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
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {privileged: true}}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict]}
  - name: 6, privileged with the level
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
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {privileged: true}}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: 7, Recursive against no label
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}, seLinuxChangePolicy: Recursive}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: 8, no labels, one Recursive
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxChangePolicy: Recursive}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: 9, categories in another order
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
        securityContext: {seLinuxOptions: {level: "s0:c2,c1"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict]}
  - name: 10, a type on one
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
        securityContext: {seLinuxOptions: {level: "s0:c1,c2", type: spc_t}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: 11, two types and roles
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2", type: a_t, role: a_r}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2", type: b_t, role: b_r}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: 12, two users
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2", user: a_u}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2", user: b_u}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict]}
  - name: 13, a container's level replaces the pod's
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
          containers:
            - name: c0
              image: i
              volumeMounts: [{name: v, mountPath: /v}]
              securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: 14, a driver without support
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: p}}]
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: p}
        spec: {accessModes: [ReadWriteMany], csi: {driver: plain, volumeHandle: h}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: p}, spec: {volumeName: p}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: p}}]
    expect: {outcome: allow}
  - name: 14, NFS
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: nfs}}]
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: nfs}
        spec: {accessModes: [ReadWriteMany], nfs: {server: s, path: /}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: nfs}, spec: {volumeName: nfs}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: nfs}}]
    expect: {outcome: allow}
  - name: 14, inline CSI
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, csi: {driver: labels}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, csi: {driver: labels}}]
    expect: {outcome: allow}
  - name: 15, inline iSCSI
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, iscsi: {targetPortal: p, iqn: q, lun: 0}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, iscsi: {targetPortal: p, iqn: q, lun: 0}}]
    expect: {outcome: allow}
  - name: 16, a raw block device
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
        containers: [{name: c0, image: i, volumeDevices: [{name: v, devicePath: /dev/v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: 16, an unbound claim
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: u}}]
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: u}, spec: {}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: u}}]
    expect: {outcome: warn, rules: [selinux-policy-unset]}
  - name: 17, on two nodes, since they may meet
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
          nodeName: one
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
        nodeName: two
    expect: {outcome: deny, rules: [selinux-volume-conflict]}
  - name: 18, a finished pod
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
        status: {phase: Succeeded}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: 19, two volumes on one handle
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: twin}}]
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: twin}
        spec: {accessModes: [ReadWriteMany], csi: {driver: labels, volumeHandle: data}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: twin}, spec: {volumeName: twin}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict]}
  - name: 19, in two namespaces, which names no pod
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a, namespace: other}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: twin}}]
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: twin}
        spec: {accessModes: [ReadWriteMany], csi: {driver: labels, volumeHandle: data}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: twin, namespace: other}, spec: {volumeName: twin}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict], message: "a pod in another namespace"}
  - name: 20, a Windows pod
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
          os: {name: windows}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: b}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: 21, two containers
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers:
          - name: c0
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          - name: c1
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-label-clash]}
  - name: 22, on an emptyDir
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers:
          - name: c0
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          - name: c1
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        volumes: [{name: v, emptyDir: {}}]
    expect: {outcome: allow}
  - name: 23, a type on one container
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers:
          - name: c0
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          - name: c1
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c1,c2", type: spc_t}}
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: 24, a container with no label
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers:
          - name: c0
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          - {name: c1, image: i, volumeMounts: [{name: v, mountPath: /v}]}
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: the message says who has no label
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
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict], message: "with no label, and Pod/a with label s0:c1,c2"}
  - name: one claim under two names, under Recursive
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers:
          - name: c0
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          - name: c1
            image: i
            volumeMounts: [{name: w, mountPath: /w}]
            securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}, {name: w, persistentVolumeClaim: {claimName: data}}]
        securityContext: {seLinuxChangePolicy: Recursive}
    expect: {outcome: allow}
  - name: one claim under two names only warns
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers:
          - name: c0
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          - name: c1
            image: i
            volumeMounts: [{name: w, mountPath: /w}]
            securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}, {name: w, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: warn, rules: [selinux-volume-conflict]}
  - name: the workload's own older pods only warn
    given:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: web-5d9-x
          labels: {pod-template-hash: "5d9"}
          ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d9, controller: true}]
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec:
            securityContext: {seLinuxOptions: {level: "s0:c1,c2"}, seLinuxChangePolicy: Recursive}
            containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: warn, rules: [selinux-volume-conflict], message: "maxSurge: 0 or Recreate"}
  - name: so do those of an operator's StatefulSet
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: db-0, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db, ownerReferences: [{apiVersion: example.com/v1, kind: Database, name: x, controller: true}]}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
            containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: warn, rules: [selinux-volume-conflict]}
  - name: and those of a CronJob
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: p, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: nightly-29000000, controller: true}]}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: nightly}
      spec:
        jobTemplate:
          spec:
            template:
              metadata: {labels: {app: a}}
              spec:
                securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
                containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
                volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: warn, rules: [selinux-volume-conflict]}
  - name: but a stranger behind them is denied
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: z}
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
      - apiVersion: v1
        kind: Pod
        metadata:
          name: web-5d9-x
          labels: {pod-template-hash: "5d9"}
          ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d9, controller: true}]
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 3
        template:
          metadata: {labels: {app: a}}
          spec:
            securityContext: {seLinuxOptions: {level: "s0:c1,c2"}, seLinuxChangePolicy: Recursive}
            containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict], message: Pod/z}
