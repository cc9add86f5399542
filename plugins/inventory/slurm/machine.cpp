#include "machine.hpp"

#include "lib/mig/mig.hpp"
#include "lib/slurm/gres.hpp"

namespace joulie::slurm {
namespace {

/// 64 boards, the most that a node may have, with seven slices each.
constexpr double kMostSlices = 64 * 7;

std::optional<double> whole_number(const ConfValues& values, std::string_view key, double least = 1) {
    const auto found = values.find(key);
    if (found == values.end()) return std::nullopt;
    const auto number = parse_number(found->second.text);
    if (!number || *number < least || *number != std::floor(*number)) {
        found->second.fail(fmt::format("expected a whole number from {}{}, not {}", least,
                                       key.find("mem") != std::string_view::npos ? ", in MiB" : "",
                                       quote(found->second.text)));
    }
    return number;
}

/// The CPUs that are kept for the system.
double reserved_cpus(const ConfValues& values, double threads_per_core) {
    const auto list = values.find("cpuspeclist");
    if (list == values.end()) return whole_number(values, "corespeccount", 0).value_or(0) * threads_per_core;
    try {
        return static_cast<double>(NamePattern("[" + list->second.text + "]").size());
    } catch (const InputError&) {
        list->second.fail("expected CPUs such as 0-3,64, not " + quote(list->second.text));
    }
}

void read_processors(const ConfValues& values, const ConfValues& settings, Machine& machine) {
    const auto cpus = whole_number(values, "cpus");
    const auto cores = whole_number(values, "corespersocket");
    const double threads = whole_number(values, "threadspercore").value_or(1);
    const double boards = whole_number(values, "boards").value_or(1);
    auto on_board = whole_number(values, "socketsperboard");
    if (!on_board) on_board = whole_number(values, "sockets");
    const double inferred = cpus && cores ? std::floor(*cpus / (*cores * threads)) : 1;
    const double sockets = on_board ? boards * *on_board : std::max(inferred, boards);

    machine.cpus = cpus.value_or(sockets * cores.value_or(1) * threads);
    // A site may schedule only the cores of a node that has threads.
    machine.threads_per_core = cores && machine.cpus == sockets * *cores ? 1 : threads;
    machine.reserved_cpus = reserved_cpus(values, machine.threads_per_core);
    machine.cpus -= machine.reserved_cpus;

    // Slurm's sockets may be NUMA nodes, caches, or a virtual machine's CPUs, none of which draws a processor's power.
    const bool are_parts = word_of(settings, "slurmdparameters").find("_as_socket") != std::string::npos;
    const bool plausible = sockets <= (cores == 1 ? 2 : 4);
    if ((on_board || cores) && !are_parts && plausible) machine.sockets = sockets;
}

/// The boards that hold these slices, if each goes on the first with room, from the largest down.
double boards_for(std::vector<double> shares) {
    std::ranges::sort(shares, std::greater());
    std::vector<double> used;
    for (const double share : shares) {
        const auto board = std::ranges::find_if(used, [&](double taken) { return taken + share < 1 + 1e-9; });
        (board != used.end() ? *board : used.emplace_back()) += share;
    }
    return static_cast<double>(used.size());
}

/// "a100" of "a100_80gb", "a100_3g.20gb" or "a100-mig-3g.20gb", and nothing of "3g.20gb". A longer name, such as
/// "a100-sxm4-80gb", is the driver's own and stays whole.
std::string board_name(std::string type) {
    while (mig_share(type) || type.ends_with("mig")) {
        const size_t mark = type.find_last_of("_-");
        type.erase(mark == std::string::npos ? 0 : mark);
    }
    const auto words = split_words(type, "_-");
    if (words.size() != 2) return type;
    std::string_view unit = words[1];
    const bool is_memory =
        take_number(unit).value_or(0) > 0 && (unit == "g" || unit == "gb" || (unit.empty() && words[1].size() == 2));
    return is_memory ? std::string(words[0]) : type;
}

void read_gpus(const ConfValue& value, Machine& machine) {
    std::vector<Gres> list;
    try {
        list = parse_gres(value.text);
    } catch (const InputError& fault) {
        value.fail(fault.what());
    }
    std::map<std::string, double> by_board;
    std::vector<double> slices;
    for (const Gres& gres : list) {
        if (gres.name != "gpu" || gres.count == 0) continue;
        if (gres.count != std::floor(gres.count) || gres.count + static_cast<double>(slices.size()) > kMostSlices) {
            value.fail("expected a whole number of GPUs, on at most 64 boards, not " + quote(value.text));
        }
        const auto share = mig_share(gres.type);
        if (share) slices.insert(slices.end(), static_cast<size_t>(gres.count), *share);
        if (!share) machine.gpus += gres.count;
        if (!gres.type.empty()) machine.gpu_types.insert(gres.type);
        if (const std::string board = board_name(gres.type); !board.empty())
            by_board[board] += gres.count * share.value_or(1);
    }
    machine.gpus += boards_for(std::move(slices));
    for (const auto& entry : by_board) machine.gpu_boards.push_back(entry.first);
    std::ranges::stable_sort(machine.gpu_boards, std::greater(),
                             [&](const std::string& board) { return by_board[board]; });
}

}  // namespace

Machine machine_of(const std::string& place, const ConfValues& values, const ConfValues& settings) {
    Machine machine;
    machine.place = place;
    read_processors(values, settings, machine);
    if (machine.cpus <= 0)
        throw InputError(place + ": every CPU is reserved for the system; lower CoreSpecCount or CpuSpecList");
    // Slurm's default of 1 means that nobody has stated it.
    if (const double memory_mib = whole_number(values, "realmemory").value_or(1); memory_mib > 1) {
        machine.memory_mib = memory_mib - whole_number(values, "memspeclimit", 0).value_or(0);
        if (machine.memory_mib <= 0) values.at("memspeclimit").fail("it must be less than RealMemory");
    }
    if (const auto gres = values.find("gres"); gres != values.end()) read_gpus(gres->second, machine);
    if (values.contains("weight")) {
        machine.weight =
            word_of(values, "weight") == "infinite" ? UINT32_MAX : whole_number(values, "weight", 0).value_or(1);
    }
    const std::string features = word_of(values, "features");
    for (const std::string_view feature : split_words(features, ",")) machine.features.emplace(feature);
    return machine;
}

}  // namespace joulie::slurm
