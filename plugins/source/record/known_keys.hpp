// Matches the keys and words of a record with those that the format knows.
#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <span>

#include "json_field.hpp"

namespace joulie::trace {

inline std::vector<std::string> as_strings(std::span<const std::string_view> list) {
    return {list.begin(), list.end()};
}

[[gnu::noinline]] inline size_t loose_choice(const JsonField& field, std::string_view word,
                                             std::span<const std::string_view> all) {
    const auto found = std::ranges::find(all, lower_case(trim(word)));
    if (found == all.end()) field.fail("unknown value " + quote(field.text()) + suggest(word, as_strings(all)));
    return static_cast<size_t>(found - all.begin());
}

/// The index of `word` in `kNames`, whatever its case.
template <const auto& kNames>
size_t choice(const JsonField& field, std::string_view word) {
    const size_t index = index_in<kNames>(word);
    return index < kNames.size() ? index : loose_choice(field, word, kNames);
}

class KnownKeys {
public:
    explicit KnownKeys(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

    /// Calls `visit(index, field)` for each member that `kKeys` lists, and tells whether there were others.
    template <const auto& kKeys, class Visit>
    bool each(const JsonField& object, Visit&& visit) {
        uint32_t seen = 0;
        bool others = false;
        object.each_member([&](const JsonField& field) {
            const size_t index = index_in<kKeys>(field.key());
            if (index == kKeys.size()) {
                others = true;
                return note_unknown(field, kKeys);
            }
            if ((seen >> index & 1U) != 0) field.fail("the key appears twice; keep one");
            seen |= 1U << index;
            visit(index, field);
        });
        return others;
    }

    void warn_once(const std::string& message) {
        if (warn_ && warned_.size() < kMostRemembered && warned_.insert(message).second) warn_(message);
    }

private:
    /// Of keys or types that are remembered so as to warn once.
    static constexpr size_t kMostRemembered = 256;

    /// Unknown keys are ignored, but one that is near a known key is probably a slip that costs a value.
    [[gnu::noinline]] void note_unknown(const JsonField& field, std::span<const std::string_view> known) {
        if (unknown_keys_.size() >= kMostRemembered || unknown_keys_.contains(field.key())) return;
        for (const std::string_view key : known) {
            if (lower_case(trim(field.key())) == lower_case(key)) field.fail("write this key as " + quote(key));
        }
        unknown_keys_.emplace(field.key());
        const std::string hint = suggest(field.key(), as_strings(known));
        if (hint.ends_with('?')) warn_once(field.path() + ": unknown key, ignored" + hint);
    }

    std::function<void(const std::string&)> warn_;
    std::set<std::string, std::less<>> unknown_keys_, warned_;
};

}  // namespace joulie::trace
