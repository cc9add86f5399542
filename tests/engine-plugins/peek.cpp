// A command that plays a scenario for a minute, and prints the first node's twin and tallies.
#include <cstdio>
#include <joulie/command.hpp>

namespace {

class Peek : public joulie::Command {
public:
    void run(const joulie::CommandHost& host, const std::vector<std::string>& arguments) override {
        joulie::RunRequest request;
        request.scenario = arguments.at(0);
        const joulie_run& run = host.open_run(request).raw();
        joulie::call(run.advance, run.context, joulie::kMinute);
        std::printf("%g W of %g W\n", run.cluster->measured_w[0], run.cluster->capped_w[0]);
        std::printf("%u pods, %g W\n", run.cluster->pods[0], run.cluster->power_w[0]);
    }
};

}  // namespace

JOULIE_PLUGIN("peek", "1.0.0", Peek)
