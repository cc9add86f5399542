// Places a pod where its work costs the fewest watts. The weights were tuned on seed 101 of the reference
// workload; docs/guides/saving-energy.md reports other seeds.
#include <joulie/scorer.hpp>

#include "lib/marginal-power/cheapest_nodes.hpp"

namespace {

using joulie::scoring::busy_cores;
using joulie::scoring::score_of_cost;

/// The last node of a type is charged this much more of its idle power than the first. Filling nodes in a fixed order
/// leaves the same ones empty, so that they can sleep.
constexpr float kOrderWeight = 0.5F;

/// A GPU type is charged up to this share of its dynamic power as it fills, by a power of its used share. Its last
/// GPUs then go to the busiest pods, which gain most from a thrifty part.
constexpr float kScarcityWeight = 0.3F;
constexpr float kScarcityPower = 5;
constexpr joulie::Duration kScarcityPeriod = 30 * joulie::kSecond;

/// A GPU is of no use without cores. A pod with no GPU is charged for each core that it takes, in proportion to how
/// far it cuts into this share of a GPU node's cores, and a further share while the GPUs are free.
constexpr float kCoresKept = 0.1F;
constexpr float kCoresKeptForFreeGpus = 0.35F;
constexpr float kStrandingWPerCore = 20;

/// The idle power of a GPU node is spent on its GPU pods. A pod with no GPU pays this much of its share, for the risk
/// that it alone keeps the node awake.
constexpr float kGuestIdleWeight = 0.15F;

/// In watts.
struct Cost {
    float cpu_rise = 0;
    float gpu_rise = 0;
    float idle_share = 0;
    float scarcity = 0;
    float stranding = 0;

    float total() const { return cpu_rise + gpu_rise + idle_share + scarcity + stranding; }
};

/// What one pod costs on the nodes of one type.
struct Offer {
    const joulie_cluster* cluster = nullptr;
    const float* place_in_type = nullptr;
    Cost shared = {};   // what is the same on each
    float stretch = 1;  // of the pod's run time
    float cores = 0;
    float idle_w_per_place = 0;
    float stranding_w = 0;  // for cutting into all of a node's cores
    float share_per_core = 0;
    float share_per_gpu = 0;

    Cost without_stranding(uint32_t node, float cpu_rise_w) const {
        Cost cost = shared;
        cost.cpu_rise = cpu_rise_w;
        cost.idle_share += idle_w_per_place * place_in_type[node];
        return cost;
    }

    Cost on(uint32_t node, float cpu_rise_w) const {
        Cost cost = without_stranding(node, cpu_rise_w);
        if (stranding_w == 0) return cost;
        const float kept = kCoresKept + kCoresKeptForFreeGpus * cluster->free_gpus[node] * share_per_gpu;
        const float left = (cluster->free_cpu_cores[node] - cores) * share_per_core;
        cost.stranding = stranding_w * std::max(kept - left, 0.0F);
        return cost;
    }

    float cost_w(uint32_t node, float cpu_rise_w) const { return on(node, cpu_rise_w).total() * stretch; }
    float least_cost_w(uint32_t node, float cpu_rise_w) const {
        return without_stranding(node, cpu_rise_w).total() * stretch;
    }
    bool goes_by_rise_alone() const { return idle_w_per_place == 0 && stranding_w == 0; }
};

class EnergyPack : public joulie::Scorer {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about(
            "Packs pods onto the nodes that do most work for each watt.\n"
            "It counts the rise in power and the pod's share of the node's idle power, over the part's speed.");
        parameters.optional<bool>("count_idle_power", true,
                                  "Set it to false where no policy puts nodes to sleep, since idle power is then spent "
                                  "wherever a pod goes");
    }
    explicit EnergyPack(const joulie::Settings& settings) : count_idle_(settings.get<bool>("count_idle_power")) {}

    void score(const joulie::Cluster& cluster, const joulie::Pod& pod, const joulie::Candidates& candidates,
               std::span<float> scores) override {
        refresh(cluster);
        const float cores = busy_cores(pod);
        uint32_t type = joulie::kNone;
        Offer offer;
        for (uint32_t i = 0; i < candidates.count; ++i) {
            if (candidates.feasible[i] == 0) continue;
            const uint32_t node = candidates.first + i;
            if (power_.type_of(node) != type) {
                type = power_.type_of(node);
                offer = offer_of(cluster, type, pod);
            }
            scores[i] = score_of_cost(offer.cost_w(node, power_.cpu_rise_w(cluster.columns(), node, cores)));
        }
    }

    void find_best(const joulie::Cluster& cluster, const joulie::Pod& pod, const joulie::FeasibleBlocks& feasible,
                   std::span<uint64_t> best) override {
        refresh(cluster);
        const auto offer = [&](uint32_t type) { return offer_of(cluster, type, pod); };
        cheapest_.find(power_, cluster, pod, feasible, offer, best);
    }

    void explain(const joulie::Cluster& cluster, const joulie::Pod& pod, joulie::Node node,
                 joulie::Writer& terms) override {
        refresh(cluster);
        const Offer offer = offer_of(cluster, node.info().type, pod);
        const Cost cost = offer.on(node.index(), power_.cpu_rise_w(cluster.columns(), node.index(), busy_cores(pod)));
        terms.set("cpu_rise_w", cost.cpu_rise);
        terms.set("gpu_rise_w", cost.gpu_rise);
        terms.set("idle_share_w", cost.idle_share);
        terms.set("scarcity_w", cost.scarcity);
        terms.set("stranding_w", cost.stranding);
        terms.set("speed", 1 / offer.stretch);
    }

private:
    struct Type {
        std::vector<uint32_t> members;
        float nodes = 0;
        float cores = 0;  // this and the next two are of one node
        float gpus = 0;
        float idle_w = 0;
        float gpu_dynamic_w = 0;  // of one GPU
        float cpu_speed = 1;
        float gpu_speed = 1;
        float scarcity_w = 0;  // for each GPU
    };

    Offer offer_of(const joulie::Cluster& cluster, uint32_t index, const joulie::Pod& pod) const {
        const Type& type = types_[index];
        const auto gpus = static_cast<float>(pod.gpus);
        Offer offer{&cluster.columns(), place_in_type_.data()};
        offer.cores = static_cast<float>(pod.cpu_cores);
        offer.share_per_core = 1 / type.cores;
        offer.share_per_gpu = type.gpus > 0 ? 1 / type.gpus : 0;
        if (gpus > 0) {
            offer.stretch = 1 / type.gpu_speed;
            offer.shared.gpu_rise = power_.gpu_rise_w(index, pod);
            offer.shared.scarcity = gpus * type.scarcity_w;
        } else {
            offer.stretch = 1 / type.cpu_speed;
            offer.stranding_w = type.gpus > 0 ? kStrandingWPerCore * offer.cores : 0;
        }
        if (count_idle_) {
            const float cores_share = offer.cores * offer.share_per_core * (type.gpus > 0 ? kGuestIdleWeight : 1);
            const float share = gpus > 0 ? gpus * offer.share_per_gpu : cores_share;
            offer.shared.idle_share = share * type.idle_w;
            offer.idle_w_per_place = kOrderWeight * offer.shared.idle_share / type.nodes;
        }
        return offer;
    }

    void refresh(const joulie::Cluster& cluster) {
        if (place_in_type_.size() == cluster.size() && cluster.now() < priced_until_) return;
        power_.learn_new_nodes(cluster);
        while (place_in_type_.size() < cluster.size()) add(cluster.node(static_cast<uint32_t>(place_in_type_.size())));

        const float* free_gpus = cluster.columns().free_gpus;
        for (Type& type : types_) {
            if (type.gpus == 0) continue;
            float free = 0;
            for (const uint32_t node : type.members) free += free_gpus[node];
            const float used = 1 - free / (type.nodes * type.gpus);
            type.scarcity_w = kScarcityWeight * type.gpu_dynamic_w * std::pow(std::max(used, 0.0F), kScarcityPower);
        }
        priced_until_ = cluster.now() + kScarcityPeriod;
    }

    void add(joulie::Node node) {
        if (node.info().type >= types_.size()) types_.resize(node.info().type + 1);
        Type& type = types_[node.info().type];
        type.members.push_back(node.index());
        place_in_type_.push_back(type.nodes++);
        type.cores = static_cast<float>(node.cpu_cores());
        type.idle_w = static_cast<float>(node.idle_w());
        type.cpu_speed = static_cast<float>(node.cpu().speed);
        if (node.gpu() == nullptr) return;
        type.gpus = static_cast<float>(node.gpu_count());
        type.gpu_dynamic_w =
            static_cast<float>((node.gpu()->max_w - node.gpu()->idle_w) * (1 + node.info().platform.gpu_share));
        type.gpu_speed = static_cast<float>(node.gpu()->speed);
    }

    bool count_idle_;
    joulie::scoring::MarginalPower power_;
    joulie::scoring::CheapestNodes<Offer> cheapest_;
    std::vector<Type> types_;
    std::vector<float> place_in_type_;
    joulie::Time priced_until_ = 0;
};

}  // namespace

JOULIE_PLUGIN("energy-pack", "1.0.0", EnergyPack)
