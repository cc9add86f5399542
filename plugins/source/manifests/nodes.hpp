// Node objects as entries of `cluster.nodes`.
#pragma once

#include "lib/kube-node/node.hpp"
#include "objects.hpp"

namespace joulie::manifests {

inline constexpr const char* kHostLabel = "kubernetes.io/hostname";
/// The inventory sets it on a node whose host name is not its name.
inline constexpr const char* kNodeNameLabel = "joulie.io/node-name";
/// The inventory sets it on a node with GPUs, so that a pod can be kept off nodes that lack its kind of slice.
inline constexpr const char* kGpuPoolLabel = "joulie.io/gpu-pool";
inline constexpr const char* kCordonTaint = "node.kubernetes.io/unschedulable";

kube::AdvertisedNode advertised(const Object& node);

/// Each as "key=value:NoSchedule".
std::vector<std::string> taints_of(const Object& node);

/// The value of `kGpuPoolLabel`. "gpu-x10" says that ten units of the resource `gpu` make a board.
std::string gpu_pool_of(const kube::NodeGpus& gpus);

/// `cpu` and `gpu` are laid over what the nodes say.
void write_nodes(const Objects& objects, Value cpu, Value gpu, Writer& out);

}  // namespace joulie::manifests
