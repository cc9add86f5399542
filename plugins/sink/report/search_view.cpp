#include "search_view.hpp"

#include <fmt/core.h>

#include <functional>
#include <joulie/units.hpp>

#include "key_titles.hpp"
#include "views.hpp"

namespace joulie::report {
namespace {

/// A trial's number, or NaN if its runs failed.
using Reading = std::function<double(Value trial)>;

void replace_each(std::string& text, const std::string& from, const std::string& to) {
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
}

/// A goal is one key, or several with * or / between them.
std::string goal_in_words(std::string_view goal) {
    std::string words;
    for (size_t begin = 0, end = 0; begin < goal.size(); begin = end + 1) {
        end = std::min(goal.find_first_of("*/", begin), goal.size());
        words += title_of_key(std::string(trim(goal.substr(begin, end - begin))));
        if (end < goal.size()) words += goal[end] == '*' ? " × " : " ÷ ";
    }
    return words;
}

class SearchView {
public:
    explicit SearchView(Value search) : search_(search), varied_(search["varied"].items()) {}

    Html html() const {
        Html reasons;
        for (const Value line : search_["reasons"].items()) reasons += tag("li", in_words(line));
        const Html all = tag("details", tag("summary", "Every setting that was tried") + table_of(search_["trials"]));
        return tag("section class=search", tag("p id=verdict", in_words(search_["verdict"])) + tag("ul", reasons) +
                                               tag("h2", "The trade-off") + aside(explanation()) +
                                               tag("div class=pair", charts()) + table_of(search_["trade_off"]) +
                                               (varied_.size() > 1 ? all : Html()) + aside(paths() + as_typed())) +
               tag("h2", search_["best"] ? "The best setting in detail" : "The nearest setting in detail");
    }

private:
    std::string goal() const { return search_["goal"].get<std::string>("key"); }

    /// One of the search's own sentences, with titles in place of the keys that it speaks of.
    std::string in_words(Value sentence) const {
        auto text = sentence.as<std::string>();
        for (const std::string most : {"highest ", "lowest "})
            replace_each(text, most + goal(), most + goal_in_words(goal()));
        for (const Value each : search_["requirements"].items()) {
            const auto key = each.get<std::string>("key");
            if (title_of_key(key) != key) replace_each(text, " " + key + " is ", " the " + title_of_key(key) + " is ");
        }
        return text;
    }

    std::string name_of(size_t axis) const { return varied_[axis].get<std::string>("name"); }

    double setting_of(Value trial, size_t axis) const {
        return trial["settings"].get<double>(varied_[axis].get<std::string>("path"));
    }

    bool is_best(Value trial) const {
        const auto agrees = [&](Value best) { return trial["settings"].get<double>(best.key()) == best.as<double>(); };
        return search_["best"] && std::ranges::all_of(search_["best"].items(), agrees);
    }

    /// A product of keys has no unit that a reader knows, so it is set against the best.
    bool goal_is_relative() const {
        return search_["goal"].get<bool>("is_compound") && search_.get<double>("value", 0) != 0;
    }

    double goal_of(Value trial) const {
        const auto value = trial.get<double>("value", NAN);
        return goal_is_relative() ? 100 * value / search_.get<double>("value") : value;
    }

    std::string goal_title() const {
        return goal_is_relative() ? "The goal (% of the best)" : capitalized_title(goal());
    }

    /// A key that has no title keeps its spelling.
    static std::string capitalized_title(const std::string& key) {
        const std::string title = title_of_key(key);
        return title == key ? key : capitalized(title);
    }

    std::string explanation() const {
        std::string text =
            fmt::format("The goal is the {} {}.", search_["goal"].get<bool>("maximize") ? "highest" : "lowest",
                        goal_in_words(goal()));
        for (const Value each : search_["requirements"].items()) {
            const auto typed = each.get<std::string>("requirement");
            const bool may_equal = typed.find('=') != std::string::npos;
            const char* upper = may_equal ? "at most" : "under";
            const char* lower = may_equal ? "at least" : "over";
            text += fmt::format(" The {} must be {} {}.", title_of_key(each.get<std::string>("key")),
                                typed.find('<') != std::string::npos ? upper : lower, brief(each["bound"]));
        }
        if (varied_.size() == 1) return text;
        return text + fmt::format(
                          " Each mark and each row is the best trial at one value of {}. If no trial there met "
                          "the requirements, it is the one that came nearest.",
                          name_of(1));
    }

    std::string as_typed() const {
        std::string required;
        for (const Value each : search_["requirements"].items())
            required += (required.empty() ? ", with " : ", ") + each.get<std::string>("requirement");
        return fmt::format(" In the command's own keys, the goal was {}{}.", goal(), required);
    }

    std::string paths() const {
        std::string text = "The search varied ";
        for (const Value& axis : varied_)
            text += (&axis == varied_.data() ? "" : " and ") + axis.get<std::string>("path");
        std::string scaled;
        for (const Value each : search_["scaled"].items())
            scaled += fmt::format("{}{} = {}", scaled.empty() ? "" : ", ", each.key(), brief(each));
        return text + (scaled.empty() ? "." : ". These grew in proportion to the first: " + scaled + ".");
    }

    /// With two settings, a trial that misses has an arbitrary first setting. It is drawn only where it shows why.
    Html charts() const {
        const bool has_two = varied_.size() > 1;
        const auto counts = [&](Value trial) { return !has_two || !search_["best"] || trial.get<bool>("meets"); };
        Html html = chart(goal_title(), [&](Value trial) { return counts(trial) ? goal_of(trial) : NAN; });
        if (has_two) html += chart(name_of(0), [&](Value trial) { return counts(trial) ? setting_of(trial, 0) : NAN; });
        for (const Value each : search_["requirements"].items()) {
            const auto key = each.get<std::string>("key");
            const auto misses_it = [&](Value trial) { return misses(trial, key); };
            if (has_two && std::ranges::none_of(search_["trade_off"].items(), misses_it)) continue;
            html += chart(
                capitalized_title(key), [&](Value trial) { return trial["figures"].get<double>(key, NAN); },
                each["bound"]);
        }
        return html;
    }

    static bool misses(Value trial, const std::string& key) {
        return std::ranges::any_of(trial["failed"].items(),
                                   [&](Value each) { return each.get<std::string>("key") == key; });
    }

    /// Against the last varied setting, with a line at the `bound` if there is one.
    Html chart(const std::string& title, const Reading& reading, Value bound = {}) const {
        const auto series = [&](const char* name, const char* mark, const std::function<bool(Value)>& has,
                                const Reading& height) {
            std::string pairs;
            for (const Value trial : search_["trade_off"].items()) {
                if (!has(trial) || std::isnan(height(trial))) continue;
                pairs += fmt::format("{}[{},{}]", pairs.empty() ? "" : ",", setting_of(trial, varied_.size() - 1),
                                     height(trial));
            }
            return pairs.empty() ? Html() : tag(fmt::format("data value=\"[{}]\" data-mark={}", pairs, mark), name);
        };
        const auto meets = [](Value trial) { return trial.get<bool>("meets"); };
        const Html content = series(
                                 "Best", "best", [&](Value trial) { return is_best(trial); }, reading) +
                             series("Meets the requirements", "meets", meets, reading) +
                             series("Misses a requirement", "misses", std::not_fn(meets), reading) +
                             series(
                                 "Required", "bound", [&](Value /*trial*/) { return bool(bound); },
                                 [&](Value /*trial*/) { return bound.as<double>(); });
        return tag("figure data-chart=search", tag("canvas role=img", "") +
                                                   tag("span class=x", name_of(varied_.size() - 1)) +
                                                   tag("span class=y", title) + content);
    }

    Row row_of(Value trial) const {
        Row row;
        for (size_t axis = 0; axis < varied_.size(); ++axis)
            row.emplace_back(fmt::format("{}", setting_of(trial, axis)));
        for (const Value key : search_["keys"].items()) {
            const auto name = key.as<std::string>();
            const Html cell = amount(trial["figures"].get<double>(name, NAN));
            row.push_back(misses(trial, name) ? tag("span class=over", cell) : cell);
        }
        if (goal_is_relative()) row.emplace_back(figure(trial.get<bool>("meets") ? goal_of(trial) : NAN));
        if (is_best(trial)) {
            row.push_back(tag("mark", "best"));
        } else {
            row.emplace_back(trial.get<bool>("meets") ? "meets" : trial.get<std::string>("error", "misses"));
        }
        return row;
    }

    Html table_of(Value trials) const {
        std::vector<Row> rows(1);
        for (size_t axis = 0; axis < varied_.size(); ++axis) rows[0].emplace_back(name_of(axis));
        for (const Value key : search_["keys"].items()) rows[0].emplace_back(capitalized_title(key.as<std::string>()));
        if (goal_is_relative()) rows[0].emplace_back(goal_title());
        rows[0].emplace_back("Requirements");
        for (const Value trial : trials.items()) rows.push_back(row_of(trial));
        return table(rows, "trials");
    }

    Value search_;
    std::vector<Value> varied_;
};

}  // namespace

Html search_view(const Study& study) {
    const Value search = study.summary["search"];
    return search ? SearchView(search).html() : Html();
}

}  // namespace joulie::report
