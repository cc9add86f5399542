#include "config/tree.hpp"

#include <fmt/core.h>

#include <joulie/units.hpp>
#include <unordered_map>

namespace joulie::core {
namespace {

Tree typed(uint32_t type, std::string text, double number = 0) {
    Tree tree;
    tree.type = type;
    tree.text = std::move(text);
    tree.number = number;
    return tree;
}

size_t count_values(const Tree& tree) {
    size_t count = 1;
    for (const Tree& item : tree.items) count += count_values(item);
    return count;
}

/// `values` must have room for the whole tree, since items point into it.
void freeze(const Tree& tree, size_t index, std::vector<joulie_value>& values) {
    const size_t first = values.size();
    values.resize(first + tree.items.size());
    values[index] = {tree.type,
                     static_cast<uint32_t>(tree.items.size()),
                     tree.number,
                     tree.text.c_str(),
                     tree.key.c_str(),
                     tree.place.c_str(),
                     values.data() + first};
    for (size_t i = 0; i < tree.items.size(); ++i) freeze(tree.items[i], first + i, values);
}

}  // namespace

// Out of line, or every file that uses a tree would compile them.
Tree::Tree() = default;
Tree::Tree(const Tree&) = default;
Tree::Tree(Tree&&) noexcept = default;
Tree& Tree::operator=(const Tree&) = default;
Tree& Tree::operator=(Tree&&) noexcept = default;
Tree::~Tree() = default;

Tree Tree::map(std::string place) {
    Tree tree = typed(JOULIE_MAP, "");
    tree.place = std::move(place);
    return tree;
}

Tree Tree::list(std::string place) {
    Tree tree = map(std::move(place));
    tree.type = JOULIE_LIST;
    return tree;
}

Tree Tree::of(double number) {
    return std::isfinite(number) ? typed(JOULIE_NUMBER, fmt::format("{}", number), number) : Tree();
}

Tree Tree::of(std::string_view text) { return typed(JOULIE_STRING, std::string(text)); }

Tree Tree::boolean(bool value) { return typed(JOULIE_BOOL, value ? "true" : "false", value ? 1 : 0); }

Tree Tree::scalar(std::string_view text) {
    if (const auto number = parse_number(text)) return typed(JOULIE_NUMBER, std::string(text), *number);
    const std::string word = lower_case(text.substr(0, 6));
    if (word == "true" || word == "false") return typed(JOULIE_BOOL, std::string(text), word == "true" ? 1 : 0);
    return of(text);
}

Tree Tree::copy_of(const joulie_value& value) {
    Tree tree = typed(value.type, value.text, value.number);
    tree.key = value.key;
    tree.place = value.place;
    for (uint32_t i = 0; i < value.count; ++i) tree.items.push_back(copy_of(value.items[i]));
    return tree;
}

const Tree& Tree::operator[](std::string_view name) const {
    static const Tree absent;
    const auto found = std::ranges::find(items, name, &Tree::key);
    return found != items.end() ? *found : absent;
}

Tree* Tree::find(std::string_view name) {
    const auto found = std::ranges::find(items, name, &Tree::key);
    return found != items.end() ? &*found : nullptr;
}

Tree& Tree::set(std::string_view name, Tree value) {
    type = JOULIE_MAP;
    value.key = name;
    Tree* existing = find(name);
    return existing != nullptr ? *existing = std::move(value) : items.emplace_back(std::move(value));
}

Tree Tree::take(std::string_view name) {
    Tree* found = find(name);
    if (found == nullptr) return {};
    Tree value = std::move(*found);
    items.erase(items.begin() + (found - items.data()));
    return value;
}

void Tree::merge(const Tree& over) {
    if (!over) return;
    if (!is_map() || !over.is_map()) {
        *this = over;
        return;
    }
    place = over.place;
    std::unordered_map<std::string, size_t> positions;
    for (size_t i = 0; i < items.size(); ++i) positions.emplace(items[i].key, i);
    for (const Tree& item : over.items) {
        const auto [found, is_new] = positions.emplace(item.key, items.size());
        is_new ? items.push_back(item) : items[found->second].merge(item);
    }
}

void Tree::set_folder(const std::string& path) {
    if (is_scalar()) folder = path;
    for (Tree& item : items) item.set_folder(path);
}

std::string Tree::shown() const {
    const joulie_value value{type, 0, number, text.c_str(), "", "", nullptr};
    return Value(&value).shown();
}

void Tree::fail(const std::string& message) const {
    throw InputError(place.empty() ? message : place + ": " + message);
}

std::vector<joulie_value> view_of(const Tree& tree) {
    std::vector<joulie_value> values(1);
    values.reserve(count_values(tree));
    freeze(tree, 0, values);
    return values;
}

TreeWriter::TreeWriter(Tree& root) : open_{&root}, place_(root.place) {
    static constexpr auto self = [](void* context) -> TreeWriter& { return *static_cast<TreeWriter*>(context); };
    raw_.context = this;
    raw_.open = [](void* context, const char* key, uint32_t type) {
        self(context).open_.push_back(&self(context).add(key, type == JOULIE_LIST ? Tree::list() : Tree::map()));
    };
    raw_.close = [](void* context) {
        if (self(context).open_.size() > 1) self(context).open_.pop_back();
    };
    raw_.number = [](void* context, const char* key, double value) { self(context).add(key, Tree::of(value)); };
    raw_.text = [](void* context, const char* key, const char* value) {
        self(context).add(key, Tree::of(or_empty(value)));
    };
    raw_.boolean = [](void* context, const char* key, int32_t value) {
        self(context).add(key, Tree::boolean(value != 0));
    };
    raw_.value = [](void* context, const char* key, const joulie_value* value) {
        self(context).add(key, Tree::copy_of(*value));
    };
    raw_.place = [](void* context, const char* place) { self(context).place_ = or_empty(place); };
}

Tree& TreeWriter::add(const char* key, Tree value) {
    Tree& parent = *open_.back();
    value.key = parent.is_map() ? or_empty(key) : "";
    if (value.place.empty()) value.place = value.key.empty() ? place_ : place_ + ": " + value.key;
    return parent.items.emplace_back(std::move(value));
}

}  // namespace joulie::core
