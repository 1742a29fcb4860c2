# Denied: its namespace requires Recursive, and an unset policy means MountOption.
apiVersion: v1
kind: Namespace
metadata:
  name: shared-data
  labels:
    devicegate.io/selinux-change-policy: Recursive
---
apiVersion: v1
kind: Pod
metadata:
  name: reader
  namespace: shared-data
spec:
  securityContext:
    seLinuxOptions: {level: "s0:c1,c2"}
  containers:
    - name: main
      image: reader:1
      volumeMounts: [{name: data, mountPath: /data}]
  volumes:
    - name: data
      persistentVolumeClaim: {claimName: datasets}
