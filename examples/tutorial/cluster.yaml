# A cluster in the middle of its move. `devicegate snapshot` writes such a file for yours.
#
#   old-1 offers four L4s through the device plugin.
#   new-1 offers two H100s through the DRA driver.
#
# Both nodes are tainted, so that only GPU workloads land on them.
apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: new-1
    labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}
  spec:
    taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
  status:
    allocatable: {cpu: "32", memory: 256Gi, pods: "110"}
    capacity: {cpu: "32", memory: 256Gi, pods: "110"}
- apiVersion: v1
  kind: Node
  metadata:
    name: old-1
    labels: {nvidia.com/gpu.product: NVIDIA-L4}
  spec:
    taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
  status:
    allocatable: {cpu: "32", memory: 256Gi, pods: "110", nvidia.com/gpu: "4"}
    capacity: {cpu: "32", memory: 256Gi, pods: "110", nvidia.com/gpu: "4"}
- apiVersion: resource.k8s.io/v1
  kind: DeviceClass
  metadata:
    name: gpu.nvidia.com
  spec:
    selectors:
    - cel:
        expression: device.driver == 'gpu.nvidia.com'
- apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata:
    name: new-1-gpu.nvidia.com
  spec:
    driver: gpu.nvidia.com
    nodeName: new-1
    pool: {name: new-1, generation: 1, resourceSliceCount: 1}
    devices:
    - name: gpu-0
      attributes: {type: {string: gpu}, productName: {string: NVIDIA H100 80GB HBM3}}
      capacity: {memory: {value: 81559Mi}}
    - name: gpu-1
      attributes: {type: {string: gpu}, productName: {string: NVIDIA H100 80GB HBM3}}
      capacity: {memory: {value: 81559Mi}}
kind: List
