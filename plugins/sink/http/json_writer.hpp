// Writes JSON straight into text, because nlohmann-json must first build a tree, and would do so under the run's lock.
// For a reply shaped like /telemetry of 5,000 nodes of 8 GPUs (12 MiB; GCC 12 at -O2, medians of five rounds), building
// that tree took 2.4 times as long as this writer, the whole reply 5 times as long, and 65 MiB in place of 23. A tree
// for every 16 nodes holds the lock for less, but needs its texts joined by hand and still took 4 times as long in all.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <joulie/text.hpp>
#include <joulie/value.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace joulie::live {

/// Writes at most 32 characters. A number of ordinary size is rounded to seven decimals, as whole numbers print several
/// times faster than the shortest exact digits do. A whole one has no point.
inline char* print_number(char* out, double number) {
    constexpr int64_t kScale = 10'000'000;
    char* const limit = out + 32;
    if (std::abs(number) < 1e15 && static_cast<double>(static_cast<int64_t>(number)) == number) {
        return std::to_chars(out, limit, static_cast<int64_t>(number)).ptr;
    }
    if (!(number > 0.01 && number < 1e7)) return std::to_chars(out, limit, number).ptr;
    const int64_t scaled = std::llrint(number * kScale);
    char* const point = std::to_chars(out, out + 8, scaled / kScale).ptr;
    // The added 1 keeps the leading zeros, and then becomes the point.
    out = std::to_chars(point, point + 8, static_cast<uint32_t>(kScale + scaled % kScale)).ptr;
    *point = '.';
    while (out[-1] == '0') --out;
    return out - 1 == point ? point : out;
}

class JsonWriter {
public:
    /// `name` is a literal that needs no escape. `value` is as for `item`.
    template <size_t kSize, class T>
    void set(const char (&name)[kSize], const T& value) {
        char* out = claim(kSize + 2);
        *out = '"';
        out = std::copy_n(name, kSize - 1, out + 1);
        *out++ = '"';
        *out = ':';
        item(value);
    }

    template <size_t kSize, class Fill>
    void list(const char (&name)[kSize], Fill fill) {
        set(name, Nested<Fill>{'[', fill});
    }

    /// For a key that is users' text. An item must follow.
    void key(std::string_view name) {
        text(name);
        put(':');
    }

    /// A bool, a number (null unless finite), text, a host's value, or a function that fills a map.
    template <class T>
    void item(const T& value) {
        if constexpr (std::is_same_v<T, bool>) {
            raw(value ? "true" : "false");
        } else if constexpr (std::is_arithmetic_v<T>) {
            number(static_cast<double>(value));
        } else if constexpr (std::is_invocable_v<T>) {
            item(Nested<T>{'{', value});
        } else {
            text(value);
            put(',');
        }
    }

    void item(Value value) {
        if (value.is_list() || value.is_map()) {
            open(value.is_list() ? '[' : '{');
            for (const Value inner : value.items()) {
                if (value.is_map()) key(inner.key());
                item(inner);
            }
            close();
        } else if (value.raw()->type == JOULIE_STRING) {
            item(value.raw()->text);
        } else if (value.raw()->type == JOULIE_BOOL) {
            item(value.as<bool>());
        } else {
            number(value ? value.as<double>() : NAN);
        }
    }

    /// An item that is JSON already.
    void raw(std::string_view json) {
        std::ranges::copy(json, claim(json.size()));
        put(',');
    }

    /// `bracket` is '{' or '['.
    void open(char bracket) {
        put(bracket);
        closers_.push_back(bracket == '[' ? ']' : '}');
    }

    void close() {
        if (text_[used_ - 1] == ',') --used_;
        put(closers_.back());
        put(',');
        closers_.pop_back();
    }

    bool in_list() const { return closers_.ends_with(']'); }

    /// The one item that was written, as a line.
    std::string finish() {
        text_.resize(used_);
        text_.back() = '\n';
        return std::move(text_);
    }

private:
    template <class Fill>
    struct Nested {
        char bracket;
        const Fill& fill;
    };

    template <class Fill>
    void item(const Nested<Fill>& nested) {
        open(nested.bracket);
        nested.fill();
        close();
    }

    char* claim(size_t bytes) {
        if (used_ + bytes > text_.size()) grow(used_ + bytes);
        return text_.data() + std::exchange(used_, used_ + bytes);
    }

    /// Apart, so that `claim` is small enough to inline.
    void grow(size_t bytes) {
        constexpr size_t kUsualReply = 3000;
        text_.resize(std::max(kUsualReply, bytes * 3 / 2));
    }

    void put(char c) { *claim(1) = c; }

    void number(double value) {
        if (!std::isfinite(value)) return raw("null");
        char* const end = print_number(claim(33), value);
        *end = ',';
        used_ = static_cast<size_t>(end + 1 - text_.data());
    }

    void text(std::string_view value) {
        const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
        put('"');
        if (std::ranges::all_of(value, is_plain)) {
            std::ranges::copy(value, claim(value.size()));
        } else {
            escape(value);
        }
        put('"');
    }

    void escape(std::string_view value) {
        for (const char c : valid_utf8(value)) {
            if (static_cast<unsigned char>(c) < ' ') {
                fmt::format_to(claim(6), "\\u{:04x}", static_cast<int>(c));
                continue;
            }
            if (c == '"' || c == '\\') put('\\');
            put(c);
        }
    }

    std::string text_;  // each item is followed by a comma, which `close` takes back
    size_t used_ = 0;
    std::string closers_;
};

}  // namespace joulie::live
