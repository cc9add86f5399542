# A feed can carry 40 uncapped nodes. Do 48 do more work under it? The queue is never empty, so the work done
# shows what each site can deliver. See docs/reference/power-compliance.md.
version: 1
name: power-oversubscribed
duration: 12h
cluster:
  nodes:
    - name: gpu
      replicas: 48
      cpu: &cpu {model: AMD EPYC 9654, sockets: 2, cores: 192}
      memory: 1024Gi
      gpu: &gpu {model: NVIDIA H100 SXM, count: 4}
workloads:
  - {plugin: synthetic, gpu_ratio: 1, perf_ratio: 1, mean_inter_arrival_sec: 10, max_duration: 2h}
variants:
  for-peak:
    cluster:
      nodes: [{name: gpu, replicas: 40, cpu: *cpu, memory: 1024Gi, gpu: *gpu}]
    policies: [{plugin: power-compliance, topology: power/site-40.yaml, default_policy: Full}]
  first-come:
    policies: [{plugin: power-compliance, topology: power/site-48.yaml, default_policy: Full}]
  even-caps:
    policies: [{plugin: power-compliance, topology: power/site-48.yaml, default_policy: High}]
  by-draw:
    policies: [{plugin: power-compliance, topology: power/site-48.yaml, default_policy: Full, budget: measured}]
