apiVersion: v1
kind: ResourceQuota
metadata:
  name: gpus
  namespace: ml
spec:
  hard:
    requests.nvidia.com/gpu: "4"
