// Chooses the caps that save a given power at the least loss of speed.
#pragma once

#include <algorithm>
#include <array>
#include <joulie/cluster.hpp>
#include <memory>
#include <span>
#include <vector>

namespace joulie::response {

/// A device's power and speed at one utilisation, from no cap at level 0 to the lowest cap at `kLevels`.
/// A level between two whole ones is interpolated.
class CapCurve {
public:
    static constexpr int kLevels = 32;

    /// `kind` is JOULIE_CPU or JOULIE_GPU. No cap is below `least_share` of the part's maximum.
    CapCurve(Node node, uint32_t kind, double utilization, double least_share);

    double cap_w(double level) const { return max_w_ - (max_w_ - least_w_) * level / kLevels; }
    double level_of(double cap_w) const;
    double power_w(double level) const {
        const int below = std::min(static_cast<int>(level), kLevels - 1);
        const double share = level - below;
        return (1 - share) * point(below).power_w + share * point(below + 1).power_w;
    }
    double speed(int level) const { return point(level).speed; }

private:
    const Prediction& point(int level) const { return points_[static_cast<size_t>(level)]; }

    double max_w_, least_w_;
    std::array<Prediction, kLevels + 1> points_;
};

/// The curves of every type of node, at utilisations in steps of 0.5%. Each is made when it is first asked for.
class CapCurves {
public:
    explicit CapCurves(double least_share) : least_share_(least_share) {}

    /// A utilisation that is above 0 and rounds to it gives the curve of a device that idles while a process holds it.
    const CapCurve& at(Node node, uint32_t kind, double utilization) {
        const double exact = std::min(1.0, utilization) * kSteps;
        auto step = static_cast<size_t>(exact);
        if (exact - static_cast<double>(step) >= 0.5) ++step;
        if (step == 0 && utilization > 0) step = kHeldStep;
        const size_t index = (size_t{node.info().type} * 2 + kind) * (kHeldStep + 1) + step;
        return index < curves_.size() && curves_[index] ? *curves_[index] : make(index, node, kind, step);
    }
    const CapCurve& held(Node node, uint32_t kind) { return at(node, kind, kHeld); }

private:
    static constexpr size_t kSteps = 200, kHeldStep = kSteps + 1;
    /// At this utilisation a GPU idles while a process holds it, as in a pause.
    static constexpr double kHeld = 1e-9;

    const CapCurve& make(size_t index, Node node, uint32_t kind, size_t step);

    double least_share_;
    std::vector<std::unique_ptr<CapCurve>> curves_;
};

/// Devices that are alike in part, load, priority and sensitivity. They share one cap, as the pods of a gang should.
struct CapGroup {
    const CapCurve* curve;
    int32_t priority;
    double sensitivity;
    double weight = 0;  ///< The group's power at the meter is so many times that of its curve.
    double level = 0;
};

/// Raises the groups' levels until they save `saving_w`, or can save no more. The lowest priority goes first, and
/// within it the step that loses the least work for each watt.
void choose_levels(std::span<CapGroup> groups, double saving_w);

}  // namespace joulie::response
