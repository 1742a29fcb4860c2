# Denied: it asks for a GPU from the device plugin and for another by claim.
apiVersion: v1
kind: Pod
metadata:
  name: trainer
spec:
  resourceClaims:
    - name: gpu
      resourceClaimTemplateName: single-gpu
  containers:
    - name: main
      image: trainer:1
      resources:
        claims: [{name: gpu}]
        limits:
          nvidia.com/gpu: 1
