#include <cmath>
#include <numbers>

#include "lib/batch-queue/batch_queue.hpp"

namespace {

using joulie::Cluster;
using joulie::Pod;

/// Recent use of the cluster, which fades by half in each half-life.
class Usage {
public:
    /// Gives it in seconds of the whole cluster.
    double at(joulie::Time now, joulie::Duration half_life) {
        const double mean_life_s = joulie::to_seconds(half_life) / std::numbers::ln2;
        const double faded = -std::expm1(-joulie::to_seconds(now - std::exchange(since_, now)) / mean_life_s);
        return used_s_ += (held_ * mean_life_s - used_s_) * faded;
    }

    /// From now on the account holds `share` more of the cluster.
    void hold(double share, joulie::Time now, joulie::Duration half_life) {
        at(now, half_life);
        held_ = std::max(0.0, held_ + share);
    }

private:
    double used_s_ = 0;
    double held_ = 0;
    joulie::Time since_ = 0;
};

class FairShare : public joulie::batch::BatchQueue {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about(
            "Gives the next turn to the account that has lately used least for its shares, and backfills as easy "
            "does.\n"
            "A job's account is its namespace. A pod's use is its largest share of the cluster's cores, memory or "
            "GPUs.\n"
            "A higher priority still goes first.");
        declare_backfill_depth(parameters);
        parameters.optional<joulie::Period>("half_life", "7d", "The time in which past use comes to count half")
            .at_least(1);
        parameters.optional<joulie::Map>("shares", "The shares of each account, by its name; 1 for any other");
    }

    explicit FairShare(const joulie::Settings& settings)
        : BatchQueue(settings.get<size_t>("backfill_depth")),
          half_life_(settings.duration("half_life")),
          host_(settings.host()) {
        for (const joulie::Value entry : settings["shares"].items()) {
            const auto shares = entry.as<double>();
            if (!(shares > 0)) entry.fail("shares must be above 0, not " + entry.shown());
            accounts_[std::string(entry.key())].shares = shares;
        }
    }

    void push(const Cluster& /*cluster*/, joulie::QueuedJob job) override {
        Account& account = accounts_[job.first().namespace_name];
        account.has_jobs = true;
        if (std::ranges::find(ranked_, &account) == ranked_.end()) ranked_.push_back(&account);
        push_for(account, std::move(job));
    }

    void schedule(const Cluster& cluster, joulie::QueuePlan& plan) override {
        for (; nodes_counted_ < cluster.size(); ++nodes_counted_) {
            const joulie::Node node = cluster.node(nodes_counted_);
            cores_ += node.cpu_cores();
            memory_gib_ += node.memory_gib();
            gpus_ += node.gpu_count();
        }
        rank_accounts(cluster.now());
        BatchQueue::schedule(cluster, plan);
    }

    void left(const Cluster& cluster, const Pod& pod) override {
        BatchQueue::left(cluster, pod);
        const auto [account, share] = charges_[pod.slot];
        account->usage.hold(-share, cluster.now(), half_life_);
    }

    void summarize(joulie::Time /*end*/, joulie::Writer& out) override {
        size_t with_jobs = 0;
        for (const auto& [name, account] : accounts_) {
            if (account.has_jobs) ++with_jobs;
            if (!account.has_jobs) host_.warn("shares: no job belongs to the account " + joulie::quote(name));
        }
        out.set("accounts", with_jobs);
    }

private:
    struct Account : joulie::batch::Account {
        double shares = 1;
        bool has_jobs = false;
        Usage usage;
        double use_per_share = 0;
    };

    void started(const Cluster& cluster, const joulie::QueuedJob& job) override {
        Account& account = accounts_[job.first().namespace_name];
        const auto share_of = [](double amount, double all) { return amount > 0 ? amount / all : 0; };
        for (const joulie::QueuedPod& member : job.pods) {
            const Pod& pod = *member.pod;
            const double share = std::max(
                {share_of(pod.cpu_cores, cores_), share_of(pod.memory_gib, memory_gib_), share_of(pod.gpus, gpus_)});
            if (pod.slot >= charges_.size()) charges_.resize(pod.slot + 1);
            charges_[pod.slot] = {&account, share};
            account.usage.hold(share, cluster.now(), half_life_);
        }
    }

    /// Accounts with equal use have equal ranks, so their jobs go in order of arrival.
    void rank_accounts(joulie::Time now) {
        std::erase_if(ranked_, [](const Account* account) { return account->waiting == 0; });
        for (Account* account : ranked_) account->use_per_share = account->usage.at(now, half_life_) / account->shares;
        std::ranges::sort(ranked_, {}, &Account::use_per_share);
        bool have_changed = false;
        for (size_t place = 0, rank = 0; place < ranked_.size(); ++place) {
            if (ranked_[place]->use_per_share > ranked_[rank]->use_per_share) rank = place;
            if (std::exchange(ranked_[place]->rank, rank) != rank) have_changed = true;
        }
        if (have_changed) follow_ranks();
    }

    joulie::Duration half_life_;
    joulie::Host host_;
    std::map<std::string, Account> accounts_;
    std::vector<Account*> ranked_;                      ///< The accounts with waiting jobs.
    std::vector<std::pair<Account*, double>> charges_;  ///< By the slot of each running pod.

    uint32_t nodes_counted_ = 0;
    double cores_ = 0, memory_gib_ = 0, gpus_ = 0;
};

}  // namespace

JOULIE_PLUGIN("fair-share", "1.0.0", FairShare)
