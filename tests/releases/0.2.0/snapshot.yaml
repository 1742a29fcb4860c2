# Written by `devicegate snapshot`, for `--given`. It is not for kubectl apply.
apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: new-1
    labels:
      nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3
  spec:
    taints:
      - effect: NoSchedule
        key: nvidia.com/gpu
  status:
    allocatable:
      cpu: "32"
    capacity:
      cpu: "32"
    nodeInfo:
      kubeletVersion: ""
- apiVersion: v1
  kind: Node
  metadata:
    name: old-1
    labels:
      nvidia.com/gpu.product: NVIDIA-L4
  spec:
    taints:
      - effect: NoSchedule
        key: nvidia.com/gpu
  status:
    allocatable:
      cpu: "32"
      nvidia.com/gpu: "4"
    capacity:
      cpu: "32"
      nvidia.com/gpu: "4"
    nodeInfo:
      kubeletVersion: ""
- apiVersion: resource.k8s.io/v1
  kind: DeviceClass
  metadata:
    name: gpu.nvidia.com
  spec:
    selectors:
      - cel:
          expression: |-
            device.driver == 'gpu.nvidia.com'
- apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata:
    name: new-1-gpu.nvidia.com
  spec:
    devices:
      - name: gpu-0
        attributes:
          type:
            string: gpu
          productName:
            string: |-
              NVIDIA H100 80GB HBM3
        capacity:
          memory:
            value: "81559Mi"
      - name: gpu-1
        attributes:
          type:
            string: gpu
          productName:
            string: |-
              NVIDIA H100 80GB HBM3
        capacity:
          memory:
            value: "81559Mi"
    driver: gpu.nvidia.com
    nodeName: new-1
    pool:
      name: new-1
      generation: 1
      resourceSliceCount: 1
- apiVersion: v1
  kind: Namespace
  metadata:
    name: default
- apiVersion: v1
  kind: Namespace
  metadata:
    name: kube-node-lease
- apiVersion: v1
  kind: Namespace
  metadata:
    name: kube-public
- apiVersion: v1
  kind: Namespace
  metadata:
    name: kube-system
- apiVersion: v1
  kind: Namespace
  metadata:
    name: ml
    labels:
      devicegate.io/device-path: claim
- apiVersion: v1
  kind: ResourceQuota
  metadata:
    name: gpus
    namespace: ml
  spec:
    hard:
      requests.nvidia.com/gpu: "4"
- apiVersion: resource.k8s.io/v1
  kind: ResourceClaimTemplate
  metadata:
    name: large-gpu
    namespace: ml
  spec:
    spec:
      devices:
        requests:
          - name: gpu
            exactly:
              allocationMode: ExactCount
              count: 1
              deviceClassName: gpu.nvidia.com
              selectors:
                - cel:
                    expression: |-
                      device.capacity['gpu.nvidia.com'].memory.compareTo(quantity('80Gi')) >= 0
kind: List
