#include "results/runs_file.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "config/formats.hpp"

namespace joulie::core {
namespace {

/// A longer list, such as that of a large cluster's services, would give more columns than a spreadsheet opens.
constexpr size_t kMaxListItems = 1000;

/// Adds the numbers at and below `value`. Those of lists go to `listed`.
void collect(const Tree& value, const std::string& path, size_t max_items, std::vector<Tree>& plain,
             std::vector<Tree>& listed) {
    if (value.is_list() && value.items.size() > max_items) return;
    const bool is_number = value.type == JOULIE_NUMBER && std::isfinite(value.number);
    if (is_number || value.type == JOULIE_BOOL) plain.emplace_back(Tree::of(value.number)).key = path;
    for (size_t i = 0; i < value.items.size(); ++i) {
        const std::string step = value.is_list() ? std::to_string(i) : value.items[i].key;
        collect(value.items[i], path.empty() ? step : fmt::format("{}.{}", path, step), max_items,
                value.is_list() ? listed : plain, listed);
    }
}

/// As in the other CSV files, text that a spreadsheet would run gets an apostrophe.
std::string cell(const std::string& text) {
    const size_t first = text.find_first_not_of(" \t\r\n'");
    const bool is_formula = first != std::string::npos && std::string_view("=+-@").find(text[first]) < 4;
    std::string result = is_formula ? "'" : "";
    for (const char c : text) result.append(c == '"' ? 2 : 1, c);
    return text.find_first_of(",\"\r\n") == std::string::npos ? result : '"' + result + '"';
}

}  // namespace

Tree numbers_of(const Tree& run, size_t max_items) {
    Tree numbers = Tree::map();
    std::vector<Tree> listed;  // They come last, since a list may be long.
    collect(run, "", max_items, numbers.items, listed);
    std::ranges::move(listed, std::back_inserter(numbers.items));
    return numbers;
}

std::string runs_csv(const Tree& runs) {
    std::string text = "variant";
    std::map<std::string, size_t> columns{{"variant", 0}};
    const auto cells_of = [&](const Tree& run) {
        std::vector<std::string> cells(columns.size());
        cells[0] = cell(run["variant"].text);
        const auto set = [&](const std::string& name, std::string value) {
            const auto [column, is_new] = columns.try_emplace(name, columns.size());
            if (is_new) text += "," + cell(name);
            cells.resize(columns.size());
            cells[column->second] = std::move(value);
        };
        for (const Tree& number : numbers_of(run, kMaxListItems).items) set(number.key, to_json(number));
        for (const Tree& swept : run["sweep"].items) {
            if (swept.type == JOULIE_STRING) set("sweep." + swept.key, cell(swept.text));
        }
        return cells;
    };
    // The first pass finds the columns, so that no row need be kept.
    for (const Tree& run : runs.items) cells_of(run);
    for (const Tree& run : runs.items) text += fmt::format("\n{}", fmt::join(cells_of(run), ","));
    return text + "\n";
}

}  // namespace joulie::core
