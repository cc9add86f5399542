// Readers of files whose code is linked into the fuzzer: measurements, traces of requests and faults, and catalogues.
#include <algorithm>
#include <cmath>

#include "command/calibrate/llm_command.hpp"
#include "command/calibrate/measurements.hpp"
#include "lib/llm-profile/profile.hpp"
#include "lib/meter/meter_file.hpp"
#include "lib/yaml-file/value_tree.hpp"
#include "policy/failures/fault_trace.hpp"
#include "source/llm-serving/request_trace.hpp"
#include "stand_in_host.hpp"
#include "targets.hpp"

namespace joulie::fuzz {
namespace {

/// The run starts on 1 January 2025.
void meter_file(const std::string& input) {
    StandInHost host;
    const Settings settings = host.settings(input.size() % 2 == 0 ? "{}" : "{meter_timezone: Europe/Berlin, pue: 1.2}");
    const meter::MeterFile file(settings, file_with(input), 1'735'689'600);
    require(!file.readings().empty() && file.step_s() > 0, "a meter has readings, and a step");
    require(std::ranges::is_sorted(file.readings(), {}, &meter::Reading::begin_s), "readings come in order");
    for (const auto& [begin_s, end_s, power_w] : file.readings())
        require(std::isfinite(begin_s + end_s + power_w) && end_s > begin_s && power_w > 0, "a reading is a power");
    file.extent();
}

void requests(const std::string& input) {
    const std::vector<llm::Request> all = llm::read_requests(file_with(input));
    require(all.at(0).arrival_s == 0 && std::ranges::is_sorted(all, {}, &llm::Request::arrival_s),
            "requests come in order, from time zero");
    for (const llm::Request& request : all) {
        require(request.arrival_s < 4e8, "a request comes within ten years");
        for (const uint32_t tokens : {request.prompt_tokens, request.output_tokens})
            require(tokens >= 1 && tokens <= llm::kMaxTokens, "a count of tokens is within its range");
    }
}

void faults(const std::string& input) {
    StandInHost host;
    const std::string path = file_named(input.starts_with('[') ? "faults.json" : "faults.csv", input);
    for (const auto& [server, outages] : failures::read_fault_trace(host.host(), path, kHour).servers) {
        for (const auto& [start, end] : outages) require(start >= 0 && end >= start, "an outage is a span", server);
    }
}

void llm_profiles(const std::string& input) {
    StandInHost host;
    for (const llm::ServingProfile& profile : llm::read_profiles(host.host(), file_with(input))) {
        const double step_s = profile.step_s.at(profile.max_batch);
        require(std::isfinite(step_s) && step_s > 0, "a step takes time", profile.model);
        llm::find_gpu_sheet(profile.gpu);
    }
}

void llm_runs(const std::string& input) {
    StandInHost host;
    const std::string report = calibrate::calibrate_llm(file_with(input), host.settings("{json: true}"));
    require(report.find(R"("profiles": [{)") != std::string::npos, "a fit gives a profile", report);
}

void check_parts(const hardware::Catalogue& parts) {
    const auto check = [](const auto& part) {
        require(part.model.idle_w >= 0 && part.model.idle_w <= part.model.max_w && std::isfinite(part.model.max_w),
                "a part's power runs from idle to a finite maximum", part.name);
    };
    std::ranges::for_each(parts.cpus, check);
    std::ranges::for_each(parts.gpus, check);
}

/// The table's columns choose the fit, as they do for `calibrate cpu` and `calibrate gpu`.
void measurements(const std::string& input) {
    table::Table rows(file_with(input), {.hints = {"watts*|power*|ActiveIdle"}});
    const auto fit = rows.find("ActiveIdle")         ? calibrate::fit_server_table
                     : rows.find("utilization.gpu*") ? calibrate::fit_gpu_log
                     : rows.find("cap*")             ? calibrate::fit_cap_sweep
                                                     : calibrate::fit_load_curve;
    check_parts(fit(rows, Value()).parts);
}

void catalogue(const std::string& input) {
    StandInHost host;
    hardware::Catalogue parts;
    for (const Value document : host.value(core::parse_documents("parts", input)).items())
        hardware::read_catalogue(document, parts);
    check_parts(parts);
}

std::vector<std::string> documents_as_json(const std::string& text) {
    const yaml::YamlFile file("objects", text);
    std::vector<std::string> documents;
    for (const yaml::Item document : file.documents())
        documents.push_back(core::to_json(core::Tree::copy_of(*yaml::ValueTree({&file, document, ""}).root().raw())));
    return documents;
}

void yaml_file(const std::string& input) {
    for (const std::string& json : documents_as_json(input)) {
        // YAML takes no key of over 1,024 characters.
        if (json.size() > 1000) continue;
        std::vector<std::string> again;
        accepts([&] { again = documents_as_json("[" + json + "]"); });
        require(again == std::vector{"[" + json + "]"}, "a document reads back from JSON", json);
    }
}

}  // namespace

std::vector<Target> reader_targets() {
    return {{"meter", meter_file},          {"llm-requests", requests}, {"faults", faults},
            {"llm-profiles", llm_profiles}, {"llm-runs", llm_runs},     {"measurements", measurements},
            {"catalogue", catalogue},       {"yaml-file", yaml_file}};
}

}  // namespace joulie::fuzz
