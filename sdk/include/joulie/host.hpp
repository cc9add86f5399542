// What the host does for any plugin. See c/host.h.
#pragma once

#include <exception>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "c/plugin.h"
#include "value.hpp"

namespace joulie {

inline constexpr uint32_t kNone = JOULIE_NONE;

/// A published column. A row is 0 for a sample, a pod's slot for a job, and a node's index for a node.
class Column {
public:
    Column(const joulie_host* host, uint32_t id) : host_(host), id_(id) {}
    void set(uint32_t row, double value) const { host_->set_number(host_->context, id_, row, value); }
    void set(uint32_t row, const std::string& text) const { host_->set_text(host_->context, id_, row, text.c_str()); }

private:
    const joulie_host* host_;
    uint32_t id_;
};

/// Cheap to copy, and valid for as long as the instance is.
class Host {
public:
    explicit Host(const joulie_host* host) : host_(host) {}

    std::string plugin_dir() const { return host_->plugin_dir; }
    std::vector<std::string> plugin_path() const { return strings_of(host_->plugin_path); }
    double start_unix_s() const { return host_->start_unix_s; }
    Duration duration() const { return host_->duration; }
    uint64_t random_seed(const char* purpose) const { return host_->random_seed(host_->context, purpose); }

    bool wants_debug() const { return host_->wants_debug(host_->context) != 0; }
    void debug(const std::string& text) const { host_->log(host_->context, JOULIE_LOG_DEBUG, text.c_str()); }
    void info(const std::string& text) const { host_->log(host_->context, JOULIE_LOG_INFO, text.c_str()); }
    void warn(const std::string& text) const { host_->log(host_->context, JOULIE_LOG_WARNING, text.c_str()); }

    /// The documents of a YAML or JSON file, as a list.
    Value read_documents(const std::string& path) const { return documents(path.c_str(), nullptr); }
    Value parse_documents(const std::string& name, const std::string& text) const {
        return documents(name.c_str(), text.c_str());
    }
    void release(Value documents) const { host_->release(host_->context, documents.raw()); }

    /// The document of a file that must hold exactly one.
    Value read_document(const std::string& path) const {
        const Value all = read_documents(path);
        if (all.size() != 1) throw InputError(path + ": expected one document, not " + std::to_string(all.size()));
        return all.items().front();
    }

    /// `scope` is JOULIE_SAMPLE_COLUMN, JOULIE_JOB_COLUMN or JOULIE_NODE_COLUMN. Call it in the constructor.
    Column add_column(uint32_t scope, const std::string& name, const std::string& help) const {
        return {host_, host_->add_column(host_->context, scope, name.c_str(), help.c_str())};
    }

    /// False while no sink takes events, so that their text need not be made.
    bool wants_events() const { return host_->wants_events(host_->context) != 0; }
    void event(const char* kind, uint32_t node, const char* job_id, const std::string& detail) const {
        host_->event(host_->context, kind, node, job_id, detail.c_str());
    }

    /// Tells the host of these bytes of an input, for its hash. Call it in the constructor, in the file's order.
    void show_input(const std::string& path, uint64_t offset, std::string_view bytes) const {
        // A reader of tables can be used with no host at all.
        if (host_ != nullptr) host_->show_input(host_->context, path.c_str(), offset, bytes.data(), bytes.size());
    }

    /// False if no other run could use what `shared` makes.
    bool shares() const { return host_ != nullptr && JOULIE_HAS(joulie_host, host_, share) && host_->share != nullptr; }

    /// Gives what `make()` returns, made only once for all runs of a study that give the same `key`. `T` has a function
    /// `bytes()`, and keeps the rules of `joulie_shared`. Call it in the constructor.
    template <class T, class Make>
    std::shared_ptr<const T> shared(const std::string& key, Make make) const {
        if (!shares()) return std::shared_ptr<const T>(new T(make()));
        struct Maker {
            Make& make;
            std::exception_ptr fault = nullptr;
        } maker{make};
        const auto fill = [](void* context, joulie_shared* made) -> joulie_status {
            Maker& self = *static_cast<Maker*>(context);
            try {
                T* object = new T(self.make());
                *made = {object, object->bytes(), [](void* own) { delete static_cast<T*>(own); }};
                return JOULIE_OK;
            } catch (...) {
                self.fault = std::current_exception();
                return JOULIE_FAILED;
            }
        };
        const void* object = nullptr;
        try {
            call(host_->share, host_->context, key.c_str(), +fill, &maker, &object);
        } catch (...) {
            if (maker.fault) std::rethrow_exception(maker.fault);
            throw;
        }
        // The host owns it.
        return {std::shared_ptr<void>(), static_cast<const T*>(object)};
    }

private:
    Value documents(const char* path, const char* text) const {
        const joulie_value* result = nullptr;
        call(host_->parse, host_->context, path, text, &result);
        return Value(result);
    }

    const joulie_host* host_;
};

/// The plugin's parameters, already checked, with their defaults filled in.
class Settings : public Value {
public:
    Settings(const joulie_host* host, const joulie_value* value) : Value(value), host_(host) {}
    Host host() const { return host_; }

private:
    Host host_;
};

class Metrics {
public:
    explicit Metrics(const joulie_metrics* out) : out_(out) {}
    void add(const char* name, const char* help, double value, std::initializer_list<joulie_label> labels = {}) {
        out_->add(out_->context, name, help, labels.begin(), static_cast<uint32_t>(labels.size()), value);
    }

private:
    const joulie_metrics* out_;
};

}  // namespace joulie
