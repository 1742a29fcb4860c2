apiVersion: v2
name: devicegate
description: Admission webhook for clusters that move GPU workloads to Dynamic Resource Allocation
type: application
version: 0.2.0
appVersion: "0.2.0"
kubeVersion: ">=1.34.0-0"
