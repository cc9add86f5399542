// A copy of a value, which outlives the document that it came from.
#pragma once

#include <deque>
#include <joulie/value.hpp>
#include <vector>

namespace joulie::sharing {

class KeptValue {
public:
    explicit KeptValue(Value value) : root_(copy(*value.raw())) {}
    KeptValue(const KeptValue&) = delete;
    KeptValue& operator=(const KeptValue&) = delete;

    Value value() const { return Value(&root_); }

private:
    joulie_value copy(joulie_value value) {
        for (const char** text : {&value.text, &value.key, &value.place}) *text = texts_.emplace_back(*text).c_str();
        std::vector<joulie_value>& items = lists_.emplace_back(value.items, value.items + value.count);
        for (joulie_value& item : items) item = copy(item);
        value.items = items.data();
        return value;
    }

    std::deque<std::string> texts_;
    std::deque<std::vector<joulie_value>> lists_;
    joulie_value root_;
};

}  // namespace joulie::sharing
