apiVersion: apps/v1
kind: Deployment
metadata:
  name: chat
  namespace: ml
spec:
  replicas: 2
  selector:
    matchLabels: {app: chat}
  template:
    metadata:
      labels: {app: chat}
    spec:
      containers:
        - name: server
          image: example.com/chat:1
          resources:
            limits:
              memory: 16Gi # The weights are loaded through host memory.
              nvidia.com/gpu: 1
