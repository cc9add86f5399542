#include <algorithm>
#include <filesystem>
#include <joulie/text.hpp>
#include <joulie/units.hpp>

#include "lib/job-record/record_parser.hpp"
#include "lib/job-spool/shared_trace.hpp"
#include "lib/table/lines.hpp"

namespace {

using joulie::table::Lines;

/// `path` itself, or the traces in that folder in order of name.
std::vector<std::string> trace_files(const std::string& path) {
    if (!std::filesystem::is_directory(path)) return {path};
    std::vector<std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
        const std::string name = joulie::lower_case(entry.path().filename().string());
        if (name[0] != '.' && (name.ends_with(".jsonl") || name.ends_with(".jsonl.gz"))) files.push_back(entry.path());
    }
    if (files.empty()) throw joulie::InputError(path + ": the folder holds no .jsonl or .jsonl.gz file");
    std::sort(files.begin(), files.end());
    return files;
}

bool is_record(std::string_view line) {
    if (line.starts_with('{')) return true;
    line = joulie::trim(line);
    return !line.empty() && !line.starts_with('#');
}

bool lacks_utilization(const joulie::Job& job) {
    return (job.assumed & (JOULIE_CPU_READING | JOULIE_GPU_READING)) != 0 ||
           (job.cpu_units > 0 && job.cpu_utilization == JOULIE_UNSET) ||
           (job.gpu_units > 0 && job.gpu_utilization == JOULIE_UNSET);
}

class Jsonl : public joulie::trace::SpooledSource {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about("Replays a trace in Joulie's JSON Lines format, which need not be sorted.");
        parameters.required<joulie::Path>("path", "A file, which may be gzipped, or a folder of .jsonl files");
        parameters.optional<joulie::Map>(
            "profiles", "Workload profiles by name, such as {train: {gpuIntensity: high}}; these beat the trace's own");
        parameters.optional<joulie::List>("ignore_keys",
                                          "Keys of the records to pass over, though they look like ours");
        declare_window(parameters);
    }

    explicit Jsonl(const joulie::Settings& settings)
        : SpooledSource(settings),
          files_(trace_files(settings.get<std::string>("path"))),
          parser_(
              [this, host = settings.host()](const std::string& text) { host.warn(reading_->place() + ": " + text); }) {
        parser_.define_profiles(settings["profiles"]);
        parser_.ignore_keys(settings["ignore_keys"]);
        each_record([&](std::string_view record) { attempt([&] { read(record); }); });
        if (problem_count_ == 0 || has_jobs_) attempt([&] { finish(); });
        if (problem_count_ > 0) throw joulie::InputError(problems_);
    }

    double start_unix_s() const override { return parser_.start_unix_s() + window_start_s(); }

    const char* assumption() const {
        return assumes_utilization_ ? "the utilisation of jobs whose trace lacks it" : nullptr;
    }

private:
    /// Keeps the first few faults, so that the user can mend them in one go. Another encoding is one fault of the file.
    template <class Step>
    void attempt(Step step) {
        constexpr int kMostProblems = 10;
        try {
            step();
        } catch (const joulie::InputError& fault) {
            problems_ += (problems_.empty() ? "" : "\n") + std::string(fault.what());
            if (++problem_count_ == kMostProblems || problems_.ends_with(joulie::kNotUtf8))
                throw joulie::InputError(problems_);
        }
    }

    template <class Visit>
    void each_record(Visit visit) {
        const Lines* const outer = reading_;
        for (const std::string& file : files_) {
            Lines lines(file, host());
            reading_ = &lines;
            for (std::string_view line; lines.next(line);) {
                if (is_record(line)) visit(line);
            }
        }
        reading_ = outer;
    }

    void read(std::string_view record) {
        joulie::Job job = default_;
        try {
            if (!parser_.parse_padded(record, job)) return;
        } catch (const joulie::trace::UnknownProfile& fault) {
            if (knows_all_profiles_) reading_->fail(fault.what());
            collect_profiles();
            return read(record);
        } catch (const joulie::InputError& fault) {
            reading_->fail(fault.what());
        }
        job.file = reading_->path().c_str();
        job.line = reading_->number();
        add(job);
        has_jobs_ = true;
        assumes_utilization_ = assumes_utilization_ || lacks_utilization(job);
    }

    /// An extra pass, which only a trace that uses a profile before defining it pays for.
    void collect_profiles() {
        knows_all_profiles_ = true;
        each_record([&](std::string_view record) {
            try {
                parser_.note_profile(record);
            } catch (const joulie::InputError&) {
                // The main pass reports this line.
            }
        });
    }

    joulie::Job default_ = joulie::default_job();  // copying is faster than making it
    std::vector<std::string> files_;
    joulie::trace::RecordParser parser_;
    const Lines* reading_ = nullptr;
    bool knows_all_profiles_ = false;
    bool has_jobs_ = false;
    bool assumes_utilization_ = false;
    std::string problems_;
    int problem_count_ = 0;
};

}  // namespace

JOULIE_PLUGIN("jsonl", "1.0.0", joulie::trace::SharedTrace<Jsonl>)
