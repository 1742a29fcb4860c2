# What one pod can get wrong alone.
apiVersion: devicegate.io/v1
kind: TestSuite
given:
  - {apiVersion: v1, kind: Namespace, metadata: {name: recursive, labels: {devicegate.io/selinux-change-policy: Recursive}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: mount, labels: {devicegate.io/selinux-change-policy: MountOption}}}
cases:
  - name: a label, a claim and no policy
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: warn, rules: [selinux-policy-unset]}
  - name: with a policy
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}, seLinuxChangePolicy: Recursive}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: with no label
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: with a type alone
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxOptions: {type: spc_t}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: with an emptyDir
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, emptyDir: {}}]
    expect: {outcome: allow}
  - name: with an ephemeral volume
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, ephemeral: {}}]
    expect: {outcome: allow}
  - name: with the claim not mounted
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
        containers: [{name: c0, image: i}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: a container's options replace the pod's as a whole
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
        containers:
          - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {seLinuxOptions: {type: spc_t}}}
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: two levels on one volume, even under Recursive
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxChangePolicy: Recursive}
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
    expect: {outcome: deny, rules: [selinux-label-clash], message: "\"c0\" (s0:c1,c2) and \"c1\" (s0:c8,c9)"}
  - name: a container against the pod's level
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}, seLinuxChangePolicy: Recursive}
        containers:
          - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}
          - name: c1
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-label-clash]}
  - name: an init container
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}, seLinuxChangePolicy: Recursive}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
        initContainers:
          - name: init
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
    expect: {outcome: deny, rules: [selinux-label-clash]}
  - name: the same categories in another order
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxChangePolicy: Recursive}
        containers:
          - name: c0
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          - name: c1
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c2,c1"}}
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-label-clash]}
  - name: two users
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxChangePolicy: Recursive}
        containers:
          - name: c0
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          - name: c1
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c1,c2", user: staff_u}}
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-label-clash]}
  - name: an ephemeral volume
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
        volumes: [{name: v, ephemeral: {}}]
    expect: {outcome: deny, rules: [selinux-label-clash]}
  - name: a StatefulSet's claim template
    object:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: a}
      spec:
        volumeClaimTemplates: [{metadata: {name: v}}]
        template:
          metadata: {labels: {app: a}}
          spec:
            securityContext: {seLinuxChangePolicy: Recursive}
            containers:
              - name: c0
                image: i
                volumeMounts: [{name: v, mountPath: /v}]
                securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
              - name: c1
                image: i
                volumeMounts: [{name: v, mountPath: /v}]
                securityContext: {seLinuxOptions: {level: "s0:c8,c9"}}
    expect: {outcome: deny, rules: [selinux-label-clash]}
  - name: the default user, written out
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxChangePolicy: Recursive}
        containers:
          - name: c0
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          - name: c1
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c1,c2", user: system_u}}
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: two types
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxChangePolicy: Recursive}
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
  - name: a container with no label
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        securityContext: {seLinuxChangePolicy: Recursive}
        containers:
          - name: c0
            image: i
            volumeMounts: [{name: v, mountPath: /v}]
            securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
          - {name: c1, image: i, volumeMounts: [{name: v, mountPath: /v}]}
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: two levels on an emptyDir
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
  - name: Recursive is required and unset
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: recursive}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-change-policy]}
  - name: Recursive is required and set
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: recursive}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}, seLinuxChangePolicy: Recursive}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: Recursive is required of no unlabelled pod
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: recursive}
      spec:
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: MountOption is required and unset
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: mount}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: MountOption is required, against Recursive
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: mount}
      spec:
        securityContext: {seLinuxOptions: {level: "s0:c1,c2"}, seLinuxChangePolicy: Recursive}
        containers: [{name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}]}]
        volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-change-policy], message: "remove the field"}
