#include "loader/bulletin.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace joulie::core {

void Bulletin::check_node(uint32_t node) const {
    const uint32_t count = cluster != nullptr ? cluster->node_count : 0;
    if (node >= count) {
        throw std::runtime_error(fmt::format("named node {}, which does not exist: the cluster has {}", node, count));
    }
}

uint32_t Bulletin::add_column(uint32_t scope, const std::string& name, const std::string& help) {
    if (scope > JOULIE_NODE_COLUMN || name.empty()) throw std::runtime_error("a column needs a scope and a name");
    std::string unique = name;
    int copies = 1;
    for (const auto& other : columns_) {
        if (other->raw.scope == scope && other->name == unique) unique = fmt::format("{}_{}", name, ++copies);
    }
    Published& column = *columns_.emplace_back(std::make_unique<Published>());
    if (scope == JOULIE_JOB_COLUMN) job_columns_.push_back(&column);
    column.name = unique;
    column.help = help;
    column.raw = {sizeof(joulie_column), scope, column.name.c_str(), column.help.c_str()};
    return static_cast<uint32_t>(columns_.size() - 1);
}

void Bulletin::add_row(uint32_t id, uint32_t row) {
    if (id >= columns_.size()) throw std::runtime_error(fmt::format("set column {}, which does not exist", id));
    Published& column = *columns_[id];
    if (column.raw.scope == JOULIE_NODE_COLUMN) {
        check_node(row);
    } else if (row >= (column.raw.scope == JOULIE_JOB_COLUMN ? slots_ : 1)) {
        throw std::runtime_error(fmt::format("set row {} of column {}, which has no such row", row, column.name));
    }
    column.cells.resize(row + 1, kEmpty);
}

const char* Bulletin::Published::keep(uint32_t row, const char* text) {
    const std::string_view wanted = text;
    for (size_t i = 0; i < shared_count; ++i) {
        if (shared_texts[i] == wanted) return shared_texts[i].c_str();
    }
    if (shared_count < shared_texts.size()) return (shared_texts[shared_count++] = wanted).c_str();
    if (row >= row_texts.size()) row_texts.resize(size_t{row} + 1);
    return (row_texts[row] = wanted).c_str();
}

}  // namespace joulie::core
