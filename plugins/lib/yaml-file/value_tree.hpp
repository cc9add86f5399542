// One item of a file as a `Value`, in which every value has its place for messages.
#pragma once

#include <deque>
#include <joulie/value.hpp>

#include "yaml_file.hpp"

namespace joulie::yaml {

/// Where an item is: its file, and the keys that lead to it, such as "items[3].spec".
struct Location {
    const YamlFile* file;
    Item item;
    std::string path;

    /// `child` is the item at `index` of this one.
    Location of(Item child, size_t index) const;
};

/// Its texts lie in the file, which must outlive it.
class ValueTree {
public:
    /// Lists and maps that are `levels` below the root are left empty.
    explicit ValueTree(const Location& root, size_t levels = SIZE_MAX);
    ValueTree(const ValueTree&) = delete;
    ValueTree& operator=(const ValueTree&) = delete;

    Value root() const { return Value(&root_); }

private:
    joulie_value value_at(const Location& at, size_t levels);

    std::deque<std::string> places_;
    std::deque<std::vector<joulie_value>> lists_;
    joulie_value root_;
};

}  // namespace joulie::yaml
