// Exceptions on each side of the boundary, and a status with a message across it.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "c/base.h"

namespace joulie {

/// A fault in what the user wrote: exit status 2. Any other exception is a failed run: exit status 1.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Runs `body`, and turns what it throws into a status.
template <class Body>
joulie_status guard(const joulie_error* error, Body&& body) noexcept {
    try {
        body();
        return JOULIE_OK;
    } catch (const InputError& fault) {
        error->report(error->context, fault.what());
        return JOULIE_BAD_INPUT;
    } catch (const std::exception& fault) {
        error->report(error->context, fault.what());
    } catch (...) {
        error->report(error->context, "threw something that is not a std::exception");
    }
    return JOULIE_FAILED;
}

/// Calls `function(arguments..., error)`, and throws what it reports.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
    std::string message;
    const joulie_error error{sizeof(joulie_error), &message, [](void* context, const char* text) {
                                 *static_cast<std::string*>(context) = text != nullptr ? text : "";
                             }};
    const joulie_status status = function(arguments..., &error);
    if (status == JOULIE_OK) return;
    if (message.empty()) message = "failed without a message";
    if (status == JOULIE_BAD_INPUT) throw InputError(message);
    throw std::runtime_error(message);
}

/// An empty struct of the C interface, with its size set.
template <class Struct>
constexpr Struct sized() {
    Struct result{};
    result.size = sizeof(Struct);
    return result;
}

/// A string of the C interface that may be null.
inline std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

/// A list of the C interface, which ends in null and may itself be null.
inline std::vector<std::string> strings_of(const char* const* list) {
    std::vector<std::string> strings;
    for (; list != nullptr && *list != nullptr; ++list) strings.emplace_back(*list);
    return strings;
}

}  // namespace joulie
