# Can 256 A100 GPUs meet a utility's cut for three hours? See docs/guides/meet-a-curtailment.md.
# The six jobs have the sizes of those in Emerald AI's trial (arXiv:2507.00909), and give way in the same order.
name: curtailment
duration: 6h
cluster:
  nodes: [{name: dgx, replicas: 32, server: NVIDIA DGX A100}]
facility: {plugin: fixed-pue, pue: 1.2}
workloads:
  - {plugin: training, id: pretrain-a, nodes: 6, run_time: 10d, priority: 0, checkpoint_interval: 14m, checkpoint_time: 20s}
  - {plugin: training, id: pretrain-b, nodes: 6, run_time: 10d, priority: 0, checkpoint_interval: 17m, checkpoint_time: 20s}
  - {plugin: training, id: tune-a, nodes: 4, run_time: 10d, priority: 0, step_time: 5s}
  - {plugin: training, id: tune-b, nodes: 4, run_time: 10d, priority: 0, step_time: 6s}
  - {plugin: training, id: tune-c, nodes: 6, run_time: 10d, priority: 0, step_time: 7s}
  - {plugin: training, id: urgent, nodes: 6, run_time: 10d, priority: 1, step_time: 8s}
sinks: [{plugin: csv}, {plugin: report}]

variants:
  no-event: {}
  cut-25:
    policies:
      - plugin: demand-response
        ramp_w_per_s: 2500
        events: [{at: 2h, duration: 3h, cut_pct: 25, notice: 20m}]
  cut-45:
    policies:
      - plugin: demand-response
        ramp_w_per_s: 2500
        min_cap_pct: 50
        events: [{at: 2h, duration: 3h, cut_pct: 45, notice: 20m}]
  cut-45-caps-only:
    policies:
      - plugin: demand-response
        ramp_w_per_s: 2500
        min_cap_pct: 50
        suspend: false
        events: [{at: 2h, duration: 3h, cut_pct: 45, notice: 20m}]
