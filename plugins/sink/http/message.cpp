#include "message.hpp"

#include <httplib.h>
#include <strings.h>

#include <joulie/units.hpp>

namespace joulie::live {

/// The library's own copies are percent-decoded, which would change a token that has a "%" in it.
Form parse_headers(std::string_view head) {
    Form headers;
    head.remove_prefix(head.find('\n'));
    httplib::detail::split(head.begin(), head.end(), '\n', [&](const char* first, const char* last) {
        const char* const colon = std::find(first, last, ':');
        if (colon != last) headers.emplace_back(std::string(first, colon), trim(std::string_view(colon + 1, last)));
    });
    return headers;
}

/// The library's own reading cuts a value at a second "=", which a typed PromQL query has.
Form parse_form(std::string_view text) {
    Form form;
    const auto decode = [](const char* first, const char* last) {
        return httplib::detail::decode_url({first, last}, true);
    };
    if (text.empty()) return form;
    httplib::detail::split(text.begin(), text.end(), '&', [&](const char* first, const char* last) {
        const char* const equals = std::find(first, last, '=');
        form.emplace_back(decode(first, equals), equals != last ? decode(equals + 1, last) : "");
    });
    return form;
}

std::string_view Request::header(const char* name) const {
    const auto found =
        std::ranges::find_if(headers, [&](const auto& own) { return strcasecmp(own.first.c_str(), name) == 0; });
    return found != headers.end() ? std::string_view(found->second) : "";
}

std::optional<std::string> Request::parameter(const std::string& name) const {
    if (!is_from_client) return std::nullopt;
    if (const size_t at = ("&" + body).find("&" + name + "="); at != std::string::npos)
        return parse_form(std::string_view(body).substr(at, body.find('&', at) - at)).front().second;
    const auto found = std::ranges::find(query, name, &Form::value_type::first);
    return found != query.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace joulie::live
