# Compares one cap on every GPU with no cap. See docs/guides/best-cap.md.
version: 1
name: best-cap
duration: 48h

cluster:
  nodes: [{name: dgx, replicas: 50, server: NVIDIA DGX H100}]

workloads:
  - {plugin: synthetic, gpu_ratio: 1, perf_ratio: 1, mean_inter_arrival_sec: 45, max_duration: 6h}

variants:
  uncapped: {}
  capped: {policies: [{plugin: timetable, steps: [{at: 0, action: gpu.set_power_cap_watts, value: 500}]}]}

sinks: [{plugin: csv}, {plugin: report}]
