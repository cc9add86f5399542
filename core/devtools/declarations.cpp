#include "devtools/declarations.hpp"

#include <fmt/core.h>
#include <link.h>

#include <joulie/files.hpp>

#include "config/checker.hpp"
#include "config/formats.hpp"
#include "plugin/parts.hpp"

namespace joulie::core {
namespace {

template <class Record>
Record record_at(const std::string& image, size_t offset) {
    if (offset > image.size() || image.size() - offset < sizeof(Record))
        throw InputError("its ELF tables are cut short");
    Record record;
    std::memcpy(&record, image.data() + offset, sizeof(Record));
    return record;
}

/// From the dynamic symbol table. Boost.DLL's reader lists the static one, and leaves out weak symbols.
std::vector<std::string> exported_symbols(const std::string& image) {
    const auto header = record_at<ElfW(Ehdr)>(image, 0);
    const auto section = [&](size_t index) {
        return record_at<ElfW(Shdr)>(image, header.e_shoff + index * header.e_shentsize);
    };
    std::vector<std::string> names;
    for (size_t i = 0; i < header.e_shnum; ++i) {
        const auto table = section(i);
        for (size_t at = 0; table.sh_type == SHT_DYNSYM && at < table.sh_size; at += sizeof(ElfW(Sym))) {
            const auto symbol = record_at<ElfW(Sym)>(image, table.sh_offset + at);
            const bool defined = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS;
            if (!defined || ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) continue;
            names.emplace_back(&image.at(section(table.sh_link).sh_offset + symbol.st_name));
        }
    }
    return names;
}

void check_key(const joulie_parameter& key, const Registry& registry) {
    const auto require = [&](bool holds, const char* message) {
        if (!holds) throw InputError(fmt::format("parameter {} {}", quote(key.name), message));
    };
    require(!or_empty(key.help).empty(), "has no help");
    require(key.type <= JOULIE_PARAMETER_MAP, "has a type that does not exist");
    require(key.required == 0 || key.default_json == nullptr, "is required, and yet has a default");
    require(key.has_range == 0 || key.minimum <= key.maximum, "has a range that holds no value");
    require(key.choices == nullptr || key.type == JOULIE_PARAMETER_STRING, "has choices, but is not text");
    require(key.fields == nullptr || key.type >= JOULIE_PARAMETER_LIST, "has fields, but is not a list or a map");
    if (key.default_json == nullptr || key.type == JOULIE_PARAMETER_PATH) return;
    Checker checker(registry);
    checker.map(Tree::map("the default of parameter " + quote(key.name)), {&key});
    checker.problems.raise();
}

/// `reserved` are the host's keys in the same map.
void check_keys(const Keys& keys, const Keys& reserved, const Registry& registry, Problems& problems) {
    std::set<std::string_view> names;
    for (const joulie_parameter* key : keys) {
        problems.attempt([&] {
            if (!JOULIE_HAS(joulie_parameter, key, fields) || or_empty(key->name).empty())
                throw InputError("a parameter lacks its size or its name");
            if (!names.insert(key->name).second)
                throw InputError("parameter " + quote(key->name) + " is declared twice");
            if (std::ranges::any_of(reserved, [&](const auto* taken) { return or_empty(taken->name) == key->name; }))
                throw InputError("parameter " + quote(key->name) + " has the name of a key of the host's; rename it");
            check_keys(keys_of(key->fields), {}, registry, problems);
            check_key(*key, registry);
        });
    }
}

}  // namespace

std::string check_descriptor(const Library& library) {
    if (library.name().empty() || library.version().empty()) throw InputError("its name or its version is empty");
    if (library.kinds().empty())
        throw InputError("it offers no kind that this host knows; check the ids of its tables");
    return "version " + library.version();
}

std::string check_exports(const std::string& file) {
    std::vector<std::string> others = exported_symbols(read_file(file));
    for (const char* name : {"joulie_plugin", "_init", "_fini", "_edata", "_end", "__bss_start"})
        std::erase(others, name);
    if (others.empty()) return "only joulie_plugin";
    throw InputError(
        fmt::format("it exports {} besides joulie_plugin, {} in all, which may clash with other code; link "
                    "it with the SDK's version script, as joulie_add_plugin and pkg-config --libs do",
                    quote(others.front()), others.size()));
}

std::string check_parameters(const Registry& registry, const Library& library, const Kind& kind) {
    const joulie_factory& factory = *library.table(kind)->factory;
    const Keys keys = keys_of(factory.parameters);
    Problems problems;
    check_keys(keys, entry_keys(kind), registry, problems);
    if (&kind == &kHardware) {
        for (const uint32_t part : {JOULIE_CPU, JOULIE_GPU})
            check_keys(own_profile_keys(library, part), {}, registry, problems);
    }
    problems.raise();
    return fmt::format("{} declared", keys.size());
}

}  // namespace joulie::core
