joulie_add_plugin(manifests
  SOURCES gpu_pools.cpp load_curve.cpp manifests.cpp near_keys.cpp nodes.cpp objects.cpp pod_spec.cpp
  LIBRARIES job-record kube-node table yaml-file)
