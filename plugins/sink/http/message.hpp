// Requests and replies, as routes see them.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "json_writer.hpp"

namespace joulie::live {

/// Names and values, as a query string or a form lists them.
using Form = std::vector<std::pair<std::string, std::string>>;
Form parse_form(std::string_view text);
/// `head` starts with the request's line, and that line's end.
Form parse_headers(std::string_view head);

struct Request {
    bool is_from_client = false;  ///< It is false for a request that the sink makes of itself.
    bool is_loopback = false;     ///< The server listens on loopback alone.
    std::string node;             ///< What stands for {node} in the route's path.
    Form headers, query;
    std::string body;

    /// It is empty if there is none.
    std::string_view header(const char* name) const;
    /// From a form in the body, or else from the query string.
    std::optional<std::string> parameter(const std::string& name) const;
};

struct Reply {
    std::string body;
    const char* content_type = "application/json";
    unsigned status = 200;
};

/// Ends a request with this status. An `InputError` ends it with 400, and any other exception with 500.
class Refusal : public std::runtime_error {
public:
    Refusal(unsigned status, const std::string& message) : std::runtime_error(message), status(status) {}
    unsigned status;
};

/// A reply of one map, which `fill(json)` fills.
template <class Fill>
Reply json_reply(Fill fill, unsigned status = 200) {
    JsonWriter json;
    json.item([&] { fill(json); });
    return {.body = json.finish(), .status = status};
}

}  // namespace joulie::live
