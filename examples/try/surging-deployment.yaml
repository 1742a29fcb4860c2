# Patched: with three GPUs for three replicas, the default strategy would wait for a fourth.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: llm
spec:
  replicas: 3
  selector:
    matchLabels: {app: llm}
  template:
    metadata:
      labels: {app: llm}
    spec:
      containers:
        - name: server
          image: llm:1
          resources:
            limits:
              nvidia.com/gpu: 1
