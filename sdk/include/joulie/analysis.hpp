// An analysis of a study's runs. See c/analysis.h.
#pragma once

#include <string>

#include "c/analysis.h"
#include "plugin.hpp"

namespace joulie {

class Analysis : public Plugin {
public:
    static constexpr const char* kId = JOULIE_ANALYSIS_ID;

    /// Writes the keys that summary.json gains.
    virtual void analyse(Value summary, Writer& out) = 0;
    /// Gives the lines for a terminal.
    virtual std::string describe(Value summary) = 0;

    template <class T>
    static joulie_analysis make_table() {
        auto table = detail::table_for<joulie_analysis, T>();
        table.analyse = [](void* instance, const joulie_value* summary, const joulie_writer* out,
                           const joulie_error* error) {
            Writer writer(out);
            return guard(error, [&] { detail::self<T>(instance).analyse(Value(summary), writer); });
        };
        table.describe = [](void* instance, const joulie_value* summary, const char** text, const joulie_error* error) {
            Analysis& self = detail::self<T>(instance);
            return guard(error, [&] { *text = (self.description_ = self.describe(Value(summary))).c_str(); });
        };
        return table;
    }

private:
    std::string description_;
};

}  // namespace joulie
