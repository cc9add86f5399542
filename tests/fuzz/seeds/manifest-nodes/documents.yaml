kind: Node
metadata:
  name: a
  labels: {amd.com/gpu.family: AI, node.kubernetes.io/instance-type: m5.large}
status:
  capacity: {cpu: 16, memory: 64Gi, amd.com/gpu: 2}
---
kind: Secret
