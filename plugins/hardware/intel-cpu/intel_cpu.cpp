#include "lib/hardware-model/cpu_estimate.hpp"

namespace {

class IntelCpu : public joulie::hardware::EstimatingCpuCatalogue {
public:
    static void declare(joulie::Parameters& parameters) { declare_for("Intel", parameters); }
    explicit IntelCpu(const joulie::Settings& settings) : EstimatingCpuCatalogue(settings) {
        load_beside_plugin({"intel-cpu.specpower.yaml", "intel-cpu.catalogue.yaml"});
    }
};

}  // namespace

JOULIE_PLUGIN("intel-cpu", "1.0.0", IntelCpu)
