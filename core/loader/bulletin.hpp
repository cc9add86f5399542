// What the plugins and the engine of one run publish for its sinks: columns and events.
#pragma once

#include <joulie/c/run.h>

#include <array>
#include <cmath>
#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "cluster/large_pages.hpp"

namespace joulie::core {

class Bulletin {
public:
    /// Gives the time and the number of nodes. Null outside a run.
    const joulie_cluster* cluster = nullptr;
    /// Empty unless a sink wants events.
    std::function<void(const joulie_event&)> listener;

    /// An event that happens now, with nothing else said.
    joulie_event event(const char* kind, const char* actor, uint32_t node) const {
        const joulie_time now = cluster != nullptr ? cluster->now : 0;
        return {sizeof(joulie_event), node, now, kind, "", actor, "", "", "", NAN, 0};
    }
    void check_node(uint32_t node) const;

    uint32_t add_column(uint32_t scope, const std::string& name, const std::string& help);
    const joulie_column* column(uint32_t id) const { return id < columns_.size() ? &columns_[id]->raw : nullptr; }

    /// Text if `text` is not null, else the number.
    void set(uint32_t id, uint32_t row, double number, const char* text) {
        if (id >= columns_.size() || row >= columns_[id]->cells.size()) add_row(id, row);
        columns_[id]->cells[row] = {number, text != nullptr ? columns_[id]->keep(row, text) : nullptr};
    }
    joulie_cell cell(uint32_t id, uint32_t row) const {
        return id < columns_.size() && row < columns_[id]->cells.size() ? columns_[id]->cells[row] : kEmpty;
    }

    /// Empties the job cells of a slot, for the pod that takes it.
    void open_slot(uint32_t slot) {
        slots_ = std::max(slots_, slot + 1);
        for (Published* column : job_columns_) {
            if (slot < column->cells.size()) column->cells[slot] = kEmpty;
        }
    }
    /// For a pod that is about to be reported.
    void prefetch_slot(uint32_t slot) const {
        for (const Published* column : job_columns_) {
            if (slot < column->cells.size()) prefetch(&column->cells[slot], 1);
        }
    }

private:
    static constexpr joulie_cell kEmpty{NAN, nullptr};

    struct Published {
        std::string name, help;
        joulie_column raw{};
        LargeVector<joulie_cell> cells;
        /// Most columns have few texts, which their cells share. Only the later ones are kept for each row.
        std::array<std::string, 8> shared_texts;
        size_t shared_count = 0;
        std::deque<std::string> row_texts;

        const char* keep(uint32_t row, const char* text);
    };

    /// Refuses a column or a row that does not exist.
    void add_row(uint32_t id, uint32_t row);

    std::vector<std::unique_ptr<Published>> columns_;
    std::vector<Published*> job_columns_;
    uint32_t slots_ = 0;
};

}  // namespace joulie::core
