// Room and requests in a byte for each resource, so that a search reads a quarter of the memory.
#pragma once

#include <optional>

#include "cluster/node_table.hpp"
#include "engine/pod.hpp"

namespace joulie::core {

/// Each is an amount rounded down to five significant bits, from 1/16 up to 3,712. Grades order as their amounts do.
struct Grades {
    int8_t cpu, memory, gpus;

    static Grades of(const Demand& room) { return from_steps(steps_of(bits_of(room))); }

    /// Only if all amounts of these grades are at least the demand's, so that grades alone tell where it fits.
    static std::optional<Grades> exactly(const Demand& demand) {
        const Four bits = bits_of(demand);
        const Four steps = steps_of(bits);
        const Four lost = bits ^ (steps < 0 ? Four{} : (steps + kFirstStep) << kDroppedBits);
        return (lost[0] | lost[1] | lost[2]) == 0 ? std::optional(from_steps(steps)) : std::nullopt;
    }

private:
    using Four = int32_t __attribute__((vector_size(16)));

    static constexpr int kDroppedBits = 19;
    static constexpr int32_t kFirstStep = std::bit_cast<int32_t>(0.0625F) >> kDroppedBits;
    static constexpr int32_t kFirstGrade = INT8_MIN + 2;
    static constexpr int32_t kMostSteps = INT8_MAX - kFirstGrade;

    static Four bits_of(const Demand& amounts) {
        using Floats = float __attribute__((vector_size(16)));
        // Adding zero makes a negative zero positive.
        return std::bit_cast<Four>(Floats{amounts.cpu_cores, amounts.memory_gib, amounts.gpus} + 0.0F);
    }
    /// It is -1 from zero up to the first step, and -2 below zero.
    static Four steps_of(Four bits) {
        const Four steps = (bits >> kDroppedBits) - kFirstStep;
        return (steps > kMostSteps ? Four{} + kMostSteps : steps | steps >> 31) + (bits >> 31);
    }
    static Grades from_steps(Four steps) {
        const Four grades = steps + kFirstGrade;
        return {static_cast<int8_t>(grades[0]), static_cast<int8_t>(grades[1]), static_cast<int8_t>(grades[2])};
    }
};

/// The room of a block's nodes.
struct alignas(kCacheLine) BlockGrades {
    std::array<int8_t, kBlock> cpu, memory, gpus;

    void set(uint32_t place, Grades room) {
        cpu[place] = room.cpu;
        memory[place] = room.memory;
        gpus[place] = room.gpus;
    }
};

}  // namespace joulie::core
