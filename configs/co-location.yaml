# The same services and batch jobs run on separate nodes, on shared nodes with no rules, and under Koordinator's rules.
# docs/reference/co-location.md explains the result.
version: 1
name: co-location
duration: 30h
sample_interval: 5m

workloads:
  - plugin: manifests
    path: co-location/services.yaml
    load: {low_pct: 15, high_pct: 70, peak_at: 14h}
  - {plugin: manifests, path: co-location/batch.yaml}

# The pods select nodes by these labels, so a node with both takes both kinds.
cluster:
  nodes:
    - &node
      name: shared
      replicas: 9
      cpu: {model: AMD EPYC 9654, sockets: 2, cores: 384, threads_per_core: 2}
      memory: 1536Gi
      labels: {services: "yes", batch: "yes"}

variants:
  separate:
    cluster:
      nodes:
        - {<<: *node, name: services, replicas: 8, labels: {services: "yes"}}
        - {<<: *node, name: batch, replicas: 3, labels: {batch: "yes"}}
  naive:
    scheduler: {cpu_overcommit: 2}
  qos:
    allocator: {plugin: koordinator}
