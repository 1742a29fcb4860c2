apiVersion: batch/v1
kind: Job
metadata:
  name: captions
  namespace: ml
spec:
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        nvidia.com/gpu.product: NVIDIA-L4
      containers:
        - name: main
          image: example.com/captions:1
          resources:
            limits:
              nvidia.com/gpu: 1
