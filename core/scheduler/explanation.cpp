#include "scheduler/explanation.hpp"

#include <joulie/c/scorer.h>

#include <joulie/format.hpp>

#include "config/formats.hpp"

namespace joulie::core {

Explanation::Explanation(const PodState& pod, const Search& search, const Capacity& capacity,
                         const FeasibleNodes& feasible)
    : table_(&search.table) {
    for (const joulie_node_block& block : feasible.blocks())
        for_each_bit(block.nodes, [&](uint32_t i) { nodes_.emplace(block.first + i, Ranked{block.first + i}); });
    const auto verdict_on = [&](uint32_t node) {
        if (nodes_.contains(node)) return "could take it";
        if (!search.constraint.matching.contains(node))
            return "ruled out by its selector, tolerations, GPU vendor or partition";
        if (!table_->open().contains(node)) return "asleep, failed or at the limit of pods";
        if (!search.request.fits_in(capacity.largest_request(node, pod.terms.reclaimed))) return "had no room";
        if (search.excluded.contains(node) || (search.constraint.peers && search.constraint.peers->contains(node)))
            return "held a pod that it must keep apart from, or a policy did not admit it there";
        return feasible.count() < search.wanted ? "refused by a plugin's filter"
                                                : "refused by a plugin's filter, or not tried since enough were found";
    };
    std::map<std::string_view, uint32_t> counts;
    for (uint32_t node = 0; node < table_->size(); ++node) ++counts[verdict_on(node)];
    for (const auto& [verdict, count] : counts)
        ruled_out_ += fmt::format("  {}: {}\n", format_count(count, "node"), verdict);
}

void Explanation::add_scores(const Instance& scorer, float weight, const FeasibleNodes& feasible) {
    scorers_.push_back(weight == 1 ? scorer.name() : fmt::format("{} (weight {})", scorer.name(), weight));
    for (const auto& [range, scores] : feasible.ranges()) {
        for (uint32_t i = 0; i < range.count; ++i) {
            const auto found = nodes_.find(range.first + i);
            if (found == nodes_.end() || range.feasible[i] == 0) continue;
            found->second.scores.push_back(scores[i]);
            found->second.total += weight * scores[i];
        }
    }
}

void Explanation::add_terms(Instance& scorer, const PodState& pod, uint32_t node) {
    Tree terms = Tree::map();
    const TreeWriter writer(terms);
    scorer.call(scorer.table<joulie_scorer>().explain, &table_->view, &pod.view, node, writer.raw());
    if (!terms.items.empty()) terms_ += fmt::format("  terms of {} there: {}\n", scorer.name(), to_json(terms));
}

std::string Explanation::ranking(uint32_t chosen) const {
    constexpr size_t kMostShown = 5;
    if (scorers_.empty()) return nodes_.size() == 1 ? "" : "  no scorer was asked\n";
    std::vector<Ranked> best;
    for (const auto& [node, ranked] : nodes_) {
        if (ranked.scores.size() == scorers_.size()) best.push_back(ranked);
    }
    std::ranges::stable_sort(best, {}, [&](const Ranked& each) { return std::pair(each.node != chosen, -each.total); });
    const auto tied = std::ranges::count(best, best.front().total, &Ranked::total);
    TextRows rows{{"  node", "total"}};
    std::ranges::copy(scorers_, std::back_inserter(rows[0]));
    for (const Ranked& each : std::span(best).first(std::min(kMostShown, best.size()))) {
        auto& row = rows.emplace_back(1, fmt::format("  {}", table_->spec(each.node).info.name));
        row.push_back(fmt::format("{:.2f}", each.total));
        for (const float score : each.scores) row.push_back(fmt::format("{:.2f}", score));
    }
    return format_table(rows, "<>") +
           (tied > 1 ? fmt::format("  {} nodes had the best total, and scheduler.tie_break chose\n", tied) : "");
}

std::string Explanation::text(const PodState& pod) const {
    std::string gpus;
    for_each_bit(pod.view.gpu_mask,
                 [&](uint32_t gpu) { gpus += fmt::format("{} {}", gpus.empty() ? ", GPU" : "", gpu); });
    std::string lines =
        fmt::format("pod {} went to {}{}, at {} s after a wait of {} s\n{}{}{}", quote(pod.view.id),
                    table_->spec(pod.view.node).info.name, gpus, to_seconds(table_->now()),
                    to_seconds(table_->now() - pod.view.submit), ruled_out_, ranking(pod.view.node), terms_);
    lines.pop_back();
    return lines;
}

}  // namespace joulie::core
