#include "yaml_file.hpp"

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <joulie/text.hpp>
#include <joulie/units.hpp>
#include <joulie/value.hpp>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "json_as_yaml.hpp"

namespace joulie::yaml {
namespace {

constexpr size_t kMaxNesting = 64;
constexpr size_t kMaxAliasedValues = 500'000;
constexpr std::string_view kMergeKey = "<<";
constexpr std::string_view kNoBreakSpace = "\u00a0";

bool holds_items(uint8_t type) { return type == JOULIE_LIST || type == JOULIE_MAP; }

std::vector<Item> items_in(std::string_view bytes) {
    std::vector<Item> items;
    for (; !bytes.empty(); bytes.remove_prefix(items.back().head().size)) items.emplace_back(bytes.data());
    return items;
}

void inherit(Item base, std::set<std::string_view>& keys, std::vector<Item>& items) {
    for (const Item item : base.items()) {
        if (base.head().type == JOULIE_LIST) {
            inherit(item, keys, items);
        } else if (keys.insert(item.key()).second) {
            items.push_back(item);
        }
    }
}

bool can_be_merged(Item base) {
    return base.head().type == JOULIE_MAP ||
           (base.head().type == JOULIE_LIST && std::ranges::all_of(base.items(), can_be_merged));
}

uint8_t type_of_unquoted(std::string_view text) {
    if (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL") return JOULIE_NULL;
    if (parse_number(text)) return JOULIE_NUMBER;
    const std::string word = lower_case(text.substr(0, 6));
    return word == "true" || word == "false" ? JOULIE_BOOL : JOULIE_STRING;
}

/// Up to a zero byte, as plugins see every text.
std::string_view text_of(const yaml_char_t* text) { return text != nullptr ? reinterpret_cast<const char*>(text) : ""; }

/// Writes the parser's events down as items.
class ItemWriter {
public:
    ItemWriter(const std::string& name, std::string& out) : name_(name), out_(out) {}

    void take(const yaml_event_t& event) {
        line_ = event.start_mark.line + 1;
        switch (event.type) {
            case YAML_DOCUMENT_START_EVENT:
                return anchors_.clear();
            case YAML_SCALAR_EVENT:
                return scalar(event);
            case YAML_ALIAS_EVENT:
                return alias(std::string(text_of(event.data.alias.anchor)));
            case YAML_SEQUENCE_START_EVENT:
                return open(JOULIE_LIST, text_of(event.data.sequence_start.anchor));
            case YAML_MAPPING_START_EVENT:
                return open(JOULIE_MAP, text_of(event.data.mapping_start.anchor));
            case YAML_SEQUENCE_END_EVENT:
            case YAML_MAPPING_END_EVENT:
                return close();
            default:
                return;
        }
    }

private:
    /// A value without its head and key, which is what an alias links to.
    struct Body {
        uint8_t type;
        size_t begin, size = 0;
        size_t values = 1;  ///< Each 256 bytes of text count as one more.
        size_t levels = 0;
    };

    struct Open {
        size_t head;
        Body body;
        std::string anchor;
        size_t next_head = SIZE_MAX;  ///< This is that of the item whose key has come.
        std::set<std::string> keys = {};
    };

    [[noreturn]] void fail(const std::string& message) const {
        throw InputError(fmt::format("{}:{}: {}", name_, line_, message));
    }

    bool wants_key() const {
        return !open_.empty() && open_.back().body.type == JOULIE_MAP && open_.back().next_head == SIZE_MAX;
    }

    size_t write_head(std::string_view key) {
        const size_t at = out_.size();
        const Item::Head head{0, static_cast<uint32_t>(line_), JOULIE_NULL, false};
        out_.append(reinterpret_cast<const char*>(&head), sizeof head).append(key).push_back('\0');
        return at;
    }

    void add_key(uint8_t type, const std::string& key) {
        if (type == JOULIE_NULL || holds_items(type))
            fail(std::string("expected a key, not ") + (type == JOULIE_NULL ? "nothing" : "a list or a map"));
        if (!open_.back().keys.insert(key).second) fail("the key " + quote(key) + " appears twice");
        open_.back().body.values += key.size() / 256;
        open_.back().next_head = write_head(key);
    }

    /// Gives the place of the value's head.
    size_t begin_value() {
        const bool has_key = !open_.empty() && open_.back().body.type == JOULIE_MAP;
        return has_key ? std::exchange(open_.back().next_head, SIZE_MAX) : write_head("");
    }

    void end_value(size_t at, const Body& body, bool is_alias = false) {
        if (out_.size() > UINT32_MAX) fail("its values pass the limit of 4 GiB in memory; split the file");
        const Item item(&out_[at]);
        const Item::Head head{static_cast<uint32_t>(out_.size() - at), item.head().line, body.type, is_alias};
        std::memcpy(&out_[at], &head, sizeof head);
        if (item.key() == kMergeKey && !can_be_merged(item)) {
            line_ = head.line;
            fail("expected a map to merge under \"<<\"");
        }
        if (open_.empty()) return;
        Body& parent = open_.back().body;
        parent.values += body.values;
        parent.levels = std::max(parent.levels, body.levels + 1);
    }

    void scalar(const yaml_event_t& event) {
        const bool is_unquoted = event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && event.data.scalar.tag == nullptr;
        std::string_view text = text_of(event.data.scalar.value);
        if (is_unquoted && text.find(kNoBreakSpace) != std::string_view::npos)
            fail(quote(text) + " holds a no-break space; type a plain space there");
        const uint8_t type = is_unquoted ? type_of_unquoted(text) : uint8_t{JOULIE_STRING};
        if (type == JOULIE_NULL) text = "";
        Body body{type, 0, text.size() + 1, 1 + text.size() / 256};
        if (wants_key()) {
            add_key(type, std::string(text));
        } else {
            const size_t head = begin_value();
            out_.append(text).push_back('\0');
            end_value(head, body);
        }
        body.begin = out_.size() - body.size;
        if (event.data.scalar.anchor != nullptr) anchors_[std::string(text_of(event.data.scalar.anchor))] = body;
    }

    void alias(const std::string& anchor) {
        const auto found = anchors_.find(anchor);
        if (found == anchors_.end()) {
            fail(std::ranges::count(open_, anchor, &Open::anchor) > 0
                     ? "an alias may not refer to what holds it"
                     : "not valid YAML: no anchor before it is named " + quote(anchor));
        }
        const Body body = found->second;
        aliased_ += body.values;
        if (aliased_ > kMaxAliasedValues) fail(fmt::format("aliases expand to over {} values", kMaxAliasedValues));
        check_depth(body.levels);
        if (wants_key()) return add_key(body.type, out_.substr(body.begin, body.size - 1));
        const size_t head = begin_value();
        const Item::Link link{static_cast<uint32_t>(out_.size() - body.begin), static_cast<uint32_t>(body.size)};
        out_.append(reinterpret_cast<const char*>(&link), sizeof link);
        end_value(head, body, true);
    }

    void check_depth(size_t levels) const {
        if (open_.size() + levels > kMaxNesting) fail(fmt::format("nested over {} deep", kMaxNesting));
    }

    void open(uint8_t type, std::string_view anchor) {
        check_depth(1);
        if (wants_key()) return add_key(type, "");
        const size_t head = begin_value();
        open_.push_back({head, {type, out_.size()}, std::string(anchor)});
        anchors_.erase(open_.back().anchor);
    }

    void close() {
        Open done = std::move(open_.back());
        open_.pop_back();
        done.body.size = out_.size() - done.body.begin;
        end_value(done.head, done.body);
        if (!done.anchor.empty()) anchors_[done.anchor] = done.body;
    }

    const std::string& name_;
    std::string& out_;
    size_t line_ = 1;
    std::vector<Open> open_;
    std::map<std::string, Body> anchors_;
    size_t aliased_ = 0;
};

[[noreturn]] void refuse(const std::string& name, std::string_view text, const yaml_parser_t& parser) {
    if (parser.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    if (parser.error == YAML_READER_ERROR) {
        const auto line = std::ranges::count(text.substr(0, parser.problem_offset), '\n') + 1;
        const bool is_control = std::string_view(parser.problem).starts_with("control") && parser.problem_value != 0;
        throw InputError(fmt::format("{}:{}: {}", name, line,
                                     is_control ? "not valid YAML: it has a control character; remove it" : kNotUtf8));
    }
    const bool began_earlier = parser.context != nullptr && parser.context_mark.line != parser.problem_mark.line;
    throw InputError(fmt::format(
        "{}:{}: not valid YAML: {}{}; {}", name, parser.problem_mark.line + 1, parser.problem,
        began_earlier ? fmt::format(" {} that starts on line {}", parser.context, parser.context_mark.line + 1) : "",
        text.find(kNoBreakSpace) != std::string_view::npos ? "replace its no-break spaces with plain ones"
                                                           : "check the brackets and quotes, and indent with spaces"));
}

}  // namespace

std::string_view Item::body() const {
    const char* own = key() + std::strlen(key()) + 1;
    if (!head().is_alias) return {own, bytes_ + head().size};
    Link link{};
    std::memcpy(&link, own, sizeof link);
    return {own - link.bytes_before, link.size};
}

const char* Item::text() const { return holds_items(head().type) ? "" : body().data(); }

std::vector<Item> Item::items() const {
    if (!holds_items(head().type)) return {};
    std::vector<Item> items = items_in(body());
    const auto merge = std::ranges::find_if(items, [](Item item) { return item.key() == kMergeKey; });
    if (merge == items.end()) return items;
    const Item base = *merge;
    items.erase(merge);
    std::set<std::string_view> keys;
    for (const Item item : items) keys.insert(item.key());
    inherit(base, keys, items);
    return items;
}

YamlFile::YamlFile(std::string name, std::string text) : name_(std::move(name)) {
    make_json_plain_yaml(text);
    items_.reserve(text.size() + text.size() / 4);
    yaml_parser_t parser;
    if (yaml_parser_initialize(&parser) == 0) throw std::bad_alloc();
    const std::unique_ptr<yaml_parser_t, decltype(&yaml_parser_delete)> parser_owner(&parser, yaml_parser_delete);
    yaml_parser_set_input_string(&parser, reinterpret_cast<const yaml_char_t*>(text.data()), text.size());
    ItemWriter writer(name_, items_);
    for (yaml_event_t event; yaml_parser_parse(&parser, &event) != 0;) {
        const std::unique_ptr<yaml_event_t, decltype(&yaml_event_delete)> event_owner(&event, yaml_event_delete);
        if (event.type == YAML_STREAM_END_EVENT) return;
        writer.take(event);
    }
    refuse(name_, text, parser);
}

YamlFile YamlFile::read(const Host& host, const std::string& path) {
    constexpr size_t kMaxBytes = size_t{1} << 30U;
    host.show_input(path, 0, "");
    std::string text = read_file(path, kMaxBytes);
    host.show_input(path, 0, text);
    return {path, std::move(text)};
}

std::vector<Item> YamlFile::documents() const {
    std::vector<Item> documents = items_in(items_);
    std::erase_if(documents, [](Item item) { return item.head().type == JOULIE_NULL; });
    return documents;
}

}  // namespace joulie::yaml
