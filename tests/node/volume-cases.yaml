# What a 1.34.3 kubelet with SELinux does with pods and their volumes. The node suite checks each row against
# that kubelet, with its SELinuxMount gate on and off. `cargo test` checks that the rules say the same.
#
# pods       They are started in turn. A pod has one container and the volume v, unless it says otherwise.
#   options, policy   Its seLinuxOptions and seLinuxChangePolicy.
#   finishes          Whether it ends before the next one starts.
#   containers        Each can have options, init, privileged and mounts. It mounts v by default.
#   volumes           By name: shared (ReadWriteMany, from a driver with seLinuxMount; the default), same-disk
#                     (another claim and volume on that disk), no-support (a driver without seLinuxMount),
#                     one-pod (ReadWriteOncePod), in-tree (a migrated EBS disk), ephemeral, inline or empty-dir.
# stuck      When a pod never starts: never, with-gate or always.
# rule       The rule that reports it.

# One claim under two volume names. These come first, because the kubelet takes minutes to give up on them.
- name: one claim under two names, with no label
  pods: [{volumes: {v: shared, w: shared}, containers: [{mounts: [{name: v}, {name: w}]}]}]
  stuck: always
  rule: volume-claim-twice
- name: one claim under two names, with two levels, under Recursive
  pods:
    - policy: Recursive
      volumes: {v: shared, w: shared}
      containers: [{options: &A {level: "s0:c1,c2"}}, {options: &B {level: "s0:c8,c9"}, mounts: [{name: w}]}]
  stuck: always
  rule: volume-claim-twice
- name: one claim under two names, with one level
  pods: [{options: *A, volumes: {v: shared, w: shared}, containers: [{mounts: [{name: v}, {name: w}]}]}]
  stuck: always
  rule: volume-claim-twice
- name: one claim under two names, with two levels
  pods: [{volumes: {v: shared, w: shared}, containers: [{options: *A}, {options: *B, mounts: [{name: w}]}]}]
  stuck: always
  rule: volume-claim-twice
- name: one claim under two names, of which one is mounted
  pods: [{volumes: {v: shared, w: shared}}]
  stuck: never
- name: one volume with two mounts
  pods: [{options: *A, containers: [{mounts: [{name: v}, {name: v, subPath: b}]}]}]
  stuck: never

# Two pods with levels.
- name: one level
  pods: [{options: *A}, {options: *A, policy: MountOption}]
  stuck: never
- name: two levels
  pods: [{options: *A}, {options: *B}]
  stuck: with-gate
  rule: selinux-volume-conflict
- name: two levels, with a subPath, read-only
  pods: [{options: *A}, {options: *B, containers: [{mounts: [{name: v, subPath: b, readOnly: true}]}]}]
  stuck: with-gate
  rule: selinux-volume-conflict
- name: two levels on a migrated in-tree disk
  pods: [{options: *A, volumes: {v: in-tree}}, {options: *B, volumes: {v: in-tree}}]
  stuck: with-gate
  rule: selinux-volume-conflict
- name: two levels, both Recursive
  pods: [{options: *A, policy: Recursive}, {options: *B, policy: Recursive}]
  stuck: never
- name: one level, one Recursive
  pods: [{options: *A}, {options: *A, policy: Recursive}]
  stuck: with-gate
  rule: selinux-volume-conflict
- name: a privileged pod with no label joins a level
  pods: [{options: *A}, {containers: [{privileged: true}]}]
  stuck: with-gate
  rule: selinux-volume-conflict
- name: a pod with no label joins a level
  pods: [{options: *A}, {}]
  stuck: with-gate
  rule: selinux-volume-conflict
- name: a level joins a pod with no label
  pods: [{}, {options: *A}]
  stuck: with-gate
  rule: selinux-volume-conflict
- name: a privileged pod with the same level
  pods: [{options: *A}, {options: *A, containers: [{privileged: true}]}]
  stuck: never
- name: Recursive against no label
  pods: [{options: *A, policy: Recursive}, {}]
  stuck: never
- name: categories in another order
  pods: [{options: *A}, {options: {level: "s0:c2,c1"}}]
  stuck: with-gate
  rule: selinux-volume-conflict
- name: one level, and a type on one pod
  pods: [{options: *A}, {options: {level: "s0:c1,c2", type: spc_t}}]
  stuck: never
- name: two users
  pods: [{options: {level: "s0:c1,c2", user: unconfined_u}}, {options: {level: "s0:c1,c2", user: root}}]
  stuck: with-gate
  rule: selinux-volume-conflict
- name: a container's level replaces the pod's
  pods: [{options: *B, containers: [{options: *A}]}, {options: *A}]
  stuck: never
- name: two levels on a driver without support
  pods: [{options: *A, volumes: {v: no-support}}, {options: *B, volumes: {v: no-support}}]
  stuck: never
- name: two levels on inline volumes
  pods: [{options: *A, volumes: {v: inline}}, {options: *B, volumes: {v: inline}}]
  stuck: never
- name: another level after a finished pod
  pods: [{options: *A, finishes: true}, {options: *B}]
  stuck: never
- name: two levels on two volumes of one disk
  pods: [{options: *A}, {options: *B, volumes: {v: same-disk}}]
  stuck: with-gate
  rule: selinux-volume-conflict

# The containers of one pod, with levels.
- name: two containers
  pods: [{containers: [{options: *A}, {options: *B}]}]
  stuck: with-gate
  rule: selinux-label-clash
- name: two containers, under Recursive
  pods: [{policy: Recursive, containers: [{options: *A}, {options: *B}]}]
  stuck: with-gate
  rule: selinux-label-clash
- name: an init container
  pods: [{options: *A, policy: Recursive, containers: [{init: true, options: *B}, {}]}]
  stuck: with-gate
  rule: selinux-label-clash
- name: two containers on an ephemeral volume
  pods: [{volumes: {v: ephemeral}, containers: [{options: *A}, {options: *B}]}]
  stuck: with-gate
  rule: selinux-label-clash
- name: two containers on a driver without support
  pods: [{volumes: {v: no-support}, containers: [{options: *A}, {options: *B}]}]
  stuck: with-gate
  rule: selinux-label-clash
- name: two containers on a volume for one pod
  pods: [{volumes: {v: one-pod}, containers: [{options: *A}, {options: *B}]}]
  stuck: always
  rule: selinux-label-clash
- name: two containers on an emptyDir
  pods: [{volumes: {v: empty-dir}, containers: [{options: *A}, {options: *B}]}]
  stuck: never
- name: a container with no label
  pods: [{containers: [{options: *A}, {}]}]
  stuck: never
- name: the default user, written out
  pods: [{containers: [{options: *A}, {options: {level: "s0:c1,c2", user: system_u}}]}]
  stuck: never

# Options without a level. The kubelet draws a random level for each mount.
- name: a type alone
  pods: [{options: &TYPE {type: spc_t}}]
  stuck: never
- name: a type alone beside a level, under Recursive
  pods: [{options: *A, policy: Recursive, containers: [{init: true, options: *TYPE}, {}]}]
  stuck: with-gate
  rule: selinux-label-clash
- name: a type alone for two containers
  pods: [{options: *TYPE, containers: [{}, {}]}]
  stuck: with-gate
  rule: selinux-label-clash
- name: a type alone for two containers, under Recursive
  pods: [{options: *TYPE, policy: Recursive, containers: [{}, {}]}]
  stuck: with-gate
  rule: selinux-label-clash
- name: a type alone for two mounts of one container
  pods: [{options: *TYPE, containers: [{mounts: [{name: v}, {name: v, subPath: b}]}]}]
  stuck: with-gate
  rule: selinux-label-clash
- name: a user alone for two containers
  pods: [{options: {user: system_u}, containers: [{}, {}]}]
  stuck: with-gate
  rule: selinux-label-clash
- name: a type alone for two pods
  pods: [{options: *TYPE}, {options: *TYPE}]
  stuck: with-gate
  rule: selinux-volume-conflict
- name: a pod with no label joins a type alone
  pods: [{options: *TYPE}, {}]
  stuck: with-gate
  rule: selinux-volume-conflict
- name: a type alone for two pods, under Recursive
  pods: [{options: *TYPE, policy: Recursive}, {options: *TYPE, policy: Recursive}]
  stuck: never

# Empty options, which stand for the empty label.
- name: empty options beside a level
  pods: [{policy: Recursive, containers: [{init: true, options: {}}, {options: *A}]}]
  stuck: with-gate
  rule: selinux-label-clash
- name: empty options replace the pod's level
  pods: [{options: *A, containers: [{options: {}}, {}]}]
  stuck: with-gate
  rule: selinux-label-clash
- name: empty options for two containers
  pods: [{containers: [{init: true, options: {}}, {options: {}}]}]
  stuck: never
- name: empty options join a pod with none
  pods: [{}, {options: {}}]
  stuck: never
- name: empty options join a level
  pods: [{options: *A}, {options: {}}]
  stuck: with-gate
  rule: selinux-volume-conflict
