#include "physics/ramps.hpp"

#include <fmt/core.h>

#include <cmath>
#include <joulie/units.hpp>
#include <set>

namespace joulie::core {
namespace {

constexpr size_t kMaxWindows = 10;

Duration read_window(const Tree& window) {
    const double seconds = window.is_scalar() ? parse_duration_s(window.text).value_or(0) : 0;
    if (!(seconds >= 1 && seconds <= to_seconds(kDay)) || seconds != std::floor(seconds))
        window.fail("expected whole seconds from 1 s to 1 day, such as 10s or 15m, not " + window.shown());
    return from_seconds(seconds);
}

}  // namespace

Ramps::Ramps(const Tree& windows) : are_stated_(windows) {
    if (windows.items.size() > kMaxWindows) windows.fail(fmt::format("list at most {} windows", kMaxWindows));
    std::set<Duration> lengths;
    if (!windows) lengths = {kSecond, kMinute, 15 * kMinute};
    for (const Tree& window : windows.items) lengths.insert(read_window(window));
    for (const Duration length : lengths) rises_.windows.push_back({length});
    falls_ = rises_;
}

void Ramps::Rises::add(double value, Time begin, Time end) {
    if (windows.empty()) return;
    if (lows_.empty()) return lows_.push_back({value, end});
    if (value <= lows_.back().value) {
        while (lows_.size() > 1 && lows_[lows_.size() - 2].value >= value) lows_.pop_back();
        lows_.back() = {value, end};
        for (Window& window : windows) window.first = std::min(window.first, lows_.size() - 1);
        return;
    }
    for (Window& window : windows) {
        // The last low ends at `begin`, so it stops this search.
        while (lows_[window.first].end <= begin - window.length) ++window.first;
        window.largest = std::max(window.largest, value - lows_[window.first].value);
    }
    lows_.push_back({value, end});

    const size_t expired = windows.back().first;
    if (expired <= lows_.size() / 2) return;
    lows_.erase(lows_.begin(), lows_.begin() + static_cast<ptrdiff_t>(expired));
    for (Window& window : windows) window.first -= expired;
}

Tree Ramps::summary() const {
    Tree all = Tree::map();
    for (size_t i = 0; i < rises_.windows.size(); ++i) {
        const double window_s = to_seconds(rises_.windows[i].length);
        Tree& ramp = all.set(fmt::format("{:.0f}s", window_s), Tree::map());
        ramp.set("window_s", window_s);
        ramp.set("rise_w", rises_.windows[i].largest);
        ramp.set("fall_w", falls_.windows[i].largest);
        if (are_stated_) ramp.set("stated", Tree::boolean(true));
    }
    return all;
}

}  // namespace joulie::core
