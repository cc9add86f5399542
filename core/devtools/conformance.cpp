#include "devtools/conformance.hpp"

#include <fmt/core.h>

#include <joulie/files.hpp>

#include "config/formats.hpp"
#include "devtools/child.hpp"
#include "devtools/declarations.hpp"
#include "plugin/bundle.hpp"

namespace joulie::core {
namespace {

namespace fs = std::filesystem;

class Suite {
public:
    Suite(std::string file, const Registry& path, const Example& example, double timeout_s)
        : file_(std::move(file)), path_(path), example_(example), timeout_s_(timeout_s) {}

    std::string findings;  ///< A line for each, under the plugin's name.
    std::string unmet;     ///< Likewise, where it refused its settings.

    void run() {
        fmt::print("{}\n", file_);
        const ChildOutcome loaded = in_child([&] { return identify(Library(file_, 0)); });
        if (loaded.status != ChildOutcome::kPassed) return void(report("interface", loaded));
        const Tree identity = parse_value(file_, loaded.text);
        who_ = "plugin " + quote(identity["name"].text);
        report("interface", {ChildOutcome::kPassed, who_ + ", " + identity["says"].text});
        report("exports", in_child([&] { return check_exports(file_); }));
        for (const Kind* kind : all_kinds()) {
            if (identity["kinds"][kind->name]) check_kind(*kind);
        }
    }

private:
    static std::string identify(const Library& library) {
        Tree identity;
        identity.set("says", check_descriptor(library));
        identity.set("name", library.name());
        Tree& kinds = identity.set("kinds", Tree::map());
        for (const Kind* kind : library.kinds()) kinds.set(kind->name, kind->id);
        return to_json(identity);
    }

    /// A step that fails ends its kind's steps, since the later ones would only fail in the same way.
    void check_kind(const Kind& kind) {
        const auto title = [&](const char* step) { return fmt::format("{}: {}", kind.name, step); };
        const auto on_trial = [&](auto step, const auto&... arguments) {
            return in_child([&] {
                const Registry registry(file_, path_);
                Trial trial(registry, kind, example_);
                return (trial.*step)(arguments...);
            });
        };
        const ChildOutcome declared = in_child([&] {
            const Registry registry(file_, path_);
            return check_parameters(registry, registry.libraries().front(), kind);
        });
        if (!report(title("parameters"), declared) || !report(title("starts"), on_trial(&Trial::create), true)) return;
        if (!Trial::plays(kind)) return void(report(title("two instances"), on_trial(&Trial::create_twice)));
        if (&kind == &kHardware && !report(title("power model"), on_trial(&Trial::sweep))) return;

        const ChildOutcome alone = on_trial(&Trial::play);
        if (!report(title("runs"),
                    alone.status == ChildOutcome::kPassed ? ChildOutcome{ChildOutcome::kPassed, ""} : alone))
            return;
        report(title("determinism"), on_trial(&Trial::repeat, alone.text));
        report(title("two instances"), on_trial(&Trial::play_beside_another, alone.text));
    }

    ChildOutcome in_child(const std::function<std::string()>& body) const {
        const ScratchFolder folder(fs::absolute(fs::temp_directory_path()));
        return run_in_child(folder.path(), timeout_s_, body);
    }

    bool report(const std::string& step, const ChildOutcome& outcome, bool may_want_settings = false) {
        const bool passed = outcome.status == ChildOutcome::kPassed;
        const bool wants_settings = may_want_settings && outcome.status == ChildOutcome::kRefusedInput;
        const std::string first_line = outcome.text.substr(0, outcome.text.find('\n'));
        fmt::print("  {:<4}  {}{}{}\n",
                   passed           ? "ok"
                   : wants_settings ? "stop"
                                    : "FAIL",
                   step, first_line.empty() ? "" : ": ", first_line);
        if (passed) return true;
        const bool named = outcome.text.find(who_) != std::string::npos;
        (wants_settings ? unmet : findings) += fmt::format("{}{}\n", named ? "" : who_ + ": ", outcome.text);
        return false;
    }

    std::string file_;
    std::string who_ = file_;
    const Registry& path_;
    const Example& example_;
    double timeout_s_;
};

std::vector<std::string> shared_objects_of(const std::string& given) {
    if (!fs::exists(given)) throw InputError(given + ": there is no such file; give the path of a plugin's .so file");
    const std::string path = fs::canonical(fs::absolute(given).parent_path()) / fs::path(given).filename();
    if (!fs::is_directory(path) && !is_bundle(path)) return {path};
    std::vector<std::string> files = shared_objects_in(fs::canonical(is_bundle(path) ? open_bundle(path) : path));
    if (files.empty()) throw InputError(given + ": it holds no .so file");
    return files;
}

}  // namespace

void check_plugins(const std::vector<std::string>& files, const Registry& path, const Example& example,
                   double timeout_s) {
    std::vector<std::string> all;
    for (const std::string& given : files) std::ranges::copy(shared_objects_of(given), std::back_inserter(all));
    std::string findings;
    std::string unmet;
    for (const std::string& file : all) {
        Suite suite(file, path, example, timeout_s);
        suite.run();
        findings += suite.findings;
        unmet += suite.unmet;
    }
    if (!findings.empty()) throw std::runtime_error(findings + unmet);
    if (!unmet.empty()) throw InputError(unmet);
    fmt::print("Every check passed.\n");
}

}  // namespace joulie::core
