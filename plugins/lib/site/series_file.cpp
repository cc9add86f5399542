#include "series_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <joulie/text.hpp>
#include <joulie/units.hpp>

#include "lib/sharing/key.hpp"
#include "row_filter.hpp"
#include "row_times.hpp"

namespace joulie::site {
namespace {

using table::Table;

/// Ten years of minutes.
constexpr size_t kMostRows = 5'300'000;

/// A spreadsheet saves a cell with the symbol of its format. Removes it from `text`, and returns it.
std::string_view take_symbol(std::string& text) {
    for (const std::string_view symbol : {"$", "€", "£", "%"}) {
        const size_t at = text.find(symbol);
        if (at == std::string::npos) continue;
        text.erase(at, symbol.size());
        // It sets the symbol apart with a no-break space.
        const size_t space = text.find("\u00A0");
        if (space != std::string::npos && (space == at || space + 2 == at)) text.erase(space, 2);
        return symbol;
    }
    return {};
}

class SeriesReader {
public:
    SeriesReader(const Settings& settings, const Quantity& quantity)
        : settings_(settings),
          quantity_(quantity),
          file_key_(quantity.file),
          value_key_(std::string(quantity.name) + "_column"),
          unit_key_(std::string(quantity.name) + "_unit"),
          table_(open()),
          is_caiso_(&quantity == &kPrice && table_.find("lmp_type")),
          value_(choose_value_column()),
          unit_column_(settings[unit_key_] ? std::nullopt : table_.find("unit|units|uom|unit_of_measure|einheit")),
          currency_column_(&quantity == &kPrice ? table_.find("currency") : std::nullopt) {}

    SeriesFile read() {
        take_unit();
        RowTimes times(table_, settings_, file_key_);
        RowFilter filter(table_, settings_[file_key_ + "_where"]);
        size_t rows = 0;
        while (table_.next()) {
            if (!filter.keeps_row()) continue;
            if (++rows > kMostRows) table_.fail("over " + std::to_string(kMostRows) + " rows; use hourly means");
            times.add(value());
        }
        if (rows == 0) filter.fail_if_it_dropped_all();
        refuse_if_unit_is_in_doubt();
        std::vector<Reading> readings = times.readings();
        SeriesOptions options = series_options(settings_);
        options.times_are_ends = times.are_ends();
        try {
            return {Series(table_.path(), std::move(readings), options), table_.names()[value_], currency_};
        } catch (const TwoValues& clash) {
            explain(clash, times.has_only_days());
        }
    }

private:
    /// A whole name, or else a part of one: "LCA".
    std::string value_pattern() const {
        const auto name = settings_.get<std::string>(value_key_, "");
        return name.empty() ? quantity_.columns : name + "|*" + name + "*";
    }

    Table open() const {
        try {
            return Table(settings_.get<std::string>(file_key_),
                         {.needs = {RowTimes::pattern(settings_, file_key_), value_pattern()}});
        } catch (const InputError& fault) {
            if (std::string_view(fault.what()).find("no column is named") == std::string_view::npos) throw;
            throw InputError(fault.what() + ("; choose with " + file_key_ + "_time_column and " + value_key_));
        }
    }

    /// That tells a price from a "Price area", and from a column that is empty.
    bool holds_numbers(size_t column) const {
        return !table_.holds_dates(column) && std::ranges::any_of(table_.sample(column), [](const std::string& cell) {
            return cell.find_first_of("0123456789") <
                   cell.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");
        });
    }

    size_t choose_value_column() const {
        // CAISO's day-ahead, 15-minute and 5-minute reports each have their own name for the price.
        const std::string pattern =
            is_caiso_ && !settings_[value_key_] ? "mw|prc|value|" + value_pattern() : value_pattern();
        for (const std::string_view choice : table::split_at(pattern, "|")) {
            const std::vector<size_t> columns = columns_of_numbers(choice);
            if (!columns.empty()) return pick(columns, table::plain_name(choice.substr(0, choice.find('*', 1))));
        }
        const size_t column = table_.column(pattern);
        if (!holds_something_else(column)) return column;
        throw InputError(table_.path() + ": by its name, the column " + quote(table_.heading(column)) + " is not the " +
                         (&quantity_ == &kPrice ? "whole price" : "carbon intensity") +
                         "; export that, or choose a column with " + value_key_);
    }

    /// Such as the share of carbon-free energy, or one part of a price. The user's own choice is never doubted.
    bool holds_something_else(size_t column) const {
        const table::Words name(table_.names()[column]);
        if (settings_[value_key_] || name.has("total|incl|including|with")) return false;
        // Beside a locational marginal price (LMP), the price of energy is one of its parts.
        const bool is_part = &quantity_ == &kPrice && name.has("energy") && !name.has("lmp|lbmp") &&
                             !table_.find_all("*lmp*|*lbmp*").empty();
        return is_part || name.has(quantity_.other_words);
    }

    std::vector<size_t> columns_of_numbers(std::string_view pattern) const {
        std::vector<size_t> columns = table_.find_all(pattern);
        std::erase_if(columns, [&](size_t column) { return !holds_numbers(column) || holds_something_else(column); });
        return columns;
    }

    /// One of the columns that a pattern found, where `word` leads that pattern. "Price (EUR/MWh)" goes before "Price
    /// forecast", but nothing tells "Price north" from "Price south".
    size_t pick(std::vector<size_t> columns, const std::string& word) const {
        const auto name_of = [&](size_t column) { return quote(table_.heading(column)); };
        const auto is_qualified = [&](size_t column) {
            const std::string& name = table_.heading(column);
            return table::plain_name(name.substr(0, name.find_first_of("(["))) != word;
        };
        if (!std::ranges::all_of(columns, is_qualified)) std::erase_if(columns, is_qualified);
        if (columns.size() > 1) {
            throw InputError(table_.path() + ": either of the columns " + name_of(columns[0]) + " and " +
                             name_of(columns[1]) + " could be meant; choose with " + value_key_);
        }
        for (const size_t other : columns_of_numbers("*" + word + "*")) {
            if (other == columns[0] || settings_[value_key_]) continue;
            settings_.host().info(table_.path() + ": using the column " + name_of(columns[0]) + ", not " +
                                  name_of(other) + "; choose with " + value_key_);
            break;
        }
        return columns[0];
    }

    std::string unit_choices() const { return std::string(quantity_.unit) + ", " + quantity_.other_units; }

    /// `place` names the text in a message.
    StatedUnit known_unit(std::string_view text, const std::string& place) const {
        StatedUnit unit = quantity_.unit_in(text);
        if (!unit.unclear) return unit;
        throw InputError(place + ": the unit in " + quote(text) + " is unknown or incomplete; set " + unit_key_ +
                         " to one of: " + unit_choices());
    }

    /// From the setting, or else the column's name, or else a title above the header.
    void take_unit() {
        const std::string& name = table_.names()[value_];
        if (const Value setting = settings_[unit_key_]) {
            const StatedUnit unit = quantity_.unit_in(setting.as<std::string>());
            if (!unit.conversion)
                setting.fail("unknown unit " + setting.shown() + "; write one such as " + unit_choices());
            conversion_ = unit.conversion;
            currency_ = unit.currency.empty() ? quantity_.unit_in(name).currency : unit.currency;
            return;
        }
        StatedUnit unit =
            is_caiso_ ? StatedUnit{Conversion{}, false, "USD"} : known_unit(table_.heading(value_), table_.place());
        for (const std::string& title : table_.titles()) {
            const std::string lower = lower_case(title);
            const auto is_in_title = [&](std::string_view mark) { return lower.find(mark) != std::string::npos; };
            if (unit.conversion || std::ranges::none_of(table::split_at(quantity_.title_marks, "|"), is_in_title))
                continue;
            if (!is_utf8(title)) throw InputError(table_.path() + ": its title states a unit, but " + kNotUtf8);
            const std::string currency = unit.currency;
            unit = known_unit(title, table_.path());
            if (unit.currency.empty()) unit.currency = currency;
        }
        conversion_ = unit.conversion;
        currency_ = unit.currency;
        if (conversion_) unit_column_.reset();
    }

    /// A sign such as "$" agrees with any currency.
    void note_currency(const std::string& currency) {
        if (currency.empty() || currency == currency_) return;
        const auto is_code = [](const std::string& text) { return text.size() == 3; };
        if (is_code(currency) && is_code(currency_)) {
            table_.fail("this price is in " + currency + ", but the header or an earlier row has " + currency_ +
                        "; keep one currency");
        }
        if (!is_code(currency_)) currency_ = currency;
    }

    void take_unit_of_row(size_t column) {
        if (table_.text(column) == row_unit_) return;
        row_unit_ = table_.text(column);
        const StatedUnit unit = known_unit(row_unit_, table_.place());
        conversion_ = unit.conversion;
        note_currency(unit.currency);
    }

    double value() {
        if (table_.missing(value_)) return NAN;
        if (unit_column_) take_unit_of_row(*unit_column_);
        std::string cell(table_.text(value_));
        const std::string_view symbol = take_symbol(cell);
        if (!symbol.empty()) note_currency(quantity_.unit_in(symbol).currency);
        if (currency_column_ && table_.text(*currency_column_) != currency_) {
            note_currency(quantity_.unit_in(table_.text(*currency_column_)).currency);
        }
        const double value = conversion_.value_or(Conversion{})(table_.number(value_, trim(cell)));
        if (value < quantity_.least || value > quantity_.most) {
            table_.fail(value_, quote(table_.text(value_)) + " is not from " +
                                    std::to_string(std::lround(quantity_.least)) + " to " +
                                    std::to_string(std::lround(quantity_.most)) + " " + quantity_.unit +
                                    "; empty the cell if it marks missing data, or set " + unit_key_);
        }
        if (!conversion_) largest_bare_ = std::max(largest_bare_, std::abs(value));
        return value;
    }

    void refuse_if_unit_is_in_doubt() const {
        // WattTime gives its marginal rate in lb/MWh, but users convert it too.
        if (largest_bare_ > 0 && table::Words(table_.names()[value_]).has("moer")) {
            throw InputError(table_.path() + ": the column " + quote(table_.names()[value_]) + " names no unit; set " +
                             unit_key_ + " to one of: " + unit_choices());
        }
        if (largest_bare_ == 0 || largest_bare_ > quantity_.too_small) return;
        throw InputError(table_.path() + ": the column " + quote(table_.names()[value_]) +
                         " names no unit, and its values are very small for " + quote(quantity_.unit) + "; set " +
                         unit_key_ + " to that, or to one of: " + quantity_.other_units);
    }

    [[noreturn]] void explain(const TwoValues& clash, bool has_only_days) const {
        Table again = open();
        const auto cell = telling_cell(again, clash.first_line, clash.second_line);
        if (!cell && has_only_days) {
            throw InputError(clash.what() + std::string("; no column gives a time of day, so add one such as 14:00, "
                                                        "or name a column of numbered hours \"Hour ending\""));
        }
        throw InputError(clash.what() +
                         (cell ? "; the rows differ under " + quote(cell->first) + ", so choose one series, as in " +
                                     file_key_ + "_where: {" + quote(cell->first) + ": " + quote(cell->second) + "}"
                               : "; keep one row for each time, or set " + file_key_ +
                                     "_timezone if the file's clock goes back here"));
    }

    const Settings& settings_;
    const Quantity& quantity_;
    std::string file_key_, value_key_, unit_key_;
    Table table_;
    bool is_caiso_;
    size_t value_;
    std::optional<size_t> unit_column_, currency_column_;
    std::optional<Conversion> conversion_;
    std::string row_unit_, currency_;
    /// Of the values for which no unit was stated.
    double largest_bare_ = 0;
};

}  // namespace

void declare_rows(Parameters& parameters, const std::string& file) {
    parameters.optional<std::string>(file + "_time_column",
                                     "The column of `" + file + "` with each row's time, if it has no usual name");
    parameters.optional<std::string>(file + "_timezone",
                                     "The zone of its timestamps, if neither they nor their header name one: "
                                     "`Europe/Berlin`, `UTC-7`. By default, UTC");
    parameters.optional<Map>(file + "_where",
                             "Takes only the rows with these cells, such as `{NODE: TH_NP15_GEN-APND}`");
}

void declare_value_column(Parameters& parameters, const Quantity& quantity) {
    const std::string name = quantity.name;
    parameters.optional<std::string>(name + "_column", "The name, or a part of it, of the column with the " + name);
    parameters.optional<std::string>(name + "_unit",
                                     std::string("Its unit: ") + quantity.unit + ", " + quantity.other_units +
                                         ". By default, the one that the file states, or else the first");
}

SeriesFile read_series(const Settings& settings, const Quantity& quantity) {
    return read_once(settings, quantity, [&] { return read_table_of(settings, quantity); });
}

SeriesFile read_once(const Settings& settings, const Quantity& quantity, const std::function<SeriesFile()>& read) {
    const std::string rows = quantity.file;
    const std::string values = quantity.name;
    const std::array<std::string, 8> used{rows,
                                          rows + "_time_column",
                                          rows + "_timezone",
                                          rows + "_where",
                                          values + "_column",
                                          values + "_unit",
                                          "any_year",
                                          "fill_gaps"};
    const auto matters = [&](std::string_view name) { return std::ranges::find(used, name) != used.end(); };
    const std::string key = "series " + values + " " + quantity.unit + " " + sharing::key_of(settings, matters);
    SeriesFile file = *settings.host().shared<SeriesFile>(key, read);
    file.series = file.series.for_run(settings.host());
    return file;
}

SeriesFile read_table_of(const Settings& settings, const Quantity& quantity) {
    return SeriesReader(settings, quantity).read();
}

SeriesOptions series_options(const Settings& settings) {
    return {.any_year = settings.get<bool>("any_year"), .fill_gaps = settings.get<bool>("fill_gaps")};
}

}  // namespace joulie::site
