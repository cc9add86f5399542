# Three kinds of CPU server, which are so busy that a cap at 60% of full-load power slows them.
version: 1
name: cpu-only
duration: 24h

cluster:
  nodes:
    - {name: dense, replicas: 4, cpu: {model: AMD EPYC 9965, sockets: 2, cores: 384}, memory: 1536Gi}
    - {name: general, replicas: 20, cpu: {model: AMD EPYC 9655, sockets: 2, cores: 192}, memory: 1536Gi}
    - {name: fast, replicas: 6, cpu: {model: AMD EPYC 9375F, sockets: 2, cores: 64}, memory: 768Gi}

workloads:
  - {plugin: synthetic, gpu_ratio: 0, perf_ratio: 0.6, mean_inter_arrival_sec: 4.4, day_amplitude: 0.1, max_duration: 6h,
     burst_day_probability: 0}

variants:
  A: {}                                     # no caps, default placement
  B: {policies: [{plugin: queue-aware}]}    # caps on the nodes that performance jobs do not need
  C:                                        # the same caps, and performance jobs avoid the capped nodes
    policies: [{plugin: queue-aware}]
    scorers: [{plugin: least-allocated}, {plugin: joulie, weight: 5}]
