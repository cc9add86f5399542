# What a scenario gets where it says nothing. The host takes each top-level key from the first file of this name on
# the plugin path that has it.
scenario:
  classifier: {plugin: heuristic}
  policies: []
  scorers: [{plugin: least-allocated}]
  facility: {plugin: pue-proxy}
  sinks: [{plugin: csv}]

# These come before those, in a scenario whose workloads are all read by the listed plugins.
by_workload:
  # A batch system starts jobs in order, backfills, and fills one node before it takes the next.
  - plugins: [sacct, swf, csv]
    scenario:
      scheduler: {discipline: easy, percentage_of_nodes_to_score: 100, tie_break: first}
      scorers: [{plugin: lowest-weight}]

# What compares the runs of a study, and prints its table.
analysis: {plugin: comparison}

# The hardware of a node that names no model.
hardware:
  cpu: analytic-cpu
  gpu: analytic-gpu
  first: [catalogue]  # Asked before the others, so that a user's part beats a shipped one of the same name.
  # The server whose platform a node borrows, by its GPU's power limit, if neither the node nor the GPU names one.
  nearest_server:
    - {from_gpu_w: 0, server: Generic PCIe server}
    - {from_gpu_w: 450, server: NVIDIA DGX H100}

# The labels that show a node's hardware and its power profile. A node may also state its hardware through them.
label_keys:
  cpu: {model: joulie.io/hw.cpu-model, sockets: joulie.io/hw.cpu-sockets, cores: joulie.io/hw.cpu-cores}
  gpu: {model: joulie.io/hw.gpu-model, count: joulie.io/hw.gpu-count}
  profile: joulie.io/power-profile

# Labels that a node has unless it sets them itself, as on Joulie's simulated nodes.
labels:
  name: kubernetes.io/hostname
  all: {type: kwok, joulie.io/managed: "true"}
  nvidia: {feature.node.kubernetes.io/pci-10de.present: "true"}
  amd: {feature.node.kubernetes.io/pci-1002.present: "true"}
