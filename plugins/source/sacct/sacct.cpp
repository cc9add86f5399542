// Turns the records of Slurm's accounting into jobs.
#include <map>
#include <set>
#include <unordered_map>

#include "json_log.hpp"
#include "lib/batch-log/batch_source.hpp"
#include "lib/mig/mig.hpp"
#include "lib/time-zone/time_zone.hpp"
#include "node_selector.hpp"
#include "parsable_log.hpp"

namespace joulie::sacct {
namespace {

/// The order in which Open XDMoD asks for them.
constexpr const char* kDefaultFields =
    "jobid,jobidraw,cluster,partition,qos,account,group,gid,user,uid,submit,eligible,start,end,elapsed,exitcode,state,"
    "nnodes,ncpus,reqcpus,reqmem,reqtres,alloctres,timelimit,nodelist,jobname";

/// Slurm learns the CPU time of a process when its parent collects it. So the time of a job that was killed, or that
/// still runs, lacks most of its processes.
bool cpu_time_is_whole(const Record& record) {
    if (record.ended_by_signal) return false;
    if (record.state.empty()) return record.limit_s == 0 || record.run_s <= record.limit_s;
    return record.state == "completed" || record.state == "failed" || record.state == "cd" || record.state == "f";
}

/// A job that is held, or that waits for another or for its --begin time, joins the queue when it becomes eligible.
double arrival_s(const Record& record) {
    const double eligible_s = record.eligible_s.value_or(record.submit_s);
    return std::max(record.submit_s, std::min(eligible_s, record.start_s.value_or(eligible_s)));
}

/// Empty unless all its GPUs are of one type.
std::string_view gpu_type(const Resources& resources) {
    std::string_view type;
    for (const slurm::Gres& gres : resources.gpus) {
        if (gres.name != "gpu" || gres.type.empty()) continue;
        if (!type.empty()) return "";
        type = gres.type;
    }
    return type;
}

std::set<std::string> lower_case_names(Value list) {
    std::set<std::string> names;
    for (const Value name : list.items()) names.insert(lower_case(name.as<std::string>()));
    return names;
}

class Sacct : public trace::BatchSource {
public:
    static void declare(Parameters& parameters) {
        parameters.about("Replays Slurm's accounting, as `sacct --parsable2` or `sacct --json` prints it.");
        parameters.required<Path>("path", "The log, which may be gzipped");
        parameters.optional<std::string>("fields", kDefaultFields,
                                         "The columns of a log that has no header, as given to sacct's --format");
        parameters.optional<std::string>("timezone", "UTC",
                                         "The zone in which sacct printed its dates: `Europe/Berlin`");
        parameters.optional<List>("clusters", "Of a log that covers several clusters, those to replay");
        parameters.optional<List>("skip_partitions", "Leave out the jobs of these partitions");
        parameters.optional<double>("shards_per_gpu", "The shards of one GPU; needed if any job has gres/shard")
            .at_least(1);
        parameters.optional<double>("mps_per_gpu", 100, "The count of gres/mps that is one whole GPU").at_least(1);
        parameters.optional<Map>(
            "gpu_shares", "For a partition or a GPU type whose GPUs are slices, the share of a board that each is");
        parameters.optional<bool>("ignore_constraints", false, "Let jobs use nodes of any features and GPU type");
        declare_batch(parameters);
    }

    explicit Sacct(const Settings& settings)
        : BatchSource(settings),
          path_(settings.get<std::string>("path")),
          clusters_(lower_case_names(settings["clusters"])),
          skipped_partitions_(lower_case_names(settings["skip_partitions"])),
          shards_per_gpu_(settings.get("shards_per_gpu", 0.0)),
          mps_per_gpu_(settings.get<double>("mps_per_gpu")),
          ignore_constraints_(settings.get<bool>("ignore_constraints")) {
        for (const Value share : settings["gpu_shares"].items()) {
            if (!(share.as<double>() > 0 && share.as<double>() <= 1)) share.fail("expected a share above 0, up to 1");
            gpu_shares_[lower_case(share.key())] = share.as<double>();
        }
        const cctz::time_zone zone = load_zone(settings["timezone"]);
        read_usage(settings);
        const TakeRecord take = [this](const Record& record) { add_record(record); };
        if (is_json_log(path_)) {
            read_json_log(path_, host(), take);
        } else {
            read_parsable_log(path_, settings.get<std::string>("fields"), zone, take);
        }
        attempts_ = {};
        finish_dated();
    }

private:
    struct Attempts {
        uint32_t count = 0;
        double last_submit_s = 0;
    };

    [[noreturn]] void refuse(const Record& record, const std::string& message) const {
        throw InputError(fmt::format("{}:{}: {}", path_, record.line, message));
    }

    void add_record(const Record& record) {
        if (record.is_step) return skip("a step of a job", path_, record.line);
        if (!is_of_chosen_cluster(record)) return skip("another cluster", path_, record.line);
        if (skipped_partitions_.contains(lower_case(record.partition)))
            return skip("a partition in skip_partitions", path_, record.line);
        if (record.run_s <= 0) return skip("no run time", path_, record.line);

        trace::BatchRow row;
        row.id = numbered_id(record);
        row.submit_s = arrival_s(record);
        if (record.start_s) row.logged_wait_s = *record.start_s - row.submit_s;
        row.run_s = record.run_s;
        row.walltime_s = record.limit_s;
        row.processors = record.resources.cpus;
        row.nodes = record.resources.nodes;
        row.node_list = record.node_list;
        row.memory_bytes = record.resources.memory_bytes;
        row.gpus = boards(record);
        if (record.cpu_s > 0 && row.processors > 0 && cpu_time_is_whole(record)) {
            row.cpu_utilization = record.cpu_s / (row.run_s * row.processors);
        }
        row.partition = record.partition;
        row.account = record.account;
        if (!ignore_constraints_) row.node_selector = node_selector(record.constraints, gpu_type(record.resources));
        // Only priority/basic reaches so high. It counts down from job to job, which is the order of submission.
        row.priority = static_cast<int32_t>(std::min<double>(record.priority, INT32_MAX));
        row.performance = is_performance_queue(record.partition) || is_performance_queue(record.qos);
        add_row(row, record.line);
    }

    bool is_of_chosen_cluster(const Record& record) {
        if (record.cluster.empty()) return true;
        if (!clusters_.empty()) return clusters_.contains(lower_case(record.cluster));
        if (first_cluster_.empty()) first_cluster_ = record.cluster;
        if (record.cluster == first_cluster_) return true;
        refuse(record, fmt::format("the log has jobs of both {} and {}; list those to replay, as in clusters: [{}]",
                                   quote(first_cluster_), quote(record.cluster), first_cluster_.substr(0, 80)));
    }

    /// A requeued job keeps its id and gets a new submit time. A row that is only repeated stays a duplicate.
    std::string numbered_id(const Record& record) {
        const std::string id = clusters_.size() > 1 ? record.cluster + "/" + record.id : record.id;
        Attempts& attempts = attempts_[id];
        if (attempts.count == 0 || record.submit_s != attempts.last_submit_s) ++attempts.count;
        attempts.last_submit_s = record.submit_s;
        return attempts.count > 1 ? id + "#" + std::to_string(attempts.count) : id;
    }

    /// The share of a board that one of a job's GPUs is.
    double gpu_share(const Record& record, const std::string& type) const {
        if (const auto stated = gpu_shares_.find(type); stated != gpu_shares_.end()) return stated->second;
        if (const auto share = mig_share(type)) return *share;
        const auto stated = gpu_shares_.find(lower_case(record.partition));
        return stated != gpu_shares_.end() ? stated->second : 1;
    }

    /// The job's count of one GRES, where one of a given type counts as `weight(type)`.
    template <class Weight>
    static double weighed(const Record& record, std::string_view name, Weight weight) {
        double total = 0;
        double typed = 0;
        double sum = 0;
        for (const slurm::Gres& gres : record.resources.gpus) {
            if (gres.name != name) continue;
            (gres.type.empty() ? total : typed) += gres.count;
            if (!gres.type.empty()) sum += gres.count * weight(gres.type);
        }
        return sum + std::max(0.0, total - typed) * weight("");
    }

    /// How many GPU boards the job holds, in which a slice counts as its share of one.
    double boards(const Record& record) const {
        const double gpus = weighed(record, "gpu", [&](const std::string& type) { return gpu_share(record, type); });
        if (gpus > 0) return gpus;
        const auto once = [](const std::string& /*type*/) { return 1.0; };
        const double shards = weighed(record, "shard", once);
        if (shards == 0) return weighed(record, "mps", once) / mps_per_gpu_;
        if (shards_per_gpu_ == 0) {
            refuse(record,
                   "the job has gres/shard, and the log does not say how much of a GPU a shard is; set "
                   "shards_per_gpu to a node's shards divided by its GPUs, as in slurm.conf's Gres");
        }
        return shards / shards_per_gpu_;
    }

    std::string path_;
    std::set<std::string> clusters_, skipped_partitions_;
    double shards_per_gpu_, mps_per_gpu_;
    bool ignore_constraints_;
    std::map<std::string, double> gpu_shares_;

    std::string first_cluster_;
    std::unordered_map<std::string, Attempts> attempts_;
};

}  // namespace
}  // namespace joulie::sacct

JOULIE_PLUGIN("sacct", "1.1.0", joulie::trace::SharedTrace<joulie::sacct::Sacct>)
