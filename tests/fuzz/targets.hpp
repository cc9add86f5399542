// The fuzz targets. Each gives one input to a parser, and calls `require` on what must hold of the answer.
// An `InputError` is a fair answer; any other exception is a finding.
#pragma once

#include <joulie/error.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "lib/table/spelling.hpp"

namespace joulie::fuzz {

struct Target {
    std::string_view name;
    void (*read)(const std::string& input);
    /// The plugin that `joulie_plugin` stands for, if the target calls one.
    const char* plugin = nullptr;
};

std::vector<Target> word_targets();
std::vector<Target> document_targets();
std::vector<Target> plugin_targets();
std::vector<Target> reader_targets();
std::vector<Target> message_targets();
std::vector<Target> setting_targets();

/// Ends the process unless `holds`, so that libFuzzer saves the input.
void require(bool holds, std::string_view property, std::string_view shown = {});

/// The path of a file in memory that holds `text` until the next call.
std::string file_with(std::string_view text);

/// The path of a file with this name, in the folder that the fuzzer keeps for inputs that name each other.
std::string file_named(const std::string& name, std::string_view text);

/// Such an input is passed over, so that no reader is led out of that folder.
inline bool may_name_a_path(std::string_view input) { return input.find_first_of("/\\") != std::string_view::npos; }

/// Long lists of hosts take the same paths as short ones, and seconds.
bool names_many_hosts(std::string_view text);

/// False if `step` refuses its input.
template <class Step>
bool accepts(Step step) {
    try {
        step();
        return true;
    } catch (const InputError&) {
        return false;
    }
}

/// Each line of an input is a case.
template <void (*Read)(const std::string&)>
void each_line(const std::string& input) {
    // Up to a zero byte, since these texts reach the parsers as C strings.
    for (const std::string_view line : table::split_at(input.c_str(), "\n")) accepts([&] { Read(std::string(line)); });
}

}  // namespace joulie::fuzz
