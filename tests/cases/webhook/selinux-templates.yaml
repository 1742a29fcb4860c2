# A template beside the pods on its volume, where the level comes from the namespace or is drawn at random.
apiVersion: devicegate.io/v1
kind: TestSuite
policy: {nodesRunSELinux: true, rules: {selinux-volume-conflict: {mode: enforce}}}
given:
  - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: labels}, spec: {seLinuxMount: true}}
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: one
      annotations: {openshift.io/sa.scc.mcs: "s0:c26,c5"}
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: two
      annotations: {openshift.io/sa.scc.mcs: "s0:c27,c4"}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: one}
    spec: {accessModes: [ReadWriteMany], csi: {driver: labels, volumeHandle: data}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: one}, spec: {volumeName: one}}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: two}
    spec: {accessModes: [ReadWriteMany], csi: {driver: labels, volumeHandle: data}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: two}, spec: {volumeName: two}}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: default}
    spec: {accessModes: [ReadWriteMany], csi: {driver: labels, volumeHandle: data}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: default}, spec: {volumeName: default}}
cases:
  - name: a pod that has the namespace's level
    given:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a-5d9-x
          namespace: one
          uid: "1"
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c26,c5"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: one}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: a pod of another namespace, on the same disk
    given:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a-5d9-x
          namespace: one
          uid: "1"
        spec:
          securityContext: {seLinuxOptions: {level: "s0:c26,c5"}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: two}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict], message: "s0:c27,c4, which is its namespace's"}
  - name: a pod that has got no level only warns, since this one may get none either
    given:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a-5d9-x
          namespace: one
          uid: "1"
        spec:
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: one}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: warn, rules: [selinux-volume-conflict]}
  - name: its own pod shows that it gets no level
    given:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a-5d9-x
          namespace: one
          uid: "1"
          labels: {pod-template-hash: "5d9"}
          ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: a-5d9, controller: true}]
        spec:
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: one}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: a random level beside its own only pod
    given:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a-5d9-x
          namespace: default
          uid: "1"
          labels: {pod-template-hash: "5d9"}
          ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: a-5d9, controller: true}]
        spec:
          securityContext: {seLinuxOptions: {type: spc_t}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: default}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            securityContext: {seLinuxOptions: {type: spc_t}}
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: a random level beside a stranger's
    given:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a-5d9-x
          namespace: default
          uid: "1"
        spec:
          securityContext: {seLinuxOptions: {type: spc_t}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: default}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            securityContext: {seLinuxOptions: {type: spc_t}}
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-volume-conflict]}
  - name: a random level for each of two replicas
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: default}
      spec:
        replicas: 2
        template:
          metadata: {labels: {app: a}}
          spec:
            securityContext: {seLinuxOptions: {type: spc_t}}
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: warn, rules: [selinux-volume-conflict], message: "only the first of them starts"}
  - name: the pods of a DaemonSet never meet
    given:
      - apiVersion: v1
        kind: Pod
        metadata: {name: agent-1, ownerReferences: &owner [{apiVersion: apps/v1, kind: DaemonSet, name: agent, controller: true}]}
        spec: &agent
          securityContext: {seLinuxOptions: {type: spc_t}}
          containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
          volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: agent-2, ownerReferences: *owner}, spec: *agent}
    expect: {outcome: allow}
