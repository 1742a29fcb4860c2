apiVersion: resource.k8s.io/v1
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
            deviceClassName: gpu.nvidia.com
            selectors:
              - cel:
                  expression: device.capacity['gpu.nvidia.com'].memory.compareTo(quantity('80Gi')) >= 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  namespace: ml
spec:
  template:
    spec:
      restartPolicy: Never
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      resourceClaims:
        - name: gpu
          resourceClaimTemplateName: large-gpu
      containers:
        - name: main
          image: example.com/train:1
          resources:
            claims:
              - name: gpu
            limits:
              memory: 64Gi
              nvidia.com/gpu: 1
