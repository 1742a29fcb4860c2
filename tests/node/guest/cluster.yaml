# The objects that belong to the agent's drivers. They are created once the node is ready.
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: labels.devicegate.test}
spec: {attachRequired: false, seLinuxMount: true, volumeLifecycleModes: [Persistent, Ephemeral]}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: plain.devicegate.test}
spec: {attachRequired: false, seLinuxMount: false, volumeLifecycleModes: [Persistent, Ephemeral]}
---
# The kubelet sends in-tree awsElasticBlockStore volumes to the driver of this name.
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: ebs.csi.aws.com}
spec: {attachRequired: false, seLinuxMount: true}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.nvidia.com}
spec:
  selectors: [{cel: {expression: "device.driver == 'gpu.nvidia.com'"}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: real-gpus}
spec:
  driver: gpu.nvidia.com
  nodeName: real
  pool: {name: real, generation: 1, resourceSliceCount: 1}
  devices: [{name: gpu-0}, {name: gpu-1}, {name: gpu-2}, {name: gpu-3}]
