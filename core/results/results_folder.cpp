#include "results/results_folder.hpp"

#include <fmt/core.h>

#include <joulie/files.hpp>

#include "config/formats.hpp"
#include "config/hashes.hpp"

namespace joulie::core {
namespace {

namespace fs = std::filesystem;

/// True if the folder is new.
bool make_writable_folder(const std::string& path) {
    std::error_code fault;
    const bool created = fs::create_directories(path, fault);
    if (!fault && access(path.c_str(), R_OK | W_OK | X_OK) == 0) return created;
    throw InputError(fmt::format("{}: cannot write results there: {}; choose another folder with --out", path,
                                 fault ? fault.message() : std::strerror(errno)));
}

bool has_files(const std::string& folder) { return fs::exists(folder) && !fs::is_empty(folder); }

Tree sizes_under(const fs::path& folder) {
    Tree sizes = Tree::map();
    if (!fs::exists(folder)) return sizes;
    for (const std::string& name : files_under(folder)) sizes.set_count(name, fs::file_size(folder / name));
    return sizes;
}

}  // namespace

std::string ResultsFolder::default_path(const std::string& scenario_name) {
    std::string name = scenario_name.substr(0, 100);
    std::ranges::replace_if(
        name, [](unsigned char c) { return c == '/' || c <= ' '; }, '-');
    return "results/" + (name.empty() || name.starts_with('.') ? "scenario" + name : name);
}

ResultsFolder::ResultsFolder(const std::string& path, Log& log, std::function<std::string()> fingerprint)
    : log_(log), created_(make_writable_folder(path)), results_(path, log), fingerprint_(std::move(fingerprint)) {
    results_.require_only_results();
    resumed_ = fingerprint_ && fs::exists(results_.work()) && has_files(ended());
    if (!resumed_) {
        if (fs::exists(staging()) && !results_.is_live())
            log.info(path + ": a command did not finish there; its unfinished files are discarded");
        results_.discard_work();
    }
    fs::create_directories(staging());
}

const std::string& ResultsFolder::ended() const {
    const std::lock_guard lock(mutex_);
    if (ended_.empty()) ended_ = results_.work() + "/ended-" + (fingerprint_ ? fingerprint_() : "");
    return ended_;
}

ResultsFolder::~ResultsFolder() try {
    if (published_) return;
    if (!has_files(ended_)) results_.discard_work();
    if (holds_results()) log_.info("the earlier results in " + path() + " stay as they are");
    if (created_ && fs::is_empty(path())) fs::remove(path());
} catch (const std::exception&) {
    return;  // The fault that ended the study is the one to report, and the next command clears up.
}

std::string ResultsFolder::begin_run(const std::string& run) const {
    fs::create_directories(ended());
    discard_run(run);
    fs::create_directories(fs::path(staging()) / run);
    return fs::path(staging()) / run;
}

void ResultsFolder::discard_run(const std::string& run) const {
    if (resumed_) fs::remove(fs::path(ended()) / hash_of_text(run));
    fs::remove_all(fs::path(staging()) / run);
}

void ResultsFolder::keep_failed_run(const std::string& run) const {
    const fs::path from = fs::path(staging()) / run;
    const fs::path to = fs::path(path()) / kFailedRuns / run;
    if (!has_files(from)) return;
    fs::remove_all(to);
    fs::create_directories(to.parent_path());
    fs::rename(from, to);
    const auto holds_events = [](const std::string& file) { return file.starts_with("events"); };
    log_.info(fmt::format(
        "run {}: its files up to the failure are in {}{}", run, to.string(),
        std::ranges::any_of(files_under(to), holds_events) ? "" : "; a sink with `events: true` adds its events"));
}

/// Waiting for the disk after each run would slow a study of small runs. So a power cut may leave the record without
/// all of the run's bytes, and the sizes show that.
void ResultsFolder::end_run(const std::string& run, EndedRun result) const {
    Tree record;
    record.set("summary", std::move(result.summary));
    record.set("inputs", std::move(result.inputs));
    record.set("sizes", sizes_under(fs::path(staging()) / run));
    // What is left of an earlier failure would now mislead.
    std::error_code absent;
    fs::path failed = fs::path(kFailedRuns) / run;
    if (fs::is_directory(path() / failed, absent)) {
        fs::remove_all(path() / failed, absent);
        while (!(failed = failed.parent_path()).empty()) fs::remove(path() / failed, absent);
    }
    const std::string draft = run + "/.summary";
    write(draft, to_json(record));
    fs::rename(fs::path(staging()) / draft, fs::path(ended()) / hash_of_text(run));
}

std::optional<EndedRun> ResultsFolder::ended_run(const std::string& run) const try {
    if (!resumed_) return std::nullopt;
    Tree record = read_document(fs::path(ended()) / hash_of_text(run));
    if (to_json(record["sizes"]) != to_json(sizes_under(fs::path(staging()) / run))) return std::nullopt;
    return EndedRun{record.take("summary"), record.take("inputs")};
} catch (const InputError&) {
    return std::nullopt;  // There is no record, or only part of one.
}

void ResultsFolder::write(const std::string& name, const std::string& text) const {
    write_file(fs::path(staging()) / name, text);
}

void ResultsFolder::publish() {
    results_.replace();
    published_ = true;
}

}  // namespace joulie::core
