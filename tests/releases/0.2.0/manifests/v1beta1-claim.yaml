# Denied: it is written as v1beta1. `devicegate fix` rewrites it.
apiVersion: resource.k8s.io/v1beta1
kind: ResourceClaim
metadata:
  name: shared-gpu
spec:
  devices:
    requests:
      - name: gpu
        deviceClassName: gpu.nvidia.com
        count: 1 # enough for the notebook
