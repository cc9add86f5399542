// A JSON-like tree in which every value remembers where it was written.
#pragma once

#include <joulie/value.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace joulie::core {

struct Tree {
    uint32_t type = JOULIE_NULL;
    double number = 0;
    std::string text;
    std::string key;
    std::string place;
    std::string folder;  ///< Where it starts, if it is a relative path.
    std::vector<Tree> items;

    Tree();
    Tree(const Tree&);
    Tree(Tree&&) noexcept;
    Tree& operator=(const Tree&);
    Tree& operator=(Tree&&) noexcept;
    ~Tree();

    static Tree map(std::string place = "");
    static Tree list(std::string place = "");
    static Tree of(double number);
    static Tree of(std::string_view text);
    static Tree boolean(bool value);
    /// A number or a bool if `text` spells one, as YAML reads an unquoted scalar.
    static Tree scalar(std::string_view text);
    static Tree copy_of(const joulie_value& value);

    explicit operator bool() const { return type != JOULIE_NULL; }
    bool is_map() const { return type == JOULIE_MAP; }
    bool is_list() const { return type == JOULIE_LIST; }
    bool is_scalar() const { return *this && !is_map() && !is_list(); }
    bool is_true() const { return number != 0; }
    double number_or(double otherwise) const { return *this ? number : otherwise; }
    Duration duration() const { return from_seconds(number); }

    /// A null tree if there is no such key.
    const Tree& operator[](std::string_view name) const;
    Tree* find(std::string_view name);

    Tree& set(std::string_view name, Tree value);
    Tree& set(std::string_view name, std::string_view value) { return set(name, of(value)); }
    Tree& set(std::string_view name, double value) { return set(name, of(value)); }
    Tree& set_count(std::string_view name, uint64_t count) { return set(name, static_cast<double>(count)); }
    /// Removes the key and gives its value.
    Tree take(std::string_view name);

    /// Lays `over` on top. Maps merge key by key, and anything else replaces.
    void merge(const Tree& over);
    void set_folder(const std::string& path);

    std::string shown() const;
    [[noreturn]] void fail(const std::string& message) const;
};

/// The tree in the form that plugins read, with its root first. The values point into the tree.
std::vector<joulie_value> view_of(const Tree& tree);

/// A tree that is kept together with its view.
class Document {
public:
    explicit Document(Tree tree) : tree_(std::move(tree)), values_(view_of(tree_)) {}
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    const joulie_value* root() const { return values_.data(); }
    const Tree& tree() const { return tree_; }

private:
    Tree tree_;
    std::vector<joulie_value> values_;
};

/// Lets a plugin fill a map or a list.
class TreeWriter {
public:
    explicit TreeWriter(Tree& root);
    TreeWriter(const TreeWriter&) = delete;
    TreeWriter& operator=(const TreeWriter&) = delete;

    const joulie_writer* raw() const { return &raw_; }

private:
    Tree& add(const char* key, Tree value);

    std::vector<Tree*> open_;
    std::string place_;
    joulie_writer raw_ = sized<joulie_writer>();
};

}  // namespace joulie::core
