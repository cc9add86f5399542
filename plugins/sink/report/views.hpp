// The parts of the page. A part that the results give no reason for is empty.
#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include "html.hpp"
#include "study.hpp"

namespace joulie::report {

/// The whole of report.html. It depends on nothing but the results.
std::string page(const Study& study);

// answer.cpp

/// The one that the answer is about, or null if nothing was compared with the baseline.
const Variant* leading_variant(const Study& study);
Html answer(const Study& study);
Html caveats(const Study& study);

// limits.cpp

/// Each once, the broken ones first.
std::vector<std::string> limit_names(const std::vector<const Variant*>& variants);
/// Says of every limit who kept it and who broke it. Empty if there is none. `lead` may be null.
std::string limits_sentence(const Study& study, const Variant* lead);
/// `limit` is an entry of the summary's limits, or null.
Html limit_cell(Value limit);

// tables.cpp

inline constexpr double kShownAsZeroPct = 0.005;

/// A table with a row for each figure, as means over seeds, and a column for each variant.
class FigureTable {
public:
    explicit FigureTable(const Point& point);

    /// `compared` is the figure's key in the comparison, if it has one.
    void add(const std::string& label, const std::string& path, double unit = 1, const std::string& compared = "");
    /// Only if some variant has a value other than 0.
    void add_if_any(const std::string& label, const std::string& path, double unit = 1,
                    const std::string& compared = "");
    /// The largest of any seed, and only if that is not 0 for some variant.
    void add_worst(const std::string& label, const std::string& path, double unit = 1);
    /// The figures that a plugin lists in its "table_rows", under its labels.
    void add_rows_of_plugin(std::string_view plugin);
    void add_cells(const std::string& label, const std::function<Html(const Variant&)>& cell_of);
    /// The column of `lead`, if the point has it, stays in sight however narrow the page is.
    Html html(const Variant* lead = nullptr) const;

private:
    const Point& point_;
    std::vector<Row> rows_;
};

/// A number, with no decimals if it is whole.
std::string amount(double value);
std::string signed_percent(double pct);
Html change_cell(const Change& change);
/// How a figure of a plugin's section changed from the baseline.
Change plugin_change(const Variant& variant, const std::string& plugin, const std::string& key);
Html comparison_table(const Point& point, const Variant* lead);
/// Explains the comparison's table to a reader who has not seen the manual.
Html table_legend(const Study& study, const Variant* lead);
Html sweep_table(const Study& study, const Variant* lead);

// charts.cpp

/// A part of stacked bars: a value for each variant.
struct Layer {
    std::string name;
    std::vector<double> values;

    bool is_empty() const {
        return std::ranges::none_of(values, [](double value) { return value > 1e-9; });
    }
};

/// A column of timeseries.csv. A limit is drawn dashed.
struct Curve {
    std::string column;
    std::string suffix;
    bool is_limit = false;
    double unit = 1000;  ///< The cells are divided by it, as for kW.
};

Html stacked_bars(const Point& point, const std::string& axis, const std::vector<Layer>& layers);
Html power_chart(const Study& study, const Point& point, const std::string& axis, const std::vector<Curve>& curves);
Html power_over_time(const Study& study, const Point& point);
/// A chart for each column that a plugin publishes, unless another section draws it.
Html plugin_columns(const Study& study, const Point& point);
Html against_the_meter(const Study& study, const Point& point);
Html trade_off(const Study& study);
Html slowdown_by_class(const Point& point);
Html where_energy_went(const Point& point);

// grid_view.cpp

inline constexpr std::array kGridPlugins{"generation", "battery", "tariff", "demand-response"};

inline bool is_grid_plugin(std::string_view name) {
    return std::ranges::find(kGridPlugins, name) != kGridPlugins.end();
}

bool has_supply(const Point& point);
Html grid(const Study& study, const Point& point);

// plugin_views.cpp

Html confusion_matrices(const Point& point);
Html power_tree(const Study& study, const Point& point);
Html co_location(const Point& point);
Html ramps(const Point& point);
Html lost_work(const Point& point);
Html other_plugins(const Point& point);

}  // namespace joulie::report
