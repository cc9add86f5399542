nodes:
  - {node_name_prefix: g, replicas: 4, vendor: nvidia, product: NVIDIA H100 NVL, gpu_count: 4, cpu: AMD EPYC 9654,
     cpu_sockets: 2, cpu_cores: 192, memory_gib: 1024, gpu_min_cap_watts: 200, gpu_max_cap_watts: 400}
  - {node_name: c, cpu_cores: "64"}
