# What do caps, packing and sleep save? docs/guides/saving-energy.md explains each variant.
# The variants name no node or model, so you can copy them under any cluster and workload.
version: 1
name: best
duration: 48h

cluster:
  nodes:
    - name: h100
      replicas: 60
      cpu: {model: AMD EPYC 9654, sockets: 2, cores: 192}
      memory: 1536Gi
      gpu: {model: NVIDIA H100 NVL, count: 8}
    - {name: cpu, replicas: 15, cpu: {model: AMD EPYC 9655, sockets: 2, cores: 192}, memory: 1536Gi}

workloads:
  - {plugin: synthetic, gpu_ratio: 0.6, mean_inter_arrival_sec: 19, max_duration: 6h}

variants:
  A: {}                                     # no caps, default placement
  B: {policies: [{plugin: queue-aware}]}    # caps on the nodes that performance jobs do not need
  C:                                        # the same caps, and performance jobs avoid the capped nodes
    policies: [{plugin: queue-aware}]
    scorers: [{plugin: least-allocated}, {plugin: joulie, weight: 5}]

  # The scorers below choose between kinds of hardware, so the scheduler shows them every node and not a sample.
  pack-sleep:    # ordinary packing, and empty nodes sleep
    policies: [{plugin: idle-sleep}]
    scorers: [{plugin: most-allocated}]
    scheduler: {percentage_of_nodes_to_score: 100}
  WAO:           # each job goes where it adds the least power, as in the Workload Allocation Optimizer
    scorers: [{plugin: min-power}]
    scheduler: {percentage_of_nodes_to_score: 100}
  WAO-sleep:
    policies: [{plugin: idle-sleep}]
    scorers: [{plugin: min-power}]
    scheduler: {percentage_of_nodes_to_score: 100}
  best-no-sleep:
    policies: [{plugin: efficient-cap}]
    scorers: [{plugin: energy-pack, count_idle_power: false}]
    scheduler: {percentage_of_nodes_to_score: 100}
  best:
    policies: [{plugin: idle-sleep}, {plugin: efficient-cap}]
    scorers: [{plugin: energy-pack}]
    scheduler: {percentage_of_nodes_to_score: 100}
