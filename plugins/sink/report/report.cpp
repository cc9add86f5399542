// The sink and the command, which write the same page for the same results.

#include <fmt/core.h>

#include <filesystem>
#include <joulie/command.hpp>
#include <joulie/files.hpp>
#include <joulie/sink.hpp>
#include <optional>

#include "lib/csv-file/csv_file.hpp"
#include "views.hpp"

namespace joulie::report {
namespace {

namespace fs = std::filesystem;

constexpr const char* kReport = "report.html";

class ReportCommand : public Command {
public:
    static constexpr const char* kUsage = "DIR";

    static void declare(Parameters& parameters) {
        parameters.about("Writes report.html, one page that opens offline, into a results folder.");
    }
    explicit ReportCommand(const Settings& settings) : host_(settings.host()) {}

    void run(const CommandHost& host, const std::vector<std::string>& arguments) override {
        if (arguments.size() != 1) throw InputError("give one results folder, as in: joulie-host report results/mixed");
        const std::string& folder = arguments[0];
        host.hold_results(folder);
        host.add_result(folder, kReport, page(Study(host_, folder)));
        fmt::print("The report is {}\n", (fs::path(folder) / kReport).string());
    }

private:
    Host host_;
};

class ReportSink : public Sink {
public:
    static void declare(Parameters& parameters) {
        parameters.about(
            "Writes report.html, one page that opens offline, when every run has ended.\n"
            "Without the csv sink, it keeps each run's samples in power.csv.");
    }
    explicit ReportSink(const Settings& settings) : host_(settings.host()) {}

    void start(Run run) override {
        directory_ = run.raw().directory != nullptr ? run.raw().directory : "";
        run_ = run;
        for (const uint32_t column : run.columns(JOULIE_SAMPLE_COLUMN)) {
            if (std::string_view(run.column(column).name) != "platform_power_w") columns_.push_back(column);
        }
    }

    void sample(const Sample& sample) override {
        // By the first sample every sink has started, so the csv sink's file is there if it ever will be.
        if (!std::exchange(sampled_, true) && run_ && !directory_.empty() &&
            !fs::exists(directory_ + "/timeseries.csv")) {
            samples_.emplace(directory_ + "/power.csv");
            samples_->text("elapsed_sec").text("it_power_w").text("facility_power_w");
            for (const uint32_t column : columns_) samples_->text(run_->column(column).name);
            samples_->end_row();
        }
        if (!samples_ || !run_) return;
        samples_->seconds(sample.time).number(sample.it_power_w).number(sample.facility_power_w);
        for (const uint32_t column : columns_) samples_->number(run_->cell(column, 0).number);
        samples_->end_row();
    }

    void flush() override {
        if (samples_) samples_->flush();
    }

    void finish() override {
        if (samples_) samples_->close();
    }

    void conclude(const std::string& directory) override {
        write_file(fs::path(directory) / kReport, page(Study(host_, directory)));
    }

private:
    Host host_;
    std::string directory_;
    std::optional<Run> run_;
    std::vector<uint32_t> columns_;
    bool sampled_ = false;
    std::optional<csv::CsvFile> samples_;
};

}  // namespace
}  // namespace joulie::report

JOULIE_PLUGIN("report", "1.0.0", joulie::report::ReportSink, joulie::report::ReportCommand)
