// Reads YAML, and so JSON, into trees.
#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <charconv>
#include <joulie/files.hpp>
#include <joulie/units.hpp>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <utility>

#include "config/formats.hpp"

namespace joulie::core {
namespace {

constexpr const char* kNoBreakSpace = "\u00a0";

/// Every value's place holds its path, so a path's length multiplies a document's memory.
constexpr size_t kLongestPath = 250;

class TooDeep : public InputError {
    using InputError::InputError;
};

/// Builds trees from the parser's events, where the limits on nesting and aliases can be held as it goes.
class Builder : public YAML::EventHandler {
public:
    Builder(std::string name, bool with_lines) : name_(std::move(name)), with_lines_(with_lines) {}

    Tree documents = Tree::list();

    std::string line_of(const YAML::Mark& mark) const {
        return with_lines_ ? fmt::format("{}:{}", name_, mark.line + 1) : name_;
    }

    void OnDocumentStart(const YAML::Mark& mark) override {
        // yaml-cpp 0.7 gives empty documents for ever at a stray comma.
        if (mark.pos == last_start_) throw InputError(line_of(mark) + ": not valid YAML: a stray character");
        last_start_ = mark.pos;
        anchors_.clear();
        merged_.clear();
    }
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(placed({}, mark), anchor); }

    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& text) override {
        if (!is_utf8(text)) throw InputError(line_of(mark) + ": " + kNotUtf8);
        if (tag == "?" && text.find(kNoBreakSpace) != std::string::npos) {
            throw InputError(line_of(mark) + ": " + quote(text) + " holds a no-break space; type a plain space there");
        }
        add(placed(tag == "?" ? Tree::scalar(text) : Tree::of(text), mark), anchor);
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto found = anchors_.find(anchor);
        if (found == anchors_.end()) throw InputError(line_of(mark) + ": an alias may not refer to what holds it");
        const auto& [bare, items] = found->second;
        charge(bare, open_.size(), mark);
        for (const Tree& item : items) charge(item, open_.size() + 1, mark);
        Tree copy = bare;
        copy.items.assign(items.begin(), items.end());
        add(placed(std::move(copy), mark), YAML::NullAnchor);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override {
        open(Tree::list(), mark, anchor);
    }
    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override {
        open(Tree::map(), mark, anchor);
    }
    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    struct Open {
        Tree tree;
        std::string path;
        YAML::anchor_t anchor;
        bool has_key = false;
        std::string key = {};
        YAML::Mark key_mark = {};
        std::set<std::string> keys = {};
    };

    /// A copy would multiply the memory of anchors within anchors. The items stay where they are as their tree moves.
    struct Anchored {
        Tree bare;
        std::span<const Tree> items;
    };

    std::string next_path() const {
        if (open_.empty()) return "";
        const Open& parent = open_.back();
        if (parent.path.size() > kLongestPath) return parent.path + (parent.path.ends_with("...") ? "" : "...");
        if (parent.tree.is_list()) return fmt::format("{}[{}]", parent.path, parent.tree.items.size());
        if (!parent.has_key) return parent.path;
        return (parent.path.empty() ? "" : parent.path + ".") + parent.key.substr(0, 100);
    }

    Tree placed(Tree tree, const YAML::Mark& mark) {
        const bool keyed = !open_.empty() && open_.back().has_key;
        if (!open_.empty() && !keyed) open_.back().key_mark = mark;
        const std::string path = next_path();
        tree.place = line_of(keyed ? open_.back().key_mark : mark) + (path.empty() ? "" : ": " + path);
        return tree;
    }

    void charge(const Tree& tree, size_t depth, const YAML::Mark& mark) {
        aliased_ += 1 + (tree.text.size() + tree.key.size()) / 256;
        if (aliased_ > kMaxAliasedValues) {
            throw InputError(fmt::format("{}: aliases expand to over {} values", line_of(mark), kMaxAliasedValues));
        }
        check_depth(depth, mark);
        for (const Tree& item : tree.items) charge(item, depth + 1, mark);
    }

    void check_depth(size_t depth, const YAML::Mark& mark) const {
        if (depth > kMaxNesting) throw TooDeep(fmt::format("{}: nested over {} deep", line_of(mark), kMaxNesting));
    }

    void open(Tree tree, const YAML::Mark& mark, YAML::anchor_t anchor) {
        check_depth(open_.size() + 1, mark);
        open_.push_back({placed(std::move(tree), mark), next_path(), anchor});
    }

    void close() {
        Open done = std::move(open_.back());
        open_.pop_back();
        if (done.keys.contains("<<")) inherit(done, merged_.emplace_back(done.tree.take("<<")));
        add(std::move(done.tree), done.anchor);
    }

    /// YAML's merge key.
    static void inherit(Open& map, const Tree& base) {
        if (!base.is_list() && !base.is_map()) base.fail("expected a map to merge, not " + base.shown());
        for (const Tree& item : base.items) {
            if (base.is_list()) {
                inherit(map, item);
            } else if (map.keys.insert(item.key).second) {
                map.tree.items.push_back(item);
            }
        }
    }

    void add(Tree tree, YAML::anchor_t anchor) {
        if (anchor != YAML::NullAnchor) {
            std::vector<Tree> items = std::exchange(tree.items, {});
            anchors_[anchor] = {tree, items};
            tree.items = std::move(items);
        }
        if (open_.empty()) {
            if (tree) documents.items.push_back(std::move(tree));
            return;
        }
        Open& parent = open_.back();
        if (parent.tree.is_map() && !parent.has_key) {
            if (!tree.is_scalar()) tree.fail("expected a key, not " + tree.shown());
            if (!parent.keys.insert(tree.text).second) tree.fail("the key " + quote(tree.text) + " appears twice");
            parent.key = std::move(tree.text);
            parent.has_key = true;
            return;
        }
        tree.key = parent.key;
        parent.has_key = false;
        parent.tree.items.push_back(std::move(tree));
    }

    std::string name_;
    bool with_lines_;
    int last_start_ = -1;
    std::vector<Open> open_;
    std::map<YAML::anchor_t, Anchored> anchors_;
    std::vector<Tree> merged_;  ///< What merge keys held, since anchors may point into it.
    size_t aliased_ = 0;
};

/// A file's lines may all end in a lone carriage return, which YAML takes for a line break but yaml-cpp does not.
void make_breaks_plain(std::string& text) {
    if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
}

/// JSON escapes a character above U+FFFF as a pair of surrogates, which yaml-cpp refuses.
void join_surrogates(std::string& text) {
    const std::string_view content = trim(without_byte_order_mark(text));
    if (!content.starts_with('{') && !content.starts_with('[')) return;
    const auto half_at = [&](size_t at, uint32_t lowest) -> std::optional<uint32_t> {
        uint32_t unit = 0;
        if (at + 6 > text.size() || text.compare(at, 2, "\\u") != 0) return {};
        std::from_chars(&text[at + 2], &text[at + 6], unit, 16);
        return unit - lowest < 0x400 ? std::optional(unit - lowest) : std::nullopt;
    };
    std::string joined;
    size_t copied = 0;
    for (size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
        const auto high = half_at(at, 0xD800);
        const auto low = half_at(at + 6, 0xDC00);
        if (!high || !low) continue;
        joined.append(text, copied, at - copied) += fmt::format("\\U{:08X}", 0x10000 + (*high << 10U) + *low);
        copied = at + 12;
    }
    if (copied > 0) text.replace(0, copied, joined);
}

Tree parse(const std::string& name, std::string text, bool with_lines) {
    const bool no_break_space = text.find(kNoBreakSpace) != std::string::npos;
    make_breaks_plain(text);
    join_surrogates(text);
    std::istringstream stream(std::move(text));
    Builder builder(name, with_lines);
    try {
        YAML::Parser parser(stream);
        while (parser.HandleNextDocument(builder)) {
        }
    } catch (const YAML::Exception& fault) {
        throw InputError(builder.line_of(fault.mark) + ": not valid YAML: " + fault.msg +
                         (no_break_space ? "; replace its no-break spaces with plain ones"
                                         : "; check the brackets and quotes, and indent with spaces"));
    }
    return std::move(builder.documents);
}

/// yaml-cpp scans to the end of the outermost bracket, at 100 bytes or more for each character, before it tells of the
/// first. So text whose brackets pile up is first parsed only as far as the pile, which may yet be within a string.
void refuse_deep_brackets(const std::string& name, const std::string& text, bool with_lines) {
    size_t end = 0;
    for (size_t depth = 0; depth <= 16 * kMaxNesting; ++end) {
        if (end == text.size()) return;
        if (text[end] == '[' || text[end] == '{') ++depth;
        if ((text[end] == ']' || text[end] == '}') && depth > 0) --depth;
    }
    try {
        parse(name, text.substr(0, end), with_lines);
    } catch (const TooDeep&) {
        throw;
    } catch (const InputError&) {
        return;  // It may come from the cut.
    }
}

Tree only_document(Tree documents, const std::string& name) {
    if (documents.items.size() > 1) throw InputError(name + ": expected one YAML document; remove the \"---\" between");
    return documents.items.empty() ? Tree() : std::move(documents.items.front());
}

}  // namespace

Tree parse_documents(const std::string& name, std::string text, bool with_lines) {
    refuse_deep_brackets(name, text, with_lines);
    return parse(name, std::move(text), with_lines);
}

Tree parse_value(const std::string& name, const std::string& text) {
    return only_document(parse_documents(name, text, false), name);
}

Tree read_documents(const std::string& path) try {
    Tree documents = parse_documents(path, read_file(path, kMaxDocumentBytes));
    documents.set_folder(std::filesystem::absolute(path).parent_path());
    return documents;
} catch (const std::bad_alloc& fault) {
    throw std::runtime_error(path + ": " + fault.what());
}

Tree read_document(const std::string& path) {
    Tree document = only_document(read_documents(path), path);
    if (!document) throw InputError(path + ": the file is empty");
    return document;
}

}  // namespace joulie::core
