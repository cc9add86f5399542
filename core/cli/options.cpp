#include "cli/options.hpp"

#include <fmt/core.h>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "config/checker.hpp"
#include "devtools/description.hpp"

namespace joulie::core {
namespace {

namespace po = boost::program_options;

std::vector<po::option> split_words(const std::string& command, const std::vector<std::string>& words,
                                    const Keys& keys) {
    po::options_description known;
    std::vector<std::string> names{"--help", "--log-level", "--plugin-path"};
    known.add_options()("help,h", "");
    for (const joulie_parameter* key : keys) {
        known.add_options()(option_name(*key).c_str(), new po::untyped_value(key->type == JOULIE_PARAMETER_BOOL), "");
        names.push_back("--" + option_name(*key));
    }
    using namespace po::command_line_style;
    try {
        return po::command_line_parser(words)
            .options(known)
            .style((unix_style & ~allow_guessing) | allow_long_disguise)
            .run()
            .options;
    } catch (const po::unknown_option& fault) {
        const std::string typed = fault.get_option_name().substr(0, fault.get_option_name().find('='));
        throw InputError(fmt::format("{} has no option {}{}", command, quote(typed), suggest(typed, names)));
    } catch (const po::error& fault) {
        throw InputError(fmt::format("{}; see joulie-host {} --help", fault.what(), command));
    }
}

}  // namespace

std::vector<std::string> CommandLine::all(std::string_view option) const {
    std::vector<std::string> values;
    for (const Tree& item : options[option].items) values.push_back(item.text);
    return values;
}

CommandLine parse_command_line(const std::string& command, const std::vector<std::string>& words, const Keys& keys,
                               const Registry& registry) {
    CommandLine line;
    Tree given = Tree::map(command);
    for (const po::option& option : split_words(command, words, keys)) {
        const auto found =
            std::ranges::find_if(keys, [&](const auto* key) { return option_name(*key) == option.string_key; });
        if (found == keys.end()) {
            line.help = line.help || option.string_key == "help";
            line.arguments.insert(line.arguments.end(), option.value.begin(), option.value.end());
            continue;
        }
        const joulie_parameter& key = **found;
        Tree value = option.value.empty() ? Tree::boolean(!is_negated(key)) : Tree::of(option.value.front());
        value.place = "--" + option.string_key;
        if (key.type == JOULIE_PARAMETER_LIST) {
            (given[key.name] ? *given.find(key.name) : given.set(key.name, Tree::list(value.place)))
                .items.push_back(value);
        } else {
            if (given[key.name]) value.fail("given twice");
            given.set(key.name, std::move(value));
        }
    }
    if (line.help) return line;
    for (const joulie_parameter* key : keys) {
        if (key->required != 0 && !given[key->name])
            throw InputError(fmt::format("{} needs --{} ({})", command, option_name(*key), or_empty(key->help)));
    }
    Checker checker(registry);
    line.options = checker.map(given, keys);
    checker.problems.raise();
    return line;
}

std::vector<std::string> take_option(const std::string& option, const char* what, std::vector<std::string>& words) {
    std::vector<std::string> values;
    std::vector<std::string> rest;
    for (size_t i = 0; i < words.size(); ++i) {
        if (words[i].starts_with(option + "=")) {
            values.push_back(words[i].substr(option.size() + 1));
        } else if (words[i] != option) {
            rest.push_back(words[i]);
        } else if (++i < words.size()) {
            values.push_back(words[i]);
        } else {
            throw InputError(option + " needs " + what);
        }
    }
    words = std::move(rest);
    return values;
}

}  // namespace joulie::core
