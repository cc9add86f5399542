#include "engine/plugin_queue.hpp"

#include <joulie/c/queue.h>

#include "config/keys.hpp"

namespace joulie::core {
namespace {

Tree entry_of(const Tree& scheduler, const Registry& registry) {
    Tree entry = Tree::map(scheduler.place);
    entry.set("plugin", scheduler["discipline"]);
    for (const joulie_parameter* key : keys_of(registry.factory_of(scheduler["discipline"], kQueue).parameters)) {
        if (const Tree& value = scheduler[key->name]) entry.set(key->name, value);
    }
    return entry;
}

joulie_resources for_plugin(const Resources& amounts) {
    return {amounts.millicores, amounts.memory_bytes, amounts.gpu_millionths};
}

class PluginQueue final : public Queue {
public:
    PluginQueue(Environment& environment, const Tree& scheduler, SimulatedCluster& cluster, Actions& actions,
                Placer& placer, Start start)
        : plugin_(environment, kQueue, entry_of(scheduler, environment.registry)),
          environment_(environment),
          cluster_(cluster),
          actions_(actions),
          placer_(placer),
          start_(std::move(start)) {
        offer_plan();
    }

    void push(PodState& lead) override {
        newest_ = &lead;
        members_.clear();
        for (const PodState* pod : lead.group()) {
            const Resources own = pod->terms.reclaimed ? Resources{0, 0, pod->request.gpu_millionths} : pod->request;
            members_.push_back({&pod->view, for_plugin(own), pod->constraint->number});
        }
        const joulie_queued_job job{
            sizeof job,      static_cast<uint32_t>(members_.size()), members_.data(),
            lead.sequence,   lead.constraint->partitions.c_str(),    lead.keeps_apart() ? 1U : 0U,
            lead.logged_wait};
        plugin_.call(plugin_->push, &cluster_.table.view, &job);
    }

    void schedule(std::span<const uint32_t> opened, bool /*retry*/) override {
        plan_.opened = opened.data();
        plan_.opened_count = static_cast<uint32_t>(opened.size());
        plan_.nodes_version = cluster_.constraints.version() + cluster_.controls.failures_and_repairs();
        plan_.next_call = kNever;
        plan_.nodes_with_room = placer_.may_refuse() ? nullptr : &offer_nodes_with_room;
        plugin_.call(plugin_->schedule, &cluster_.table.view, &plan_);
        cancel();
        cluster_.physics.flush();
        if (plan_.next_call <= cluster_.now())
            plugin_.report_error("asked to be called at a time that is not after now");
    }

    void left(const PodState& pod) override {
        if (plugin_->left != nullptr) plugin_.call(plugin_->left, &cluster_.table.view, &pod.view);
    }

    Time next_call() const override { return plan_.next_call; }

private:
    /// Gives what `body` does with the queue, or `otherwise` if it throws, which ends the plugin's call.
    template <class Result, class Body>
    static Result callback(void* context, Result otherwise, Body body) {
        auto& self = *static_cast<PluginQueue*>(context);
        self.plugin_.handle_callback([&] { otherwise = body(self); });
        return otherwise;
    }

    /// A failure may leave a placement half done, so the plugin can change nothing more in that call.
    template <class Result, class Body>
    static Result change(void* context, Result otherwise, Body body) {
        const bool has_failed = static_cast<PluginQueue*>(context)->plugin_.has_failed_callback();
        return has_failed ? otherwise : callback(context, otherwise, body);
    }

    void offer_plan() {
        plan_.context = this;
        plan_.next_call = kNever;
        plan_.reserve = [](void* context, const Pod* first) {
            return change<uint32_t>(context, JOULIE_REFUSED, [&](PluginQueue& self) { return self.reserve(first); });
        };
        plan_.reserve_as_logged = [](void* context, const Pod* first) {
            return change<uint32_t>(context, JOULIE_REFUSED,
                                    [&](PluginQueue& self) { return self.reserve(first, Placer::Choice::kAsLogged); });
        };
        plan_.start = [](void* context) { change(context, false, [](PluginQueue& self) { return self.start(); }); };
        plan_.cancel = [](void* context) { change(context, false, [](PluginQueue& self) { return self.cancel(); }); };
        plan_.allowed_nodes = [](void* context, const Pod* pod) {
            return callback(context, static_cast<PluginQueue*>(context)->cluster_.table.open().words(),
                            [&](PluginQueue& self) { return self.waiting(pod).constraint->allowed.words(); });
        };
        plan_.capacity = [](void* context, uint32_t node) {
            return callback(context, joulie_resources{}, [&](PluginQueue& self) {
                self.environment_.check_node(node);
                return for_plugin(capacity_of(self.cluster_.table.spec(node)));
            });
        };
        plan_.control = [](void* context, const Control* control) {
            auto& self = *static_cast<PluginQueue*>(context);
            return self.actions_.apply_for(self.plugin_, *control);
        };
    }

    static const uint64_t* offer_nodes_with_room(void* context, const Pod* pod) {
        return callback(context, static_cast<PluginQueue*>(context)->cluster_.table.open().words(),
                        [&](PluginQueue& self) { return self.nodes_with_room(self.waiting(pod)); });
    }

    const uint64_t* nodes_with_room(const PodState& pod) {
        const auto [cores, memory, gpus] =
            cluster_.capacity.may_fit(ColumnResources::of(pod.request), pod.terms.reclaimed).sets;
        const uint64_t* open = cluster_.table.open().words();
        const uint64_t* matching = pod.constraint->matching.words();
        with_room_.resize((cluster_.table.size() + kBlock - 1) / kBlock);
        for (size_t i = 0; i < with_room_.size(); ++i)
            with_room_[i] = cores[i] & memory[i] & gpus[i] & open[i] & matching[i];
        return with_room_.data();
    }

    const PodState& waiting(const Pod* view) {
        const PodState* pod = newest_ != nullptr && view == &newest_->view ? newest_ : cluster_.pods.find(view);
        if (pod == nullptr || pod->status != PodStatus::kQueued)
            throw std::runtime_error("named a pod that is not waiting");
        return *pod;
    }

    uint32_t reserve(const Pod* first, Placer::Choice choice = Placer::Choice::kBestScore) {
        cancel();
        if (placer_.reserve(waiting(first), choice)) return JOULIE_RESERVED;
        return placer_.was_refused() ? JOULIE_REFUSED : JOULIE_NO_ROOM;
    }

    bool start() {
        if (placer_.in_hand().empty()) throw std::runtime_error("called `start` with no nodes reserved");
        start_(placer_.commit());
        return true;
    }

    bool cancel() {
        const bool has_reserved = !placer_.in_hand().empty();
        if (has_reserved) placer_.cancel();
        return has_reserved;
    }

    InstanceOf<joulie_queue> plugin_;
    const Environment& environment_;
    SimulatedCluster& cluster_;
    Actions& actions_;
    Placer& placer_;
    Start start_;
    joulie_queue_plan plan_ = sized<joulie_queue_plan>();
    std::vector<joulie_queued_pod> members_;
    std::vector<uint64_t> with_room_;
    const PodState* newest_ = nullptr;  ///< Most calls are about it, and a search for it would miss the cache.
};

}  // namespace

std::unique_ptr<Queue> make_plugin_queue(Environment& environment, const Tree& scheduler, SimulatedCluster& cluster,
                                         Actions& actions, Placer& placer, Queue::Start start) {
    return std::make_unique<PluginQueue>(environment, scheduler, cluster, actions, placer, std::move(start));
}

}  // namespace joulie::core
