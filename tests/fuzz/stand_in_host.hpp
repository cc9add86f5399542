// What a reader that is linked into the fuzzer needs of a host.
#pragma once

#include <joulie/host.hpp>
#include <list>

#include "config/formats.hpp"

namespace joulie::fuzz {

class StandInHost {
public:
    StandInHost() {
        raw_.context = this;
        raw_.duration = kNever;
        raw_.log = [](void* /*self*/, uint32_t /*level*/, const char* /*message*/) {};
        raw_.show_input = [](void* /*self*/, const char* /*path*/, uint64_t /*offset*/, const char* /*bytes*/,
                             uint64_t /*count*/) {};
        raw_.release = [](void* /*self*/, const joulie_value* /*documents*/) {};
        raw_.parse = [](void* self, const char* path, const char* /*text*/, const joulie_value** documents,
                        const joulie_error* error) {
            return guard(
                error, [&] { *documents = static_cast<StandInHost*>(self)->value(core::read_documents(path)).raw(); });
        };
    }
    StandInHost(const StandInHost&) = delete;
    StandInHost& operator=(const StandInHost&) = delete;

    Host host() const { return Host(&raw_); }
    /// It lives as long as this does.
    Value value(core::Tree tree) { return Value(documents_.emplace_back(std::move(tree)).root()); }
    Value text(std::string_view text) { return value(core::Tree::of(text)); }
    Settings settings(const std::string& yaml) { return {&raw_, value(core::parse_value("settings", yaml)).raw()}; }

private:
    joulie_host raw_ = sized<joulie_host>();
    std::list<core::Document> documents_;
};

}  // namespace joulie::fuzz
