# OpenShift gives a pod the level of its namespace, so a template shows no label although its pods have one.
apiVersion: devicegate.io/v1
kind: TestSuite
given:
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: required
      labels: {devicegate.io/selinux-change-policy: Recursive}
      annotations: {openshift.io/sa.scc.mcs: "s0:c26,c5"}
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: free
      annotations: {openshift.io/sa.scc.mcs: "s0:c26,c5"}
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: elsewhere
      labels: {devicegate.io/selinux-change-policy: Recursive}
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: filled-in
      labels: {devicegate.io/selinux-change-policy: Recursive, storage.openshift.io/selinux-change-policy: Recursive}
      annotations: {openshift.io/sa.scc.mcs: "s0:c26,c5"}
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: only-filled-in
      labels: {storage.openshift.io/selinux-change-policy: Recursive}
      annotations: {openshift.io/sa.scc.mcs: "s0:c26,c5"}
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: opposed
      labels: {devicegate.io/selinux-change-policy: MountOption, storage.openshift.io/selinux-change-policy: Recursive}
      annotations: {openshift.io/sa.scc.mcs: "s0:c26,c5"}
cases:
  - name: a required policy holds for a template with no label
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: required}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-change-policy], message: "s0:c26,c5"}
  - name: beside a container that names the level itself
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: required}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
              - {name: c1, image: i, securityContext: {seLinuxOptions: {level: "s0:c26,c5"}}}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-change-policy]}
  - name: with that policy
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: required}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            securityContext: {seLinuxChangePolicy: Recursive}
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: with the volume not mounted
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: required}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: []}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: a privileged pod gets no level
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: required}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
              - {name: c1, image: i, volumeMounts: [], securityContext: {privileged: true}}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: nor does one with options that have no level
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: required}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
              - {name: c1, image: i, volumeMounts: [], securityContext: {seLinuxOptions: {}}}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: nor does a Windows pod
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: required}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            os: {name: windows}
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: where no policy is required
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: free}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: where the namespace has no level
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: elsewhere}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: OpenShift's own label fills in the policy
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: filled-in}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: but not over one that is written
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: filled-in}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            securityContext: {seLinuxChangePolicy: MountOption}
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-change-policy]}
  - name: a policy that is filled in is not unset
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: only-filled-in}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            securityContext: {seLinuxOptions: {level: "s0:c26,c5"}}
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: the two labels disagree
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: opposed}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-change-policy], message: "Recursive in this namespace"}
