version: 1
cpus:
  - {name: A, aliases: [a1], sockets: 2, cores_per_socket: 32, tdp_w: 200, year: 2020, curve: [110, 260, 620]}
  - {name: B, proxy_from: A, tdp_w: 300}
  - {name: C, idle_w: 50, max_w: 200, alpha: 1.2, min_mhz: 800, max_mhz: 3000}
gpus:
  - {name: G, resource: acme.com/npu, idle_w: 45, held_idle_w: 60, max_w: 400, min_cap_w: 200, proxy_from: A100}
  - {name: H, idle_w: 9, max_w: 70, cap_response: {static_w: 20, gamma: 2, knee: 0.5, reach: 0.9}}
servers:
  - {name: S, cpu: {model: A}, gpu: {model: G, count: 8}, memory: 1Ti, platform: {fixed_w: 500}}
