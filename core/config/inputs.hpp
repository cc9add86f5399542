// The files that a study reads. Each has one hash, and the study stops if one changes under it.
#pragma once

#include <joulie/error.hpp>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "config/hashes.hpp"
#include "config/shared_objects.hpp"
#include "config/tree.hpp"

namespace joulie::core {

/// Runs would read different versions of an input.
class InputChanged : public InputError {
public:
    using InputError::InputError;
};

/// The inputs of a whole study. Any thread may call.
class InputHashes {
public:
    /// `named` are the scenario's own paths. The files in `own_folder` come with the host, and `all` leaves them out.
    InputHashes(std::set<std::string> named, std::string own_folder);

    bool is_named(const std::string& path) const { return named_.contains(path); }

    /// A run calls this once before it reads the path. Throws `InputChanged` for a pipe that another run has read.
    void add_reader(const std::string& path);
    /// As `PathHash::show`.
    void show(const std::string& path, uint64_t offset, std::string_view bytes);

    /// Throws `InputChanged` if the path has changed since the study first met it.
    void require_unchanged(const std::string& path);
    /// The same, once it has the hash.
    std::string checked_hash(const std::string& path);
    /// Each path with its hash. Only those that had no hash yet are checked.
    std::map<std::string, std::string> all();

    /// A study of several runs sets this before the first. A single run would only lose memory by it.
    std::optional<SharedObjects> shared;

private:
    /// For each file, text that differs once it is written to or replaced.
    using Stamps = std::map<std::string, std::string>;

    struct Input {
        explicit Input(const std::string& path);

        Stamps stamps;
        PathHash hashing;
        std::string hash;  ///< Empty until it is asked for.
        bool has_reader = false;
    };

    Input& input_at(const std::string& path) { return inputs_.try_emplace(path, path).first->second; }
    static void check(const std::string& path, const Input& input);

    std::set<std::string> named_;
    std::string own_folder_;
    std::mutex mutex_;
    std::map<std::string, Input> inputs_;
};

/// The inputs of one run: those that its variant names, and those that its plugins come to read. Any thread may call.
class RunInputs {
public:
    RunInputs(InputHashes& study, const Tree& config);

    /// Call it before the path is read.
    void add(const std::string& path);
    void show(const std::string& path, uint64_t offset, std::string_view bytes);

    bool shares() const { return study_.shared.has_value(); }
    /// As `SharedObjects::get`, if the study `shares`. What `make` adds is an input of each run that gets the object.
    std::shared_ptr<const void> share(const std::string& key, const std::function<SharedObject()>& make);
    /// As `read_documents`, but a study reads each file once.
    std::shared_ptr<const Document> documents(const std::string& path);

    /// Call it before the run is played a second time.
    void read_again();

    void require_unchanged();
    /// A map from each path to its `checked_hash`.
    Tree checked_hashes();

private:
    void add_named_in(const Tree& tree);

    InputHashes& study_;
    std::mutex mutex_;
    std::set<std::string> paths_;
    std::vector<std::string> added_;  ///< In order, with repeats.
};

}  // namespace joulie::core
