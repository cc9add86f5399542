// A file of YAML or JSON, in about as much memory as its text takes. It is read with libyaml, since the host's reader
// takes about ten times as long and 40 times as much memory.
#pragma once

#include <cstdint>
#include <cstring>
#include <joulie/host.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace joulie::yaml {

/// A view of one value of a `YamlFile`. It is this head, its key, and then its text or its items.
class Item {
public:
    struct [[gnu::packed]] Head {
        uint32_t size;  ///< This counts all of its bytes.
        uint32_t line;  ///< In a map, this is the line of its key.
        uint8_t type;   ///< This is the type of a `joulie_value`.
        bool is_alias;  ///< It then has a `Link` in place of its text or its items.
    };

    /// Where the text or the items of an anchor are.
    struct Link {
        uint32_t bytes_before;  ///< They start so far before this link.
        uint32_t size;
    };

    explicit Item(const char* bytes) : bytes_(bytes) {}

    Head head() const {
        Head head{};
        std::memcpy(&head, bytes_, sizeof head);
        return head;
    }
    const char* key() const { return bytes_ + sizeof(Head); }
    /// It is empty unless this is a scalar.
    const char* text() const;
    /// Those of a map include what its merge key brings.
    std::vector<Item> items() const;

private:
    std::string_view body() const;

    const char* bytes_;
};

/// It follows the same rules as the host's reader, and has the same limits on nesting and on aliases.
class YamlFile {
public:
    /// Throws an `InputError` that starts with `name` and the line.
    YamlFile(std::string name, std::string text);
    /// Reads the file, and shows it to the host as an input.
    static YamlFile read(const Host& host, const std::string& path);

    const std::string& name() const { return name_; }
    /// Those that are not empty.
    std::vector<Item> documents() const;
    uint64_t bytes() const { return items_.size(); }

private:
    std::string name_;
    std::string items_;
};

}  // namespace joulie::yaml
