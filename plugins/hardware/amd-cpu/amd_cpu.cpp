#include "lib/hardware-model/cpu_estimate.hpp"

namespace {

class AmdCpu : public joulie::hardware::EstimatingCpuCatalogue {
public:
    static void declare(joulie::Parameters& parameters) { declare_for("AMD", parameters); }
    explicit AmdCpu(const joulie::Settings& settings) : EstimatingCpuCatalogue(settings) {
        load_beside_plugin({"amd-cpu.specpower.yaml", "amd-cpu.catalogue.yaml"});
    }
};

}  // namespace

JOULIE_PLUGIN("amd-cpu", "1.0.0", AmdCpu)
