#include "value_tree.hpp"

#include <joulie/units.hpp>

namespace joulie::yaml {

Location Location::of(Item child, size_t index) const {
    // Every value's place holds its path, so a path's length multiplies the memory.
    constexpr size_t kLongestPath = 250;
    constexpr size_t kLongestKey = 100;
    if (path.size() > kLongestPath) return {file, child, path + (path.ends_with("...") ? "" : "...")};
    if (item.head().type == JOULIE_LIST) return {file, child, path + "[" + std::to_string(index) + "]"};
    const std::string_view key = std::string_view(child.key()).substr(0, kLongestKey);
    std::string longer;
    longer.reserve(path.size() + 1 + key.size());
    longer.append(path).append(path.empty() ? "" : ".").append(key);
    return {file, child, std::move(longer)};
}

ValueTree::ValueTree(const Location& root, size_t levels) : root_(value_at(root, levels)) {}

joulie_value ValueTree::value_at(const Location& at, size_t levels) {
    constexpr size_t kMaxValues = 500'000;
    const Item::Head head = at.item.head();
    std::string& place = places_.emplace_back();
    place.reserve(at.file->name().size() + at.path.size() + 12);
    place.append(at.file->name()).append(":").append(std::to_string(head.line));
    if (!at.path.empty()) place.append(": ").append(at.path);

    joulie_value value{head.type, 0, 0, at.item.text(), at.item.key(), place.c_str(), nullptr};
    if (head.type == JOULIE_NUMBER) value.number = parse_number(value.text).value_or(0);
    if (head.type == JOULIE_BOOL) value.number = lower_case(value.text) == "true" ? 1 : 0;
    const std::vector<Item> items = levels > 0 ? at.item.items() : std::vector<Item>();
    if (items.empty()) return value;
    if (places_.size() + items.size() > kMaxValues)
        throw InputError(places_.front() + ": the object has more than the limit of 500,000 values");
    std::vector<joulie_value>& list = lists_.emplace_back();
    list.reserve(items.size());
    for (const Item item : items) list.push_back(value_at(at.of(item, list.size()), levels - 1));
    value.count = static_cast<uint32_t>(list.size());
    value.items = list.data();
    return value;
}

}  // namespace joulie::yaml
