// Reads the texts of a job's `node_selector` and `tolerations`, and of a node's `taints`.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "error.hpp"
#include "suggest.hpp"
#include "units.hpp"

namespace joulie {

struct LabelRequirement {
    std::string key;
    std::string relation;  ///< As in Kubernetes: In, NotIn, Exists, DoesNotExist, Gt or Lt.
    std::vector<std::string> values;
};

/// Requirements that must all hold.
using SelectorTerm = std::vector<LabelRequirement>;

/// Or a taint, which is written in the same way.
struct Toleration {
    std::string key;         ///< Empty for any.
    bool any_value = false;  ///< The operator Exists.
    std::string value;
    std::string effect;  ///< Empty for any.
};

namespace detail {

/// At separators outside parentheses. The pieces are trimmed.
inline std::vector<std::string_view> split_selector(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    bool inside = false;
    size_t begin = 0;
    for (size_t i = 0; i < text.size(); ++i) {
        inside = text[i] == '(' || (inside && text[i] != ')');
        if (text[i] != separator || inside) continue;
        pieces.push_back(trim(text.substr(begin, i - begin)));
        begin = i + 1;
    }
    pieces.push_back(trim(text.substr(begin)));
    return pieces;
}

inline LabelRequirement parse_requirement(std::string_view text) {
    const auto refuse = [&] {
        return InputError(quote(text) +
                          " is not a label requirement; write key=value, key!=value, "
                          "key in (a,b), key notin (a,b), key, !key, key>1 or key<1");
    };
    const bool negated = text.starts_with('!');
    const std::string_view body = trim(text.substr(negated ? 1 : 0));
    const size_t key_end = std::min(body.find_first_of(" \t=!<>()"), body.size());
    LabelRequirement result{std::string(body.substr(0, key_end)), negated ? "DoesNotExist" : "Exists", {}};
    std::string_view rest = trim(body.substr(key_end));
    if (result.key.empty() || (negated && !rest.empty())) throw refuse();
    if (rest.empty()) return result;

    const auto take = [&](std::string_view word, const char* relation) {
        if (lower_case(rest.substr(0, word.size())) != word) return false;
        rest = trim(rest.substr(word.size()));
        result.relation = relation;
        return true;
    };
    if (take("==", "In") || take("=", "In") || take("!=", "NotIn")) {
        result.values.emplace_back(rest);
    } else if (take(">", "Gt") || take("<", "Lt")) {
        if (!parse_number(rest)) throw refuse();
        result.values.emplace_back(rest);
    } else if ((take("in", "In") || take("notin", "NotIn")) && rest.starts_with('(') && rest.ends_with(')')) {
        for (const auto value : split_selector(rest.substr(1, rest.size() - 2), ',')) result.values.emplace_back(value);
    } else {
        throw refuse();
    }
    return result;
}

}  // namespace detail

/// One of the terms must hold. There are none if the text, or an alternative in it, is empty: every node matches then.
/// Throws an `InputError` with no place.
inline std::vector<SelectorTerm> parse_selector(std::string_view text) {
    std::vector<SelectorTerm> terms;
    for (const std::string_view alternative : detail::split_selector(text, '|')) {
        SelectorTerm& term = terms.emplace_back();
        if (alternative.empty()) continue;
        for (const auto piece : detail::split_selector(alternative, ','))
            term.push_back(detail::parse_requirement(piece));
    }
    if (std::ranges::any_of(terms, [](const SelectorTerm& term) { return term.empty(); })) terms.clear();
    return terms;
}

inline std::vector<Toleration> parse_tolerations(std::string_view text) {
    std::vector<Toleration> tolerations;
    for (const std::string_view piece : detail::split_selector(text, ',')) {
        if (piece.empty()) continue;
        Toleration& toleration = tolerations.emplace_back();
        const size_t colon = piece.rfind(':');
        if (colon != std::string_view::npos) toleration.effect = piece.substr(colon + 1);
        const std::string_view pair = piece.substr(0, colon);
        const size_t equals = pair.find('=');
        toleration.any_value = equals == std::string_view::npos;
        if (!toleration.any_value) toleration.value = pair.substr(equals + 1);
        if (const std::string_view key = pair.substr(0, equals); key != "*") toleration.key = key;
    }
    return tolerations;
}

}  // namespace joulie
