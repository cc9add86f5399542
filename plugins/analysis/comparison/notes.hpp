// What a reader must know before quoting a study's figures.
#pragma once

#include <set>

#include "limits.hpp"

namespace joulie::comparison {

/// Sentences, each once, in the order that they come.
class Notes {
public:
    void of_limit(const Verdict& verdict);
    /// Says where a variant is not like for like with the baseline.
    void of_comparison(const Runs& runs, const std::string& variant, const std::string& baseline);
    /// Says which of the numbers behind any of the runs are assumed or borrowed.
    void of_models(Value runs);

    const std::vector<std::string>& all() const { return all_; }

private:
    void add(const std::string& text);
    void of_work(const Runs& runs, const std::string& variant, const std::string& baseline);

    std::vector<std::string> all_;
    std::set<std::string> said_;
};

}  // namespace joulie::comparison
