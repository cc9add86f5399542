#include "results/published_results.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>

#include <joulie/files.hpp>
#include <joulie/suggest.hpp>

#include "results/disk.hpp"

namespace joulie::core {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

/// Lists the files that are ours, one a line, so that no other is ever replaced.
constexpr const char* kManifest = ".joulie-results";
constexpr const char* kEarlierRuns = "earlier-runs";
/// The hidden folder for unfinished work.
constexpr const char* kWorkFolder = ".joulie-partial";

bool is_there(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }
bool is_folder(const fs::path& path) { return fs::is_directory(fs::symlink_status(path)); }

Names entries_of(const fs::path& folder) {
    Names names;
    for (const auto& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
    return names;
}

Names listed_in(const fs::path& folder) {
    Names files;
    std::ifstream manifest(folder / kManifest);
    for (std::string line; std::getline(manifest, line);) files.insert(line);
    return files;
}

std::string manifest_of(const Names& files) {
    std::string text;
    for (const std::string& file : files) text += file + "\n";
    return text;
}

/// The entries of `folder` that are, or lead to, one of `files`, but for the summary.
Names entries_with(const Names& files, const fs::path& folder) {
    Names tops;
    for (const std::string& file : files) tops.insert(file.substr(0, file.find('/')));
    Names entries = entries_of(folder);
    std::erase_if(entries, [&](const std::string& name) {
        return !tops.contains(name) || name == kSummaryFile || name == kManifest || name == kWorkFolder;
    });
    return entries;
}

/// A folder goes piece by piece if the target has one of its name, or if an overlay file system will not rename it.
void move_path(const fs::path& from, const fs::path& to) {
    if (!is_there(from)) return;
    std::error_code fault;
    fs::rename(from, to, fault);
    if (!fault) return;
    if (!is_folder(from) || (fault != std::errc::cross_device_link && fault != std::errc::directory_not_empty))
        throw std::runtime_error(fmt::format("cannot move {}: {}", from.string(), fault.message()));
    fs::create_directory(to);
    for (const std::string& inner : entries_of(from)) move_path(from / inner, to / inner);
    fs::remove(from);
}

void move_entry(const std::string& name, const fs::path& from, const fs::path& to) {
    move_path(from / name, to / name);
}

void remove_empty_folders_in(const fs::path& folder) {
    for (const std::string& name : entries_of(folder)) {
        if (!is_folder(folder / name)) continue;
        remove_empty_folders_in(folder / name);
        if (fs::is_empty(folder / name)) fs::remove(folder / name);
    }
}

}  // namespace

PublishedResults::PublishedResults(std::string path, Log& log)
    : log_(log),
      path_(std::move(path)),
      work_(fs::absolute(fs::path(path_) / kWorkFolder)),
      staging_(work_ + "/new"),
      aside_(work_ + "/old"),
      live_mark_(work_ + "/live"),
      lock_(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (lock_ < 0) throw InputError(fmt::format("{}: {}; give a results folder", path_, std::strerror(errno)));
    try {
        if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            throw InputError(path_ + ": another run is writing its results there; wait, or choose another folder");
        }
        if (!is_there(fs::path(aside_) / kManifest)) return;
        if (exist() && is_there(fs::path(path_) / kManifest)) {
            drop_earlier();
        } else {
            put_back();
            if (exist())
                log.info(path_ + ": a command was killed while it replaced these results; the earlier ones are back");
        }
    } catch (...) {
        close(lock_);
        throw;
    }
}

PublishedResults::~PublishedResults() { close(lock_); }

bool PublishedResults::exist() const {
    std::error_code unreadable;
    return fs::exists(fs::path(path_) / kSummaryFile, unreadable);
}

void PublishedResults::require_only_results() const {
    const Names ours = listed_in(path_);
    // Without a manifest any entry is foreign, and the folder may be far too large to walk.
    for (const std::string& file : ours.empty() ? entries_of(path_) : files_under(path_, kWorkFolder)) {
        if (ours.contains(file) || file == kWorkFolder || file == kManifest) continue;
        if (*fs::path(file).begin() == kEarlierRuns || *fs::path(file).begin() == kFailedRuns) continue;
        throw InputError(
            fmt::format("{}: it holds {}, which is not a result of ours, so it will not be overwritten; move that, or "
                        "choose another folder with --out",
                        path_, file));
    }
}

void PublishedResults::sync_work() const {
    sync_tree(work_);
    sync_path(path_);
}

/// What is aside may be the only copy of the earlier results. `staging` goes after the records of what in it is whole,
/// and the live mark goes last.
void PublishedResults::discard_work() const {
    if (is_live() && is_there(staging_)) keep_unfinished_rows();
    std::error_code ignored;
    for (const fs::directory_entry& found : fs::directory_iterator(work_, ignored)) {
        const fs::path& entry = found.path();
        if (entry != aside_ && entry != staging_ && entry != live_mark_) fs::remove_all(entry, ignored);
    }
    fs::remove_all(staging_, ignored);
    fs::remove(aside_, ignored);  // Only if it is empty, as is `work_`.
    if (!is_there(aside_)) fs::remove(live_mark_, ignored);
    fs::remove(work_, ignored);
}

void PublishedResults::mark_live() const { write_file(live_mark_, ""); }

void PublishedResults::unmark_live() const { fs::remove(live_mark_); }

bool PublishedResults::is_live() const { return is_there(live_mark_); }

/// A kill, a power cut or a full disk may have fallen within a row.
void PublishedResults::keep_unfinished_rows() const {
    bool has_rows = false;
    for (const std::string& name : files_under(staging_)) {
        const fs::path file = fs::path(staging_) / name;
        if (file.extension() == ".csv") fs::resize_file(file, WholeRows(file).bytes);
        has_rows = has_rows || (name != kScenarioFile && !fs::is_empty(file));
    }
    if (has_rows)
        log_.info("a live run did not finish; its rows are kept in " + keep(staging_, live_mark_, "-unfinished"));
}

std::string PublishedResults::keep(const std::string& folder, const std::string& dated, const char* suffix) const {
    const auto written = std::chrono::file_clock::to_sys(fs::last_write_time(dated));
    const std::tm utc = fmt::gmtime(std::chrono::system_clock::to_time_t(written));
    const fs::path parent = fs::path(path_) / kEarlierRuns;
    const std::string name = fmt::format("{:%Y-%m-%dT%H%M%S}Z{}", utc, suffix);
    fs::path target = parent / name;
    for (int copy = 2; is_there(target); ++copy) target = parent / fmt::format("{}-{}", name, copy);
    fs::create_directory(parent);
    move_path(folder, target);
    sync_path(parent);
    sync_path(path_);
    return target;
}

/// Whole entries move, so that it takes few steps and no room. The manifests tell a later process how far it came:
/// one is aside from the first step to the last, and the folder has none until all that is earlier has left.
void PublishedResults::replace() const {
    Names files = files_under(staging_);
    files.erase(kManifest);
    write_file(fs::path(staging_) / kManifest, manifest_of(files));
    remove_empty_folders_in(staging_);
    sync_tree(staging_);
    const Names arriving = entries_with(files, staging_);
    files.merge(listed_in(path_));
    const Names leaving = entries_with(files, path_);
    fs::remove_all(aside_);
    fs::create_directory(aside_);
    if (!is_there(fs::path(path_) / kManifest)) write_file(fs::path(path_) / kManifest, "");

    move_entry(kManifest, path_, aside_);
    try {
        move_entry(kSummaryFile, path_, aside_);
        for (const std::string& name : leaving) move_entry(name, path_, aside_);
        move_entry(kManifest, staging_, path_);
        for (const std::string& name : arriving) move_entry(name, staging_, path_);
        sync_path(path_);
        move_entry(kSummaryFile, staging_, path_);
    } catch (...) {
        put_back();
        throw;
    }
    try {
        drop_earlier();
    } catch (const std::exception& fault) {
        log_.warn(fmt::format("the new results are whole, but earlier ones remain in {}: {}", aside_, fault.what()));
    }
}

/// The steps of `replace` backwards, so this too can be killed and taken up again.
void PublishedResults::put_back() const {
    fs::create_directories(staging_);
    for (const std::string& name : entries_with(listed_in(path_), path_)) move_entry(name, path_, staging_);
    fs::remove(fs::path(path_) / kManifest);
    for (const std::string& name : entries_of(aside_)) {
        if (name != kSummaryFile && name != kManifest) move_entry(name, aside_, path_);
    }
    for (const char* name : {kSummaryFile, kManifest}) move_entry(name, aside_, path_);
    fs::remove(aside_);
}

/// Files that the user added while the run went on have left with the earlier results, and now return.
void PublishedResults::drop_earlier() const {
    sync_path(path_);
    discard_work();
    const bool kept = is_live() && is_there(fs::path(aside_) / kSummaryFile);
    const Names earlier = listed_in(aside_);
    for (const fs::path file : files_under(aside_, kWorkFolder)) {
        if (file == kManifest) continue;
        if (earlier.contains(file) || is_there(path_ / file)) {
            if (!kept) fs::remove(aside_ / file);
        } else {
            fs::create_directories((path_ / file).parent_path());
            fs::rename(aside_ / file, path_ / file);
        }
    }
    if (kept) log_.info("the earlier results are kept in " + keep(aside_, fs::path(aside_) / kSummaryFile, ""));
    fs::remove_all(aside_);
    discard_work();
}

/// The manifest changes first, so that the folder never holds a file that a run would take for someone else's.
void PublishedResults::add(const std::string& name, std::string_view text) const {
    if (name.empty() || name.starts_with('.') || name.find_first_of("/\n") != std::string::npos)
        throw std::runtime_error(quote(name) + " cannot name a file among the results");
    const fs::path target = fs::path(path_) / name;
    Names files = listed_in(path_);
    if (files.insert(name).second && is_there(target))
        throw InputError(target.string() +
                         " is not one of these results' files, so it will not be overwritten; move it");
    if (access(path_.c_str(), W_OK) != 0) {
        throw InputError(
            fmt::format("{}: cannot write {} there: {}; use a copy of the folder", path_, name, std::strerror(errno)));
    }
    const ScratchFolder drafts(work_);
    write_file(drafts.path() + "/" + name, text);
    write_file(drafts.path() + "/" + kManifest, manifest_of(files));
    sync_tree(drafts.path());
    for (const char* file : {kManifest, name.c_str()}) move_entry(file, drafts.path(), path_);
    sync_path(path_);
}

}  // namespace joulie::core
