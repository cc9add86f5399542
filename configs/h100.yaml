# Do caps on some nodes save energy? The GPU servers are identical, so no variant can gain by choosing other hardware.
version: 1
name: h100
duration: 48h

cluster:
  nodes:
    - name: h100
      replicas: 50
      cpu: {model: AMD EPYC 9654, sockets: 2, cores: 192}
      memory: 1536Gi
      gpu: {model: NVIDIA H100 NVL, count: 8}

workloads:
  - {plugin: synthetic, perf_ratio: 0.5, mean_inter_arrival_sec: 30, max_duration: 6h}

variants:
  A: {}                                     # no caps, default placement
  B: {policies: [{plugin: queue-aware}]}    # caps on the nodes that performance jobs do not need
  C:                                        # the same caps, and performance jobs avoid the capped nodes
    policies: [{plugin: queue-aware}]
    scorers: [{plugin: least-allocated}, {plugin: joulie, weight: 5}]
