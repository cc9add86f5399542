#include "llm_command.hpp"

#include <filesystem>
#include <joulie/files.hpp>
#include <joulie/format.hpp>
#include <map>
#include <set>
#include <sstream>

#include "lib/job-record/record_writer.hpp"
#include "llm_fit.hpp"
#include "measurements.hpp"

namespace joulie::calibrate {
namespace {

using trace::json_string;

constexpr std::string_view kSignature = "# Written by joulie-host calibrate llm.";
constexpr size_t kMaxRows = 100'000;
constexpr size_t kMinBatchSizes = 3;
/// The ML.ENERGY benchmark does not publish its prompts' length. This many tokens explain the gap between its mean and
/// its median time between tokens. The output length is about the middle of its models'.
constexpr double kAssumedPromptTokens = 200;
constexpr double kAssumedOutputTokens = 600;

using SeriesKey = std::tuple<std::string, std::string, int>;

std::map<SeriesKey, LlmSeries> read_series(const std::string& path) {
    Table table(path, {.hints = {"model", "joules_per_token", "tokens_per_s"}});
    const size_t model = table.column("model"), gpu = table.column("gpu"), gpus = table.column("gpus"),
                 batch = table.column("batch|batch_size"), joules = table.column("joules_per_token"),
                 tokens = table.column("tokens_per_s|tokens_per_second");
    const auto prompt = table.find("prompt_tokens"), output = table.find("output_tokens"),
               prompt_rate = table.find("prompt_tokens_per_s"), active = table.find("active_params_b"),
               total = table.find("total_params_b|params_b"), precision = table.find("precision");
    const auto number = [&](size_t column, double low, double high, const char* unit) {
        return within(table, column, table.number(column), low, high, unit);
    };
    const auto number_or = [&](std::optional<size_t> column, double otherwise, double low, double high,
                               const char* unit) {
        return column && !table.missing(*column) ? number(*column, low, high, unit) : otherwise;
    };

    std::map<SeriesKey, LlmSeries> all;
    for (size_t rows = 1; table.next(); ++rows) {
        if (rows > kMaxRows) table.fail("the limit is 100,000 rows; give the mean of each batch size");
        const auto count = static_cast<int>(
            within(table, gpus, static_cast<double>(table.integer(gpus)), 1, llm::kMaxGpusPerReplica, "GPUs"));
        LlmSeries& series = all[{table.name(model), table.name(gpu), count}];
        llm::ServingProfile& known = series.known;
        known.model = table.name(model);
        known.gpu = table.name(gpu);
        known.gpus = count;
        known.params_b = number_or(total, known.params_b, 1e-3, 1e5, "billion");
        known.active_params_b = number_or(active, known.params_b, 1e-3, 1e5, "billion");
        known.prompt_tokens_per_s = number_or(prompt_rate, known.prompt_tokens_per_s, 1, 1e9, "tokens a second");
        series.is_8_bit = precision && table.text(*precision).find('8') != std::string_view::npos;
        const LlmRun& run = series.runs.emplace_back(LlmRun{
            number(batch, 0.5, llm::kMaxBatch, "requests"), number(joules, 1e-5, 1e4, "J"),
            number(tokens, 0.1, 1e7, "tokens a second"), number_or(prompt, kAssumedPromptTokens, 0, 1e7, "tokens"),
            number_or(output, kAssumedOutputTokens, 1, 1e7, "tokens")});
        const double gpu_w = run.joules_per_token * run.tokens_per_s / count;
        if (gpu_w < 1 || gpu_w > 1e4) {
            table.fail(joules, "times tokens_per_s, this gives " + hardware::shown(gpu_w) +
                                   " W for each GPU; give joules, and the tokens of the whole replica");
        }
    }
    for (auto& [key, series] : all) std::ranges::stable_sort(series.runs, {}, &LlmRun::batch);
    return all;
}

std::string digits(double value, int count = 4) {
    if (std::isnan(value)) return "null";
    std::ostringstream text;
    text.precision(count);
    text << value;
    return trace::json_number(std::stod(text.str()));
}

/// It reads as YAML and as JSON alike.
std::string text_of(const llm::ServingProfile& profile) {
    const auto curve = [](const llm::StepCurve& of) {
        return "[" + digits(of.terms[0]) + ", " + digits(of.terms[1]) + ", " + digits(of.terms[2]) + "]";
    };
    std::ostringstream text;
    text << R"({"model": )" << json_string(profile.model) << R"(, "gpu": )" << json_string(profile.gpu);
    for (const auto& [key, value] : {std::pair{"gpus", static_cast<double>(profile.gpus)},
                                     {"params_b", profile.params_b},
                                     {"active_params_b", profile.active_params_b},
                                     {"prompt_tokens", profile.prompt_tokens},
                                     {"output_tokens", profile.output_tokens},
                                     {"prompt_tokens_per_s", profile.prompt_tokens_per_s},
                                     {"gpu_limit_w", profile.gpu_limit_w}}) {
        text << ", " << json_string(key) << ": " << digits(value);
    }
    if (profile.prompt_speed_is_measured) text << R"(, "prompt_speed_is_measured": true)";
    text << R"(, "max_batch": )" << profile.max_batch << R"(, "step_s": )" << curve(profile.step_s) << R"(, "step_j": )"
         << curve(profile.step_j) << "}";
    return text.str();
}

void require_replaceable(const std::vector<llm::ServingProfile>& profiles, const std::string& path, const Host& host) {
    namespace fs = std::filesystem;
    std::error_code unreadable;
    if (!fs::exists(path, unreadable) || (fs::is_regular_file(path) && fs::is_empty(path))) return;
    std::string start(kSignature.size(), '\0');
    if (fs::is_regular_file(path)) std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
    if (start != kSignature)
        throw InputError(path + ": it exists, and calibrate llm did not write it; choose another --out");
    std::set<SeriesKey> fitted;
    for (const llm::ServingProfile& profile : profiles) fitted.emplace(profile.model, profile.gpu, profile.gpus);
    for (const llm::ServingProfile& stored : llm::read_profiles(host, path)) {
        if (fitted.contains({stored.model, stored.gpu, stored.gpus})) continue;
        throw InputError(path + ": a profile of " + quote(stored.model) +
                         " would be lost; choose another --out, or delete this file");
    }
}

/// The file appears whole or not at all.
void write_profiles(const std::vector<llm::ServingProfile>& profiles, const std::string& source,
                    const std::string& path) {
    std::string text = std::string(kSignature) + "\nversion: 1\nsource: " + json_string(source) + "\nprofiles:\n";
    for (const llm::ServingProfile& profile : profiles) text += "  - " + text_of(profile) + "\n";
    replace_file(path, text);
}

std::string json_report(const std::vector<llm::ServingProfile>& profiles, const MeanError& energy,
                        const MeanError& time) {
    std::string list;
    for (const llm::ServingProfile& profile : profiles) list += (list.empty() ? "" : ", ") + text_of(profile);
    return R"({"energy_mape_pct": )" + digits(energy.pct()) + R"(, "time_mape_pct": )" + digits(time.pct()) +
           R"(, "points": )" + std::to_string(time.count()) +
           R"(, "method": "each batch size left out in turn", "profiles": [)" + list + "]}\n";
}

std::string text_report(const std::vector<llm::ServingProfile>& profiles, const MeanError& energy,
                        const MeanError& time) {
    TextRows rows{{"Model", "GPU", "GPUs", "Largest batch"}};
    for (const llm::ServingProfile& profile : profiles)
        rows.push_back({profile.model, profile.gpu, std::to_string(profile.gpus), std::to_string(profile.max_batch)});
    const std::string text = format_table(rows, "<<>") + "\n";
    if (time.count() == 0) return text + "The errors are unknown: they need four batch sizes of one model.\n";
    return text + "Errors on points that the fit did not see, with each batch size left out in turn:\n" +
           format_table({{"  Energy for each token", digits(energy.pct(), 3) + "%"},
                         {"  Time for each token", digits(time.pct(), 3) + "%"},
                         {"  Points", std::to_string(time.count())}},
                        "<");
}

}  // namespace

std::string calibrate_llm(const std::string& path, const Settings& options) {
    std::vector<llm::ServingProfile> profiles;
    MeanError energy;
    MeanError time;
    for (const auto& [key, series] : read_series(path)) {
        const size_t sizes = by_batch_size(series.runs).size();
        if (sizes < kMinBatchSizes) {
            options.host().warn("skipped " + quote(series.known.model) + " on " + std::to_string(series.known.gpus) +
                                " x " + series.known.gpu + ": it has fewer than three batch sizes");
            continue;
        }
        profiles.push_back(fit_profile(series));
        if (sizes > kMinBatchSizes) score_profile(series, energy, time);
    }
    if (profiles.empty())
        throw InputError(path + ": nothing to fit; measure three or more batch sizes of one model on the same GPUs");
    if (options["out"]) {
        const auto out = options.get<std::string>("out");
        require_replaceable(profiles, out, options.host());
        write_profiles(profiles, options.get("credit", std::filesystem::path(path).filename().string()), out);
    }
    return (options.get<bool>("json") ? json_report : text_report)(profiles, energy, time);
}

}  // namespace joulie::calibrate
