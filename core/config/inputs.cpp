#include "config/inputs.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "config/formats.hpp"

namespace joulie::core {
namespace {

namespace fs = std::filesystem;

/// A tool may set the time of modification back, as `cp -p` does, but not the time of the inode's last change.
std::map<std::string, std::string> stamps_at(const std::string& path) {
    std::map<std::string, std::string> stamps;
    for (const std::string& file : files_at(path)) {
        struct stat status {};
        if (stat(file.c_str(), &status) != 0) continue;
        stamps[file] = fmt::format("{} {} {}.{} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                                   status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    }
    return stamps;
}

uint64_t bytes_of(const Tree& tree) {
    uint64_t bytes = sizeof(Tree) + sizeof(joulie_value) + tree.text.size() + tree.place.size() + tree.folder.size();
    for (const Tree& item : tree.items) bytes += bytes_of(item);
    return bytes;
}

}  // namespace

InputHashes::Input::Input(const std::string& path) : stamps(stamps_at(path)), hashing(path) {}

InputHashes::InputHashes(std::set<std::string> named, std::string own_folder)
    : named_(std::move(named)), own_folder_(std::move(own_folder)) {
    for (const std::string& path : named_) input_at(path);
}

void InputHashes::add_reader(const std::string& path) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(input_at(path).has_reader, true) && fs::is_fifo(path))
        throw InputChanged(path + ": a pipe can be read only once, and this study reads it again; save it to a file");
}

void InputHashes::show(const std::string& path, uint64_t offset, std::string_view bytes) {
    const std::lock_guard lock(mutex_);
    const auto found = inputs_.find(path);
    if (found != inputs_.end() && found->second.hash.empty()) found->second.hashing.show(offset, bytes);
}

void InputHashes::check(const std::string& path, const Input& input) {
    std::vector<Stamps::value_type> changed;
    std::ranges::set_symmetric_difference(input.stamps, stamps_at(path), std::back_inserter(changed));
    if (changed.empty()) return;
    throw InputChanged(changed.front().first +
                       ": it changed during the study, whose runs must all read the same version; give the command "
                       "again, on a copy if the file keeps changing");
}

void InputHashes::require_unchanged(const std::string& path) {
    const std::lock_guard lock(mutex_);
    check(path, input_at(path));
}

std::string InputHashes::checked_hash(const std::string& path) {
    const std::lock_guard lock(mutex_);
    Input& input = input_at(path);
    if (input.hash.empty()) input.hash = input.hashing.finish();
    check(path, input);
    return input.hash;
}

std::map<std::string, std::string> InputHashes::all() {
    const std::lock_guard lock(mutex_);
    std::map<std::string, std::string> hashes;
    for (auto& [path, input] : inputs_) {
        if (input.hash.empty()) {
            input.hash = input.hashing.finish();
            check(path, input);
        }
        if (is_named(path) || !path.starts_with(own_folder_ + "/")) hashes[path] = input.hash;
    }
    return hashes;
}

RunInputs::RunInputs(InputHashes& study, const Tree& config) : study_(study) { add_named_in(config); }

void RunInputs::add_named_in(const Tree& tree) {
    if (study_.is_named(tree.text)) add(tree.text);
    for (const Tree& item : tree.items) add_named_in(item);
}

void RunInputs::add(const std::string& path) {
    const std::lock_guard lock(mutex_);
    added_.push_back(path);
    // A folder may have been named with a slash at its end.
    const std::string folder = fs::path(path).parent_path();
    const bool covered_by_folder = !study_.is_named(path) && (paths_.contains(folder) || paths_.contains(folder + "/"));
    if (!covered_by_folder && paths_.insert(path).second) study_.add_reader(path);
}

void RunInputs::show(const std::string& path, uint64_t offset, std::string_view bytes) {
    if (offset == 0) add(path);
    study_.show(path, offset, bytes);
}

std::shared_ptr<const void> RunInputs::share(const std::string& key, const std::function<SharedObject()>& make) {
    const auto object = study_.shared->get(key, [&] {
        std::unique_lock lock(mutex_);
        const auto first = std::ssize(added_);
        lock.unlock();
        SharedObject made = make();
        lock.lock();
        made.inputs.assign(added_.begin() + first, added_.end());
        return made;
    });
    for (const std::string& path : object->inputs) add(path);
    return {object, object->value.get()};
}

std::shared_ptr<const Document> RunInputs::documents(const std::string& path) {
    add(path);
    if (!shares()) return std::make_shared<Document>(read_documents(path));
    return std::static_pointer_cast<const Document>(share(path, [&] {
        const auto document = std::make_shared<Document>(read_documents(path));
        return SharedObject{document, bytes_of(document->tree())};
    }));
}

void RunInputs::read_again() {
    const std::lock_guard lock(mutex_);
    for (const std::string& path : paths_) study_.add_reader(path);
}

void RunInputs::require_unchanged() {
    const std::lock_guard lock(mutex_);
    for (const std::string& path : paths_) study_.require_unchanged(path);
}

Tree RunInputs::checked_hashes() {
    const std::lock_guard lock(mutex_);
    Tree hashes = Tree::map();
    for (const std::string& path : paths_) hashes.set(path, study_.checked_hash(path));
    return hashes;
}

}  // namespace joulie::core
