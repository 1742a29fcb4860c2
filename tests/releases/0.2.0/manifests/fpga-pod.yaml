apiVersion: v1
kind: Pod
metadata: {name: encoder}
spec:
  containers:
    - name: main
      image: encoder:1
      resources:
        limits: {example.com/fpga: 1, vpc.amazonaws.com/efa: 1}
