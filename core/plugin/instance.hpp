// An instance of a plugin: the only place where the host calls across the boundary.
#pragma once

#include <cstring>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

#include "plugin/environment.hpp"

namespace joulie::core {

/// A plugin has failed, and the files of its run are sound up to that moment.
class PluginFailure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class Instance {
public:
    /// A call that is under way. It costs a few stores, and the hook's name is looked up only when something fails.
    struct Call {
        const Instance* instance;
        Hook hook;
        const Call* outer;

        static inline constinit thread_local const Call* innermost = nullptr;
    };

    /// `entry` is a checked map with the key "plugin". Instances with different `stream`s draw different numbers.
    Instance(Environment& environment, const Kind& kind, const Tree& entry, uint64_t stream = 0);
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    ~Instance();

    const std::string& name() const { return name_; }
    const Library& library() const { return library_; }
    const Kind& kind() const { return kind_; }
    const joulie_factory& factory() const { return *table_->factory; }
    void* self() const { return self_; }
    const Environment& environment() const { return environment_; }
    const char* name_of(Hook hook) const;

    template <class Table>
    const Table& table() const {
        return *reinterpret_cast<const Table*>(table_);
    }

    /// Calls `function(self, arguments..., error)`, and throws what it reports under the plugin's name.
    template <class Function, class... Arguments>
    void call(Function function, Arguments... arguments) {
        enter(reinterpret_cast<Hook>(function), [&] { return function(self_, arguments..., &error_); });
    }

    /// For a callback from the plugin, which no exception may leave: what `body` throws ends the enclosing `call`.
    template <class Body>
    void handle_callback(Body&& body) noexcept {
        try {
            body();
        } catch (...) {
            if (!misuse_) misuse_ = std::current_exception();
        }
    }

    bool has_failed_callback() const { return bool(misuse_); }

    /// Stops the run because of something that the plugin returned.
    [[noreturn]] void report_error(const std::string& message) const;

private:
    template <class Body>
    void enter(Hook hook, Body body) {
        const Call call{this, hook, Call::innermost};
        Call::innermost = &call;
        joulie_status status = JOULIE_FAILED;
        try {
            status = body();
        } catch (...) {
            note_escape();
        }
        Call::innermost = call.outer;
        last_hook_ = hook;
        if (status != JOULIE_OK || misuse_) raise(status);
    }

    std::string whereabouts() const;
    void offer_services();
    RunInputs* inputs() const;
    void set_cell(uint32_t column, uint32_t row, double number, const char* text);
    void note_escape();
    [[noreturn]] void raise(joulie_status status);
    const void* keep(std::shared_ptr<const void> object);
    static joulie_status share(void* context, const char* key, joulie_status (*make)(void*, joulie_shared*),
                               void* maker, const void** object, const joulie_error* error);

    Environment& environment_;
    const Kind& kind_;
    const Library& library_;
    const joulie_table* table_;
    std::string name_;
    uint64_t stream_;
    Document settings_;
    joulie_host host_ = sized<joulie_host>();
    joulie_error error_ = sized<joulie_error>();
    std::string message_;
    std::exception_ptr misuse_;
    std::mutex kept_mutex_;
    std::list<std::shared_ptr<const void>> kept_;  ///< These are its parsed documents and its shared objects.
    void* self_ = nullptr;
    Hook last_hook_ = nullptr;  ///< This is the one that returned last.
};

/// Copies as much of a sized struct as both sides know. `to` keeps its own size.
template <class Struct>
void copy_sized(const Struct& from, Struct& to, size_t from_size = sizeof(Struct)) {
    const uint32_t size = to.size;
    std::memcpy(&to, &from, std::min<size_t>(size, from_size));
    to.size = size;
}

/// Gives a struct that a plugin has made, with `defaults` for the fields that the plugin is too old to know.
template <class Struct>
Struct completed(const Struct& given, Struct defaults) {
    copy_sized(given, defaults, given.size);
    return defaults;
}

/// An instance with its table's type.
template <class Table>
class InstanceOf : public Instance {
public:
    using Instance::Instance;
    const Table* operator->() const { return &table<Table>(); }
};

}  // namespace joulie::core
