// The node and pod lists of Alibaba's 2023 GPU cluster trace (Weng et al., USENIX ATC 2023).
#include <joulie/inventory.hpp>
#include <joulie/random.hpp>
#include <joulie/units.hpp>
#include <map>
#include <set>
#include <utility>

#include "lib/job-spool/shared_trace.hpp"
#include "lib/table/table.hpp"

namespace {

using joulie::table::Table;

/// Holds the trace's own name for a node's GPUs, which is what `gpu_spec` refers to.
constexpr const char* kTypeLabel = "alibabacloud.com/gpu-card-model";
constexpr double kBytesPerMib = 0x1p20;

/// In capitals, as the trace has it.
std::string gpu_type(std::string_view text) {
    std::string type(joulie::trim(text));
    for (char& c : type) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    return type;
}

class AlibabaNodes : public joulie::Inventory {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about("The nodes of Alibaba's 2023 GPU trace, with proxies for the parts that it does not name.");
        parameters.required<joulie::Path>("path", "A node list, such as openb_node_list_all_node.csv");
        parameters.optional<std::string>("cpu_model", "Intel Xeon Gold 6530", "Every node's CPU (assumed)");
        parameters.optional<int>("cpus_per_socket", 64, "A node gets a socket for each so many CPUs (assumed)")
            .range(1, 4096);
        parameters.optional<joulie::Map>(
            "gpu_models",
            "The model for each of the trace's GPU types, over these proxies for the "
            "undisclosed ones (assumed): {G1: NVIDIA T4, G2: NVIDIA A10, G3: NVIDIA A100}");
    }

    explicit AlibabaNodes(const joulie::Settings& settings) : settings_(settings) {
        for (const joulie::Value model : settings["gpu_models"].items()) {
            models_[gpu_type(model.key())] = model.as<std::string>();
        }
        const auto matters = [](std::string_view name) { return name == "path" || name == "gpu_models"; };
        list_ = settings.host().shared<NodeList>("nodes " + joulie::sharing::key_of(settings, matters),
                                                 [&] { return read_list(); });
    }

    void nodes(joulie::Writer& out) override {
        std::set<std::string> types;
        for (const Row& row : list_->rows) {
            write_node(row, out);
            types.insert(row.gpu_type);
        }

        std::string proxies = settings_.get<std::string>("cpu_model") + " for every CPU";
        for (const char* type : {"G1", "G2", "G3"}) {
            if (types.contains(type)) proxies += ", " + models_[type] + " for " + type;
        }
        settings_.host().info("the trace does not name some parts, so these stand in: " + proxies);
    }

private:
    struct Row {
        std::string place, name, gpu_type;
        double cores, memory_bytes;
        int64_t gpus;
    };

    struct NodeList {
        std::vector<Row> rows;

        uint64_t bytes() const { return 2 * sizeof(Row) * rows.size(); }
    };

    NodeList read_list() const {
        constexpr size_t kMaxNodes = 2'000'000;
        Table table(settings_.get<std::string>("path"), {.needs = {"sn", "cpu_milli", "memory_mib", "gpu", "model"}});
        NodeList list;
        while (table.next()) {
            if (list.rows.size() == kMaxNodes) table.fail("the cluster would pass the limit of 2000000 nodes");
            const double cores = table.amount(table.column("cpu_milli")) / 1000;
            const int64_t gpus = table.count(table.column("gpu"));
            const std::string type = gpus > 0 ? gpu_type(table.text(table.column("model"))) : "";
            if (gpus > 0 && !models_.contains(type))
                table.fail(table.column("model"), "unknown GPU type " + joulie::quote(type) + "; add it to gpu_models");
            list.rows.push_back({table.place(), table.name(table.column("sn")), type, cores,
                                 table.amount(table.column("memory_mib")) * kBytesPerMib, gpus});
        }
        return list;
    }

    void write_node(const Row& row, joulie::Writer& out) const {
        out.place(row.place);
        out.map("", [&] {
            out.set("name", row.name);
            out.set("memory", row.memory_bytes);
            out.map("cpu", [&] {
                out.set("model", settings_["cpu_model"]);
                out.set("sockets", std::ceil(row.cores / settings_.get<double>("cpus_per_socket")));
                out.set("cores", row.cores);
            });
            if (row.gpus == 0) return;
            out.map("gpu", [&] {
                out.set("model", models_.at(row.gpu_type));
                out.set("count", row.gpus);
            });
            out.map("labels", [&] { out.set(kTypeLabel, row.gpu_type); });
        });
    }

    std::shared_ptr<const NodeList> list_;
    joulie::Settings settings_;
    std::map<std::string, std::string> models_{
        {"T4", "NVIDIA T4"},   {"P100", "NVIDIA P100"}, {"V100M16", "NVIDIA V100"}, {"V100M32", "NVIDIA V100"},
        {"A10", "NVIDIA A10"}, {"G1", "NVIDIA T4"},     {"G2", "NVIDIA A10"},       {"G3", "NVIDIA A100"}};
};

/// Its jobs have no load yet, since that depends on the seed. Each has its number in the file in place of a priority.
class PodList : public joulie::trace::SpooledSource {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about("The pods of Alibaba's 2023 GPU trace. It records no utilisation, so that is assumed.");
        parameters.required<joulie::Path>("path", "A pod list, such as openb_pod_list_default.csv");
        const auto share = [&](const char* name, double otherwise, const std::string& help) {
            parameters.optional<double>(name, otherwise, help + " (assumed)").range(0, 1);
        };
        share("performance_utilization", 0.75, "Mean utilisation of an LS or Guaranteed pod's GPUs, or else CPUs");
        share("standard_utilization", 0.25, "The same for a BE or Burstable pod");
        share("utilization_spread", 0.2, "A pod's utilisation is drawn evenly within this distance of the mean");
        share("feeder_utilization", 0.4, "CPU utilisation of a pod that has GPUs");
        share("performance_sensitivity", 1, "Share of a cut in speed that an LS or Guaranteed pod feels");
        share("standard_sensitivity", 0.6, "The same for a BE or Burstable pod");
        declare_window(parameters);
    }

    explicit PodList(const joulie::Settings& settings) : SpooledSource(settings) {
        Table table(settings.get<std::string>("path"),
                    {.needs = {"name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli", "qos", "creation_time",
                               "deletion_time", "scheduled_time"}});
        while (table.next()) read_pod(table);
        finish();
    }

    static const char* assumption() { return "the utilisation of Alibaba's pods"; }

private:
    void read_pod(const Table& table) {
        const auto amount = [&](const char* name) { return table.amount(table.column(name)); };
        if (table.missing(table.column("scheduled_time"))) return skip("never scheduled", table.path(), table.line());
        if (table.missing(table.column("deletion_time"))) return skip("no deletion time", table.path(), table.line());
        const double duration_s = amount("deletion_time") - amount("scheduled_time");
        if (duration_s < 0) table.fail(table.column("deletion_time"), "it is before scheduled_time");

        const std::string id = table.name(table.column("name"));
        const std::string selector = accepted_types(table);
        joulie::Job job = joulie::default_job();
        job.id = id.c_str();
        job.submit = joulie::from_seconds(amount("creation_time"));
        const double wait_s = amount("scheduled_time") - amount("creation_time");
        if (wait_s >= 0) job.logged_wait = joulie::from_seconds(wait_s);
        job.workload_class = workload_class(table);
        job.cpu_cores = amount("cpu_milli") / 1000;
        job.memory_bytes = amount("memory_mib") * kBytesPerMib;
        job.gpus = gpus(table);
        job.cpu_units = job.cpu_cores * duration_s;
        job.gpu_units = job.gpus * duration_s;
        if (job.gpus > 0) job.node_selector = selector.c_str();
        job.file = table.path().c_str();
        job.line = table.line();
        job.priority = pods_++;
        add(job);
    }

    static double gpus(const Table& table) {
        const int64_t devices = table.count(table.column("num_gpu"));
        if (devices == 0) return 0;
        const size_t column = table.column("gpu_milli");
        const double share = table.amount(column) / 1000;
        if (share == 0 || share > 1 || (devices > 1 && share < 1)) {
            table.fail(column,
                       "expected 1000, or for a single GPU 1 to 1000, not " + joulie::quote(table.text(column)));
        }
        return static_cast<double>(devices) * share;
    }

    static uint32_t workload_class(const Table& table) {
        const size_t column = table.column("qos");
        const std::string qos = joulie::lower_case(table.text(column));
        if (qos == "ls" || qos == "guaranteed") return JOULIE_PERFORMANCE;
        if (qos == "be" || qos == "burstable" || qos == "besteffort") return JOULIE_STANDARD;
        table.fail(column, "expected LS, Guaranteed, BE or Burstable, not " + joulie::quote(table.text(column)));
    }

    /// A selector, or nothing if the pod takes any GPU.
    static std::string accepted_types(const Table& table) {
        const auto column = table.find("gpu_spec");
        if (!column || table.missing(*column)) return "";
        const std::string spec = gpu_type(table.text(*column));
        if (spec.find_first_of(",;()=!<>") != std::string::npos) {
            table.fail(*column, "expected GPU types with | between them, not " + joulie::quote(spec));
        }
        std::set<std::string> types;
        for (const std::string_view type : joulie::table::split_at(spec, "| ")) types.emplace(type);
        std::string list;
        for (const std::string& type : types) list += (list.empty() ? "" : ",") + type;
        return std::string(kTypeLabel) + " in (" + list + ")";
    }

    int32_t pods_ = 0;
};

class AlibabaPods : public joulie::trace::SharedTrace<PodList> {
public:
    explicit AlibabaPods(const joulie::Settings& settings)
        : SharedTrace(settings, [](std::string_view name) { return name == "path" || name.starts_with("window_"); }),
          settings_(settings),
          random_(settings.host().random_seed("alibaba-gpu utilisation")) {}

    bool next(joulie::Job& job) override {
        if (!SharedTrace::next(job)) return false;
        // Pods draw in the file's order, so that a window does not change their loads.
        const auto number = static_cast<size_t>(std::exchange(job.priority, 0));
        while (draws_.size() <= number) draws_.push_back(random_.uniform(-1, 1));
        assume_load(job, draws_[number]);
        return true;
    }

private:
    void assume_load(joulie::Job& job, double draw) const {
        const std::string kind = joulie::kClassNames.at(job.workload_class);
        const double offset = draw * settings_.get<double>("utilization_spread");
        const double drawn = std::clamp(settings_.get<double>(kind + "_utilization") + offset, 0.0, 1.0);
        const double utilization = std::round(100 * drawn) / 100;
        job.assumed = JOULIE_CPU_READING | JOULIE_GPU_READING;
        job.cpu_utilization = job.gpus > 0 ? settings_.get<double>("feeder_utilization") : utilization;
        job.cpu_sensitivity = settings_.get<double>(kind + "_sensitivity");
        if (job.gpus == 0) return;
        job.gpu_utilization = utilization;
        job.gpu_sensitivity = job.cpu_sensitivity;
    }

    joulie::Settings settings_;
    joulie::Random random_;
    std::vector<double> draws_;
};

}  // namespace

JOULIE_PLUGIN("alibaba-gpu", "1.0.0", AlibabaPods, AlibabaNodes)
