#include "plugin/instance.hpp"

#include <joulie/random.hpp>
#include <utility>

#include "config/formats.hpp"
#include "config/inputs.hpp"
#include "config/keys.hpp"

namespace joulie::core {
namespace {

/// Input that a plugin has refused.
class PluginRefusal : public InputError {
public:
    using InputError::InputError;
};

Instance& instance_of(void* context) { return *static_cast<Instance*>(context); }

Tree without_name(Tree entry) {
    entry.take("plugin");
    return entry;
}

/// As "/data/trace.jsonl: ...", "scenario.yaml:14: ..." and "--jobs: ..." do.
bool starts_with_place(const std::string& message) {
    const size_t colon = message.find(':');
    const bool has_line = colon != std::string::npos && message[colon + 1] >= '0' && message[colon + 1] <= '9';
    return has_line || message.starts_with('/') || message.starts_with("--");
}

}  // namespace

Instance::Instance(Environment& environment, const Kind& kind, const Tree& entry, uint64_t stream)
    : environment_(environment),
      kind_(kind),
      library_(environment.registry.require(entry["plugin"], kind)),
      table_(library_.table(kind)),
      name_(library_.name()),
      stream_(stream),
      settings_(without_name(entry)) {
    error_.context = this;
    error_.report = [](void* context, const char* message) { instance_of(context).message_ = or_empty(message); };
    offer_services();
    // The entry may come from a class file or an inventory, so the scenario need not name these.
    for (const joulie_parameter* key : keys_of(factory().parameters)) {
        if (inputs() != nullptr && key->type == JOULIE_PARAMETER_PATH && entry[key->name])
            inputs()->add(entry[key->name].text);
    }

    const std::string json = to_json(settings_.tree());
    if (environment_.log.wants_debug())
        environment_.log.debug(fmt::format("creating the {} {} from {}", kind.name, quote(name_), library_.file()));
    const joulie_settings settings{sizeof(joulie_settings), json.c_str(), settings_.root()};
    enter(reinterpret_cast<Hook>(factory().create),
          [&] { return factory().create(&host_, &settings, &self_, &error_); });
    environment_.instances.push_back(this);
}

Instance::~Instance() {
    std::erase(environment_.instances, this);
    const Call call{this, reinterpret_cast<Hook>(factory().destroy), Call::innermost};
    Call::innermost = &call;
    factory().destroy(self_);
    Call::innermost = call.outer;
}

void Instance::offer_services() {
    host_.context = this;
    host_.plugin_dir = library_.folder().c_str();
    host_.plugin_path = environment_.registry.path();
    host_.start_unix_s = environment_.start_unix_s;
    host_.duration = environment_.duration;
    host_.random_seed = [](void* context, const char* purpose) {
        const Instance& self = instance_of(context);
        return derive_seed(derive_seed(self.environment_.seed, self.name_) + self.stream_, or_empty(purpose));
    };
    host_.log = [](void* context, uint32_t level, const char* message) {
        const Instance& self = instance_of(context);
        const std::string line = self.name_ + ": " + std::string(or_empty(message));
        Log& log = self.environment_.log;
        level == JOULIE_LOG_DEBUG ? log.debug(line) : level == JOULIE_LOG_INFO ? log.info(line) : log.warn(line);
    };
    host_.parse = [](void* context, const char* path, const char* text, const joulie_value** documents,
                     const joulie_error* error) {
        return guard(error, [&] {
            const std::string name(or_empty(path));
            Instance& self = instance_of(context);
            const auto parse = [&] { return text != nullptr ? parse_documents(name, text) : read_documents(name); };
            const bool is_input = text == nullptr && self.inputs() != nullptr;
            const auto document = is_input ? self.inputs()->documents(name) : std::make_shared<Document>(parse());
            *documents = document->root();
            self.keep({document, *documents});
        });
    };
    host_.release = [](void* context, const joulie_value* documents) {
        Instance& self = instance_of(context);
        const std::lock_guard lock(self.kept_mutex_);
        const auto kept = std::ranges::find_if(self.kept_, [&](const auto& each) { return each.get() == documents; });
        if (kept != self.kept_.end()) self.kept_.erase(kept);
    };
    if (inputs() != nullptr && inputs()->shares()) host_.share = share;
    host_.add_column = [](void* context, uint32_t scope, const char* name, const char* help) {
        Instance& self = instance_of(context);
        uint32_t id = JOULIE_NONE;
        self.handle_callback([&] {
            id = self.environment_.columns.add(scope, std::string(or_empty(name)), std::string(or_empty(help)));
        });
        return id;
    };
    host_.set_number = [](void* context, uint32_t column, uint32_t row, double value) {
        Instance& self = instance_of(context);
        self.handle_callback([&] { self.set_cell(column, row, value, nullptr); });
    };
    host_.set_text = [](void* context, uint32_t column, uint32_t row, const char* value) {
        Instance& self = instance_of(context);
        self.handle_callback([&] { self.set_cell(column, row, NAN, value); });
    };
    host_.wants_events = [](void* context) -> int32_t { return instance_of(context).environment_.on_event ? 1 : 0; };
    host_.wants_debug = [](void* context) -> int32_t {
        return instance_of(context).environment_.log.wants_debug() ? 1 : 0;
    };
    host_.show_input = [](void* context, const char* path, uint64_t offset, const char* bytes, uint64_t count) {
        Instance& self = instance_of(context);
        self.handle_callback([&] {
            if (self.inputs() != nullptr) self.inputs()->show(std::string(or_empty(path)), offset, {bytes, count});
        });
    };
    host_.event = [](void* context, const char* kind, uint32_t node, const char* job_id, const char* detail) {
        Instance& self = instance_of(context);
        self.handle_callback([&] {
            if (node != JOULIE_NONE) self.environment_.check_node(node);
            self.environment_.publish({or_empty(kind).data(), self.name_.c_str(), node, job_id, detail});
        });
    };
}

/// A backend's files are credentials, which may be renewed during a run.
RunInputs* Instance::inputs() const { return &kind_ == &kCluster ? nullptr : environment_.inputs; }

void Instance::set_cell(uint32_t column, uint32_t row, double number, const char* text) {
    ColumnStore& columns = environment_.columns;
    const joulie_column* declared = columns.column(column);
    if (declared == nullptr) throw std::runtime_error(fmt::format("set column {}, which does not exist", column));
    if (declared->scope == JOULIE_NODE_COLUMN) {
        environment_.check_node(row);
    } else if (row >= (declared->scope == JOULIE_JOB_COLUMN ? columns.slots() : 1)) {
        throw std::runtime_error(fmt::format("set row {} of column {}, which has no such row", row, declared->name));
    }
    columns.set(column, row, number, text);
}

const void* Instance::keep(std::shared_ptr<const void> object) {
    const std::lock_guard lock(kept_mutex_);
    return kept_.emplace_back(std::move(object)).get();
}

joulie_status Instance::share(void* context, const char* key, joulie_status (*make)(void*, joulie_shared*), void* maker,
                              const void** object, const joulie_error* error) {
    Instance& self = instance_of(context);
    const auto made_by_plugin = [&] {
        joulie_shared made{};
        if (make(maker, &made) != JOULIE_OK || made.object == nullptr || made.destroy == nullptr)
            throw std::runtime_error("made no object to share, or no function that destroys it");
        return SharedObject{{made.object, made.destroy}, made.bytes};
    };
    return guard(error, [&] {
        const std::string own_key = self.library_.file() + '\0' + std::string(or_empty(key));
        *object = self.keep(self.inputs()->share(own_key, made_by_plugin));
    });
}

void Instance::note_escape() {
    guard(&error_, [] { throw; });
    message_ = "let an exception cross the C interface: " + message_;
}

void Instance::raise(joulie_status status) {
    if (misuse_) {
        try {
            std::rethrow_exception(std::exchange(misuse_, nullptr));
        } catch (const PluginFailure&) {
            throw;  // This and the next are another plugin's, which the callback has called.
        } catch (const PluginRefusal&) {
            throw;
        } catch (const std::exception& fault) {
            report_error(fault.what());
        }
    }
    const std::string message = message_.empty() ? "failed without a message" : std::exchange(message_, "");
    const bool speaks_for_itself = &kind_ == &kCommand;
    if (status != JOULIE_BAD_INPUT) speaks_for_itself ? throw std::runtime_error(message) : report_error(message);
    const std::string& place = settings_.tree().place;
    if (speaks_for_itself || starts_with_place(message) || (!place.empty() && message.starts_with(place)))
        throw PluginRefusal(message);
    const std::string who = environment_.now() > 0 ? whereabouts() : "plugin " + quote(name_);
    throw PluginRefusal(fmt::format("{}{}{}: {}", place, place.empty() ? "" : ": ", who, message));
}

/// A source may be a policy as well.
const char* Instance::name_of(Hook hook) const {
    const char* name = kind_.name_of(hook, *table_);
    const joulie_table* policy = *name == '\0' ? library_.table(kPolicy) : nullptr;
    return policy != nullptr ? kPolicy.name_of(hook, *policy) : name;
}

std::string Instance::whereabouts() const {
    const bool is_in_call = Call::innermost != nullptr && Call::innermost->instance == this;
    const std::string hook = name_of(is_in_call ? Call::innermost->hook : last_hook_);
    return fmt::format("plugin {},{} at {} s", quote(name_), hook.empty() ? "" : " in " + hook,
                       to_seconds(environment_.now()));
}

void Instance::report_error(const std::string& message) const {
    const std::string text = whereabouts() + ": " + message;
    // A sink may have failed in the middle of a row.
    if (&kind_ == &kSink) throw std::runtime_error(text);
    throw PluginFailure(text);
}

}  // namespace joulie::core
