# DGX H100s under a 1 MW feed: half of them train, and half serve a language model.
# See docs/guides/nodes-under-my-feed.md.
version: 1
name: feed
duration: 1h

cluster:
  nodes: [{name: dgx, replicas: 98, server: NVIDIA DGX H100}]    # 1 MW divided by their rated 10.2 kW

workloads:
  - {plugin: training, nodes: 49, run_time: 30d}
  - plugin: llm-serving
    id: chat
    model: meta-llama/Llama-3.1-70B-Instruct
    replicas: 98            # two on each of the other 49 nodes
    gpus_per_replica: 4
    rate_per_s: 490         # as in the busiest hour
    prompt_tokens: 1000
    output_tokens: 250
    ttft_target: 2s
    tpot_target: 100ms

policies:
  - plugin: power-compliance
    rule: {feed_w: 1000000, nodes_per_rack: 4, rack_w: 41000, gpu_cap_w: 700}
    budget: none            # hold no job back, and only count the times over a limit

sinks: [{plugin: csv}, {plugin: report}]
