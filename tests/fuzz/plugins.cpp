// Readers of whole files that are plugins, called as the host calls them.
#include <cmath>
#include <joulie/facility.hpp>
#include <joulie/inventory.hpp>
#include <joulie/source.hpp>
#include <joulie/testing/instance.hpp>
#include <set>

#include "config/formats.hpp"
#include "targets.hpp"

namespace joulie::fuzz {
namespace {

using testing::Instance;

std::string path_setting(const std::string& input) { return R"({"path": ")" + file_with(input) + "\"}"; }

void check_numbers(const Job& job) {
    for (const double amount : {job.cpu_cores, job.memory_bytes, job.gpus, job.cpu_units, job.gpu_units}) {
        require(std::isfinite(amount) && amount >= 0, "a job's amounts are finite and not negative", job.id);
    }
    for (const JobPhase& phase : phases_of(job))
        require(std::isfinite(phase.seconds) && phase.seconds > 0, "a phase takes time", job.id);
    for (const double share : {job.cpu_utilization, job.gpu_utilization, job.cpu_sensitivity, job.gpu_sensitivity}) {
        require(share == JOULIE_UNSET || (share >= 0 && share <= 1), "a job's shares are from 0 to 1", job.id);
    }
}

void check_source(const std::string& settings) {
    constexpr size_t kMostJobs = 100;
    Instance<Source> source(settings);
    std::set<std::string> ids;
    for (Time last = 0; ids.size() < kMostJobs;) {
        Job job = default_job();
        int32_t found = 0;
        source.call(&joulie_source::next, &job, &found);
        if (found == 0) return;
        require(job.submit >= last, "jobs come in order, from time zero", job.id);
        require(ids.insert(job.id).second, "ids are unique", job.id);
        check_numbers(job);
        last = job.submit;
    }
}

void trace(const std::string& input) { check_source(path_setting(input)); }

/// The log's two jobs are running when the window starts.
void usage(const std::string& input) {
    static const std::string log = file_named(
        "jobs.csv", "id,submit,wait,duration,cpus,gpus,cpu_capacity\n1,0,0,600,4,0,2000\n2,0,5,900,8,2,4000\n");
    check_source(R"({"window_start": 100, "path": ")" + log + R"(", "usage": ")" + file_with(input) + "\"}");
}

void check_inventory(const std::string& settings) {
    Instance<Inventory> nodes(settings);
    for (const Value node : nodes.written(JOULIE_LIST, &joulie_inventory::nodes).items()) {
        for (const Value amount : {node["memory"], node["cpu"]["cores"], node["cpu"]["sockets"]}) {
            require(std::isfinite(amount.raw()->number) && amount.raw()->number >= 0, "a node's amounts are finite");
        }
    }
}

void inventory(const std::string& input) { check_inventory(path_setting(input)); }

/// The SDK's harness reads JSON only.
void joulie_nodes(const std::string& input) { inventory(core::to_json(core::parse_value("", input))); }

/// It may include b.conf.
void slurm_conf(const std::string& input) {
    // A backslash here only continues a line.
    if (input.find('/') != std::string::npos || names_many_hosts(input)) return;
    static const std::string included = file_named("b.conf", "NodeName=b[1-2] CPUs=8\n");
    check_inventory(R"({"cloud_nodes": "keep", "path": ")" + file_named("slurm.conf", input) + "\"}");
}

/// The run starts on 1 January 1970, which `any_year` finds in the file.
void check_site(const std::string& settings, bool with_grid) {
    Instance<Facility> facility(R"({"any_year": true, )" + settings + "}");
    for (const Time end : {Time{0}, 90 * kMinute, 2 * kDay}) {
        auto period = sized<FacilityPeriod>();
        period.end = end;
        period.it_power_w = period.max_it_power_w = 1e5;
        facility.call(&joulie_facility::step, &period);
        require(std::abs(period.outdoor_c) <= 70.001, "the temperature is within its range");
        require(std::isfinite(period.cooling_power_w) && period.cooling_power_w >= 0, "cooling is a power");
        require(!with_grid || (period.carbon_g_per_kwh >= 0 && period.carbon_g_per_kwh <= 5000.001),
                "the carbon intensity is within its range");
        require(!with_grid || std::isfinite(period.price_per_mwh), "the price is finite");
    }
}

/// The input's length chooses among the settings.
std::string fill_gaps(const std::string& input) { return input.size() % 2 == 0 ? R"(, "fill_gaps": true)" : ""; }

void weather(const std::string& input) {
    check_site(R"("heat_rejection": "tower", "weather": ")" + file_with(input) + "\"" + fill_gaps(input), false);
}

void series(const std::string& input) {
    const std::string path = "\"" + file_with(input) + "\"";
    check_site(R"("price_timezone": "America/New_York", "weather": )" + path + R"(, "carbon": )" + path +
                   R"(, "price": )" + path + fill_gaps(input),
               true);
}

}  // namespace

std::vector<Target> plugin_targets() {
    return {{"jsonl", trace, "jsonl"},
            {"csv", trace, "csv-source"},
            {"swf", trace, "swf"},
            {"sacct", trace, "sacct"},
            {"alibaba-pods", trace, "alibaba-gpu"},
            {"alibaba-nodes", inventory, "alibaba-gpu"},
            {"sacct-json", trace, "sacct"},
            {"usage", usage, "csv-source"},
            {"manifests", trace, "manifests"},
            {"manifest-nodes", inventory, "manifests"},
            {"joulie-inventory", joulie_nodes, "joulie-inventory"},
            {"slurm-conf", slurm_conf, "slurm"},
            {"weather", weather, "chiller"},
            {"series", series, "chiller"}};
}

}  // namespace joulie::fuzz
