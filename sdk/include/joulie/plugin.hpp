// The base of every kind, and the macro that exports classes as a plugin.
#pragma once

#include <cstring>
#include <type_traits>

#include "c/plugin.h"
#include "host.hpp"
#include "parameters.hpp"

namespace joulie {

/// A plugin class derives from one kind, and has a constructor that takes `const Settings&` or nothing.
/// It reports bad input by throwing `InputError`.
class Plugin {
public:
    Plugin() = default;
    Plugin(const Plugin&) = delete;
    Plugin& operator=(const Plugin&) = delete;
    virtual ~Plugin() = default;

    static void declare(Parameters& /*parameters*/) {}

    /// Fills the plugin's map in summary.json, when the run ends.
    virtual void summarize(Time /*end*/, Writer& /*out*/) {}

    /// For live sinks. Must change no result.
    virtual void metrics(Metrics& /*out*/) {}
};

namespace detail {

template <class T>
T& self(void* instance) {
    return *static_cast<T*>(instance);
}

/// Whether two member pointers name different classes' functions. The host skips a hook that is not overridden.
template <class Own, class Base>
constexpr bool overrides(Own /*own*/, Base /*base*/) {
    return !std::is_same_v<Own, Base>;
}

template <void (*Declare)(Parameters&)>
Parameters declared() {
    Parameters parameters;
    Declare(parameters);
    return parameters;
}

/// A table for `T` that has only its size and factory set. Call it once for each `T`.
template <class Table, class T>
Table table_for() {
    static Parameters parameters = declared<T::declare>();
    static auto factory = sized<joulie_factory>();
    factory.help = parameters.help().c_str();
    factory.parameters = parameters.raw();
    factory.create = [](const joulie_host* host, const joulie_settings* settings, void** instance,
                        const joulie_error* error) {
        return guard(error, [&] {
            if constexpr (std::is_constructible_v<T, const Settings&>) {
                *instance = new T(Settings(host, settings->value));
            } else {
                *instance = new T();
            }
        });
    };
    factory.destroy = [](void* instance) { delete static_cast<T*>(instance); };
    factory.summarize = [](void* instance, Time end, const joulie_writer* out, const joulie_error* error) {
        Writer writer(out);
        return guard(error, [&] { self<T>(instance).summarize(end, writer); });
    };
    factory.metrics = [](void* instance, const joulie_metrics* out, const joulie_error* error) {
        Metrics metrics(out);
        return guard(error, [&] { self<T>(instance).metrics(metrics); });
    };
    auto table = sized<Table>();
    table.factory = &factory;
    return table;
}

template <class T>
const void* table_of() {
    static const auto table = T::template make_table<T>();
    return &table;
}

template <class... Kinds>
const void* find_table(const char* id) noexcept {
    const void* table = nullptr;
    ((table = std::strcmp(id, Kinds::kId) == 0 ? table_of<Kinds>() : table), ...);
    return table;
}

}  // namespace detail
}  // namespace joulie

/// Exports one class for each kind that the plugin offers.
#define JOULIE_PLUGIN(name, version, ...)                                                                             \
    extern "C" const joulie_descriptor* joulie_plugin() {                                                             \
        static const joulie_descriptor descriptor{sizeof(joulie_descriptor), JOULIE_INTERFACE_VERSION, name, version, \
                                                  joulie::detail::find_table<__VA_ARGS__>};                           \
        return &descriptor;                                                                                           \
    }

/// On a function that loops over columns: builds it for AVX2 too, and picks at load time.
/// Sanitizers and profiling start too late for that. The second adds AVX-512, which gives the same bits as the
/// others only under -ffp-contract=off. Such a function must not throw: GCC would end the process.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(JOULIE_PROFILING)
#define JOULIE_VECTORISED __attribute__((target_clones("avx2", "default")))
#define JOULIE_VECTORISED_WIDE __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define JOULIE_VECTORISED __attribute__((noinline))
#define JOULIE_VECTORISED_WIDE __attribute__((noinline))
#endif
