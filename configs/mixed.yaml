# A hundred nodes: five kinds of GPU server and three kinds of CPU server.
version: 1
name: mixed
duration: 48h

cluster:
  nodes:
    - name: h100-nvl
      replicas: 29
      cpu: {model: AMD EPYC 9654, sockets: 2, cores: 192}
      memory: 1536Gi
      gpu: {model: NVIDIA H100 NVL, count: 8}
    - name: h100-sxm
      replicas: 15
      cpu: {model: Intel Xeon Gold 6530, sockets: 2, cores: 64}
      memory: 1024Gi
      gpu: {model: NVIDIA H100 SXM, count: 4}
    - name: l40s
      replicas: 17
      cpu: {model: AMD EPYC 9534, sockets: 2, cores: 128}
      memory: 1024Gi
      gpu: {model: NVIDIA L40S, count: 4}
    - name: mi300x
      replicas: 5
      cpu: {model: AMD EPYC 9534, sockets: 2, cores: 128}
      memory: 1536Gi
      gpu: {model: AMD Instinct MI300X, count: 8}
    - name: w7900
      replicas: 14
      cpu: {model: AMD EPYC 9534, sockets: 2, cores: 128}
      memory: 768Gi
      gpu: {model: AMD Radeon PRO W7900, count: 4}
    - {name: cpu-dense, replicas: 5, cpu: {model: AMD EPYC 9965, sockets: 2, cores: 384}, memory: 1536Gi}
    - {name: cpu-fast, replicas: 5, cpu: {model: AMD EPYC 9375F, sockets: 2, cores: 64}, memory: 768Gi}
    - {name: cpu-general, replicas: 10, cpu: {model: AMD EPYC 9655, sockets: 2, cores: 192}, memory: 1536Gi}

workloads:
  - {plugin: synthetic, gpu_ratio: 0.6, amd_gpu_ratio: 0.1, perf_ratio: 0.45, mean_inter_arrival_sec: 18,
     day_amplitude: 0.1, burst_day_probability: 0, max_duration: 6h}

variants:
  A: {}                                     # no caps, default placement
  B: {policies: [{plugin: queue-aware}]}    # caps on the nodes that performance jobs do not need
  C:                                        # the same caps, and performance jobs avoid the capped nodes
    policies: [{plugin: queue-aware}]
    scorers: [{plugin: least-allocated}, {plugin: joulie, weight: 5}]
