// Waiting pods, or classes of them, in queue order, in a treap whose every subtree knows the least that any asks for.
#pragma once

#include <joulie/random.hpp>
#include <optional>

#include "cluster/pod.hpp"
#include "scheduler/column_resources.hpp"

namespace joulie::core {

/// This is room for `count` pods with the request.
struct Demand {
    ColumnResources request;
    uint32_t count = 1;

    bool operator==(const Demand&) const = default;
    Demand min(const Demand& other) const { return {request.min(other.request), std::min(count, other.count)}; }
};

template <class Waiter>
class WaitingTree {
public:
    /// It holds all that a search compares, since the pod itself is seldom in the cache.
    struct Item {
        Waiter* waiter;
        Turn turn;
        Demand demand;
        Demand least = demand;
        std::unique_ptr<Item> left = nullptr, right = nullptr;

        uint64_t rank() const { return mix(turn.sequence + 1); }
    };

    bool empty() const { return !root_; }
    // These need an item.
    const Item& head() const { return *head_; }
    const Demand& least() const { return root_->least; }

    void insert(Waiter& waiter, Turn turn, const Demand& demand) {
        auto item = std::make_unique<Item>(Item{&waiter, turn, demand});
        if (head_ == nullptr || item->turn < head_->turn) head_ = item.get();
        insert(root_, std::move(item));
    }

    void erase(Turn turn) {
        const bool was_head = head_->turn.sequence == turn.sequence;
        erase(root_, turn);
        if (!was_head) return;
        for (head_ = root_.get(); head_ != nullptr && head_->left;) head_ = head_->left.get();
    }

    /// Gives the first item behind `after` whose demand passes, or null. If a demand passes, every smaller one must.
    template <class Test>
    const Item* first(const Test& passes, std::optional<Turn> after = {}) const {
        const bool is_head = head_ != nullptr && !after && passes(head_->demand);
        return is_head ? head_ : first(root_.get(), passes, after);
    }

private:
    using Link = std::unique_ptr<Item>;

    template <class Test>
    static const Item* first(const Item* item, const Test& passes, std::optional<Turn> after) {
        if (item == nullptr || !passes(item->least)) return nullptr;
        if (!after || *after < item->turn) {
            if (const Item* earlier = first(item->left.get(), passes, after)) return earlier;
            if (passes(item->demand)) return item;
        }
        return first(item->right.get(), passes, after);
    }

    static void refresh(Item& item) {
        item.least = item.demand;
        if (item.left) item.least = item.least.min(item.left->least);
        if (item.right) item.least = item.least.min(item.right->least);
    }

    static void split(Link tree, Turn at, Link& before, Link& after) {
        if (!tree) return;
        const bool goes_left = tree->turn < at;
        Link rest = std::move(goes_left ? tree->right : tree->left);
        split(std::move(rest), at, goes_left ? tree->right : before, goes_left ? after : tree->left);
        refresh(*tree);
        (goes_left ? before : after) = std::move(tree);
    }

    static Link join(Link before, Link after) {
        if (!before || !after) return before ? std::move(before) : std::move(after);
        if (before->rank() > after->rank()) {
            before->right = join(std::move(before->right), std::move(after));
            refresh(*before);
            return before;
        }
        after->left = join(std::move(before), std::move(after->left));
        refresh(*after);
        return after;
    }

    static void insert(Link& tree, Link item) {
        if (tree && tree->rank() > item->rank()) {
            Link& side = item->turn < tree->turn ? tree->left : tree->right;
            insert(side, std::move(item));
        } else {
            split(std::move(tree), item->turn, item->left, item->right);
            tree = std::move(item);
        }
        refresh(*tree);
    }

    static void erase(Link& tree, Turn turn) {
        if (tree->turn.sequence == turn.sequence) {
            tree = join(std::move(tree->left), std::move(tree->right));
            return;
        }
        erase(turn < tree->turn ? tree->left : tree->right, turn);
        refresh(*tree);
    }

    Link root_;
    const Item* head_ = nullptr;  ///< This is the first in queue order.
};

}  // namespace joulie::core
