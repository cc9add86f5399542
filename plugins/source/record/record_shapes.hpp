// A short cut through the parser: a program wrote the trace, so nearly every line repeats an earlier one but for its
// numbers and names.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <joulie/job.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace joulie::trace {

/// A shape is a record's text with blanks in place of some values, and the job that the parser made of it. A line
/// that has the same bytes around the blanks, and plain values in them, is that job with those values. Any other line
/// is left to the parser, so this decides nothing about the format and gives no message. Up to 32
/// bytes past the end of a line are read.
class RecordShapes {
public:
    RecordShapes() = default;
    RecordShapes(const RecordShapes&) = delete;
    RecordShapes& operator=(const RecordShapes&) = delete;

    /// `job` is what the parser made of `text`.
    void learn(std::string_view text, const Job& job);

    /// False if `text` fits no shape. Strings live until the next call.
    bool match(std::string_view text, Job& job);

    struct Field;

private:
    struct Blank {
        const Field* field = nullptr;  // none in the middle of a long fixed text, or at the line's end
        double multiplier = 1;
        double divisor = 1;
        char after = 0;  // tells "2" from "2m" and "2Gi"

        bool operator==(const Blank&) const = default;
    };

    /// Up to 32 bytes, which are compared without a branch.
    struct Fixed {
        static constexpr size_t kLongest = 32;

        explicit Fixed(std::string_view text);
        bool starts(const char* text) const;
        bool operator==(const Fixed&) const = default;

        alignas(16) std::array<char, kLongest> bytes{}, mask{};
        size_t size;
    };

    /// Shapes form a tree, so that what they share is compared once.
    struct Step {
        Fixed fixed;
        Blank blank;
        Step* next = nullptr;
        Step* other = nullptr;     // to try if this one does not fit
        const Job* job = nullptr;  // at the line's end
    };

    /// The value for the job's member at this offset.
    struct Filled {
        size_t offset;
        uint64_t bits;
    };

    /// Gives the blank's end, or null. A name is copied to `names`, which moves on.
    static const char* take(const Blank& blank, const char* text, const char* end, char*& names, Filled& filled);
    const Job* keep(Job job);

    Step* first_step_ = nullptr;
    std::deque<Step> steps_;
    size_t learnt_ = 0;
    std::deque<Job> jobs_;
    std::deque<std::string> job_texts_;
    std::vector<char> names_;
};

}  // namespace joulie::trace
