// The host's values as JSON.
#pragma once

#include <joulie/value.hpp>
#include <nlohmann/json_fwd.hpp>

namespace joulie {

/// Keys keep their order, and a whole number becomes an integer.
nlohmann::ordered_json to_json(Value value);

/// The same as text, on one line.
std::string to_json_text(Value value);

}  // namespace joulie
