// Text for people to read, in the form that the host's own commands print.
#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace joulie {

using TextRows = std::vector<std::vector<std::string>>;

/// Aligned columns, for a terminal. `alignments` has "<" or ">" for each; its last goes for any further ones too.
inline std::string format_table(const TextRows& rows, std::string_view alignments) {
    std::vector<size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    std::string text;
    for (const auto& row : rows) {
        std::string line;
        for (size_t i = 0; i < row.size(); ++i) {
            const std::string padding(widths[i] - row[i].size(), ' ');
            line += (alignments.substr(0, i + 1).ends_with('>') ? padding + row[i] : row[i] + padding) + "  ";
        }
        text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
    }
    return text;
}

/// As "1 node" or "3 nodes". `count` is rounded, so it may be a mean.
inline std::string format_count(double count, std::string_view noun) {
    std::array<char, 32> digits{};
    std::snprintf(digits.data(), digits.size(), "%.0f ", count);
    return std::string(digits.data()).append(noun).append(count == 1 ? "" : "s");
}

/// As "90 s", "1.5 h" or "30 days".
inline std::string format_span(double seconds) {
    std::array<char, 32> text{};
    if (seconds >= 3 * 86400) {
        std::snprintf(text.data(), text.size(), "%.4g days", seconds / 86400);
    } else if (seconds >= 3600) {
        std::snprintf(text.data(), text.size(), "%.4g h", seconds / 3600);
    } else {
        std::snprintf(text.data(), text.size(), "%.6g s", seconds);
    }
    return text.data();
}

}  // namespace joulie
