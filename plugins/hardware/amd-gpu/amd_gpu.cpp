#include "lib/hardware-model/catalogue_hardware.hpp"

namespace {

class AmdGpu : public joulie::hardware::GpuCatalogue {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about("AMD GPUs, which borrow their response to a cap from NVIDIA boards.");
    }
    explicit AmdGpu(const joulie::Settings& settings) : GpuCatalogue(settings) {
        load_beside_plugin({"amd-gpu.catalogue.yaml"});
    }
};

}  // namespace

JOULIE_PLUGIN("amd-gpu", "1.0.0", AmdGpu)
