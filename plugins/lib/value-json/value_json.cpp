#include "value_json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace joulie {

using nlohmann::ordered_json;

ordered_json to_json(Value value) {
    if (!value) return nullptr;
    if (value.raw()->type == JOULIE_BOOL) return value.as<bool>();
    if (value.is_number()) {
        const auto number = value.as<double>();
        if (std::abs(number) <= 0x1p53 && number == std::floor(number)) return static_cast<int64_t>(number);
        return number;
    }
    if (!value.is_list() && !value.is_map()) return value.as<std::string>();
    auto json = value.is_map() ? ordered_json::object() : ordered_json::array();
    for (const Value item : value.items())
        (value.is_map() ? json[std::string(item.key())] : json.emplace_back()) = to_json(item);
    return json;
}

std::string to_json_text(Value value) {
    return to_json(value).dump(-1, ' ', false, ordered_json::error_handler_t::replace);
}

}  // namespace joulie
