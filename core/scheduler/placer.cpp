#include "scheduler/placer.hpp"

#include <joulie/random.hpp>

namespace joulie::core {
namespace {

/// A policy's filter should be exact. This bounds the cost when it is not.
constexpr int kMaxAdmissionAttempts = 8;

/// A scorer's `find_best` is compared with its scores for a run's first pods, and then for one pod in so many.
constexpr uint64_t kFirstPodsChecked = 256, kCheckPeriod = 1024;

}  // namespace

std::list<ScorerEntry> make_scorers(Environment& environment, const Tree& entries) {
    std::list<ScorerEntry> scorers;
    for (Tree entry : entries.items) {
        const auto weight = static_cast<float>(entry.take("weight").number);
        scorers.emplace_back(environment, kScorer, entry).weight = weight;
    }
    return scorers;
}

uint32_t nodes_to_score(uint32_t nodes, double percentage) {
    constexpr uint32_t kMin = 100;
    constexpr uint32_t kLargestSupported = 5000;
    if (percentage > 0) return std::max(kMin, static_cast<uint32_t>(nodes * percentage / 100));
    const uint32_t size = std::min(nodes, kLargestSupported);
    return std::max(kMin, size * std::max(5U, 50 - size / 125) / 100);
}

Placer::Placer(Environment& environment, const Tree& scorers, const Options& options, const NodeTable& table,
               Capacity& capacity)
    : environment_(environment),
      table_(table),
      capacity_(capacity),
      scorers_(make_scorers(environment, scorers)),
      percentage_(options.percentage_of_nodes_to_score) {
    if (options.random_ties) tie_seed_ = derive_seed(environment.seed, "ties");
    for (ScorerEntry& scorer : scorers_) {
        // Any other weight could round two scores to one total.
        if (scorers_.size() == 1 && scorer.weight == 1 && JOULIE_HAS(joulie_scorer, scorer, find_best))
            finds_best_ = scorer->find_best != nullptr;
        if (JOULIE_HAS(joulie_scorer, scorer, choose_gpus) && scorer->choose_gpus != nullptr)
            gpu_choosers_.push_back(&scorer);
        if (scorer->filter == nullptr) continue;
        add_filter([&](const Pod& pod,
                       const joulie_candidates& nodes) { scorer.call(scorer->filter, &table_.view, &pod, &nodes); },
                   JOULIE_HAS(joulie_scorer, scorer, flags) && (scorer->flags & JOULIE_SCORER_FILTERS_BY_SIZE) != 0);
    }
}

void Placer::add_filter(Filter filter, bool by_size) {
    filters_.push_back(std::move(filter));
    filters_go_by_size_ = filters_go_by_size_ && by_size;
    feasible_.filter = [this](const joulie_candidates& nodes) {
        for (const Filter& each : filters_) each(placing_->view, nodes);
    };
}

bool Placer::reserve(const PodState& lead, Choice choice) {
    const PodGroup pods = in_hand_ = lead.group();
    cursor_before_ = cursor_;
    feasible_.filtered = not_admitted_ = false;
    excluded_.resize(table_.size());
    // Placing unlike pods by score can spread the first ones so that a later one fits nowhere, where packing would do.
    const auto is_unlike = [&](const PodState* pod) { return !pod->alike(*pods[0]); };
    const auto place = [&] {
        return reserve_each(pods, choice) ||
               (std::ranges::any_of(pods.subspan(1), is_unlike) && reserve_each(pods, Choice::kFirstFit));
    };

    bool reserved = false;
    std::vector<uint32_t> refused_nodes;
    for (int attempt = 0; attempt < kMaxAdmissionAttempts && place(); ++attempt) {
        reserved = !admit || admit(pods);
        if (reserved) break;
        not_admitted_ = true;
        for (const PodState* pod : pods) excluded_.set(refused_nodes.emplace_back(pod->view.node), true);
        give_back(pods);
    }
    for (const uint32_t node : refused_nodes) excluded_.set(node, false);
    if (reserved) return true;
    in_hand_ = {};
    has_refused = has_refused || was_refused();
    return false;
}

bool Placer::reserve_each(PodGroup pods, Choice choice) {
    const bool apart = pods[0]->keeps_apart();
    size_t placed = 0;
    for (; placed < pods.size(); ++placed) {
        PodState& pod = *pods[placed];
        capacity_.show_reclaimed(pod.terms.reclaimed);
        const uint32_t node = choose_node(pod, choice);
        capacity_.show_reclaimed(false);
        if (node == JOULIE_NONE) break;
        capacity_.take(pod, node, gpu_choosers_.empty() ? 0 : choose_gpus(pod, node));
        if (apart) excluded_.set(node, true);
    }
    for (const PodState* pod : pods.first(apart ? placed : 0)) excluded_.set(pod->view.node, false);
    if (placed < pods.size()) give_back(pods.first(placed));
    return placed == pods.size();
}

void Placer::give_back(PodGroup pods) {
    for (PodState* pod : pods) {
        capacity_.give_back(*pod);
        pod->view.node = JOULIE_NONE;
        pod->view.gpu_mask = 0;
    }
    cursor_ = cursor_before_;
    explanations_.clear();
}

uint32_t Placer::choose_node(const PodState& pod, Choice choice) {
    placing_ = &pod;
    const ColumnResources request = ColumnResources::of(pod.request);
    const bool as_logged = choice == Choice::kAsLogged && pod.logged_node != JOULIE_NONE;
    const uint32_t start = as_logged ? pod.logged_node : choice == Choice::kFirstFit ? 0 : cursor_;
    const Search search{table_,
                        *pod.constraint,
                        excluded_,
                        request,
                        capacity_.may_fit(request, pod.terms.reclaimed),
                        capacity_.largest_gpu_request(),
                        start,
                        nodes_to_score(table_.size(), percentage_)};
    cursor_ = feasible_.find(search);
    if (feasible_.count() == 0) return JOULIE_NONE;
    Explanation* explanation = nullptr;
    if (!environment_.explained.empty() && environment_.explained.contains(pod.view.id))
        explanation =
            &explanations_.insert_or_assign(&pod, Explanation(pod, search, capacity_, feasible_)).first->second;
    if (feasible_.count() == 1 || choice == Choice::kFirstFit || as_logged) return feasible_.first();
    const uint32_t node = best_node(pod, explanation);
    if (explanation == nullptr || node == JOULIE_NONE) return node;
    for (ScorerEntry& scorer : scorers_) {
        if (scorer->explain != nullptr) explanation->add_terms(scorer, pod, node);
    }
    return node;
}

uint32_t Placer::best_node(const PodState& pod, Explanation* explanation) {
    finds_best_ ? ask_for_best(pod, explanation) : score_all(pod, explanation);
    const uint32_t node = feasible_.pick(tie_seed_ ? derive_seed(*tie_seed_, pod.view.id) : 0);
    if (node == JOULIE_NONE && finds_best_)
        scorers_.front().report_error("found no best node for pod " + quote(pod.view.id));
    return node;
}

void Placer::ask_for_best(const PodState& pod, Explanation* explanation) {
    ScorerEntry& scorer = scorers_.front();
    const std::span<uint64_t> best = feasible_.best();
    const std::vector<uint32_t>& changed = capacity_.changed.take();
    const joulie_feasible_nodes nodes{sizeof nodes, static_cast<uint32_t>(best.size()), feasible_.blocks().data(),
                                      changed.data(), static_cast<uint32_t>(changed.size())};
    scorer.call(scorer->find_best, &table_.view, &pod.view, &nodes, best.data());
    if (++pods_asked_ > kFirstPodsChecked && pods_asked_ % kCheckPeriod != 0 && explanation == nullptr) return;
    const std::vector<uint64_t> found(best.begin(), best.end());
    score_all(pod, explanation);
    if (!std::ranges::equal(found, best))
        scorer.report_error("its scores and its find_best disagree on the best nodes for pod " + quote(pod.view.id));
}

void Placer::score_all(const PodState& pod, Explanation* explanation) {
    feasible_.lay_out();
    // With no scorer, every node has a total of zero.
    if (scorers_.empty()) feasible_.add_scores(true, 0);
    for (ScorerEntry& scorer : scorers_) {
        for (const auto& [nodes, scores] : feasible_.ranges())
            scorer.call(scorer->score, &table_.view, &pod.view, &nodes, scores);
        if (!feasible_.add_scores(&scorer == &scorers_.front(), scorer.weight))
            scorer.report_error(
                fmt::format("gave pod {} a score that is NaN or not from 0 to 100", quote(pod.view.id)));
        if (explanation != nullptr) explanation->add_scores(scorer, scorer.weight, feasible_);
    }
    feasible_.take_highest_totals();
}

uint64_t Placer::choose_gpus(const PodState& pod, uint32_t node) {
    if (pod.request.gpu_millionths == 0) return 0;
    for (ScorerEntry* scorer : gpu_choosers_) {
        uint64_t mask = 0;
        scorer->call((*scorer)->choose_gpus, &table_.view, &pod.view, node, &mask);
        if (mask == 0) continue;
        if (capacity_.gpus_fit(node, mask, pod.request)) return mask;
        scorer->report_error(fmt::format("chose the GPUs {:#b} of node {} for pod {}, which needs {} with room for it",
                                         mask, quote(table_.spec(node).info.name), quote(pod.view.id),
                                         pod.request.gpu_devices()));
    }
    return 0;
}

void Placer::tell_explanations() {
    for (const PodState* pod : in_hand_) {
        const auto found = explanations_.find(pod);
        if (found == explanations_.end()) continue;
        environment_.log.info(fmt::format("run {}: {}", environment_.run, found->second.text(*pod)));
        environment_.explained[pod->view.id] = true;
    }
    explanations_.clear();
}

}  // namespace joulie::core
