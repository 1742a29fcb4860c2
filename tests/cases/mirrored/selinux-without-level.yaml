# Options that name no user or level are common on clusters without SELinux, so by default they only warn.
apiVersion: devicegate.io/v1
kind: TestSuite
given:
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: required
      labels: {devicegate.io/selinux-change-policy: Recursive}
cases:
  - name: a type alone beside a level
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: default}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            securityContext: {seLinuxChangePolicy: Recursive}
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}}
              - {name: c1, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {seLinuxOptions: {type: spc_t}}}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: warn, rules: [selinux-label-clash], message: "(a random level)"}
  - name: a type alone for two containers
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
              - {name: c1, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: warn, rules: [selinux-label-clash]}
  - name: a type alone for two mounts
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: default}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}, {name: v, mountPath: /w}], securityContext: {seLinuxOptions: {type: spc_t}}}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: warn, rules: [selinux-label-clash], message: twice}
  - name: a type alone for one mount
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: default}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {seLinuxOptions: {type: spc_t}}}
              - {name: c1, image: i, volumeMounts: [{name: v, mountPath: /v}]}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: empty options beside a level
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: default}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            securityContext: {seLinuxChangePolicy: Recursive}
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}}
              - {name: c1, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {seLinuxOptions: {}}}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: warn, rules: [selinux-label-clash], message: "(the empty label)"}
  - name: empty options for two containers
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: default}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {seLinuxOptions: {}}}
              - {name: c1, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {seLinuxOptions: {}}}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
  - name: two levels are denied whatever is beside them
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: default}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            securityContext: {seLinuxChangePolicy: Recursive}
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {seLinuxOptions: {type: spc_t}}}
              - {name: c1, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {seLinuxOptions: {level: "s0:c1,c2"}}}
              - {name: c2, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {seLinuxOptions: {level: "s0:c3"}}}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: deny, rules: [selinux-label-clash]}
  - name: a type alone where a policy is required
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: required}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {seLinuxOptions: {type: spc_t}}}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: warn, rules: [selinux-change-policy]}
  - name: empty options where a policy is required
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, namespace: required}
      spec:
        template:
          metadata: {labels: {app: a}}
          spec:
            containers:
              - {name: c0, image: i, volumeMounts: [{name: v, mountPath: /v}], securityContext: {seLinuxOptions: {}}}
            volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
    expect: {outcome: allow}
