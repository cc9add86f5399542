#include "lib/hardware-model/catalogue_hardware.hpp"

namespace {

class NvidiaGpu : public joulie::hardware::GpuCatalogue {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about("NVIDIA data-centre GPUs, with responses to a cap that are fitted to measured runs.");
    }
    explicit NvidiaGpu(const joulie::Settings& settings) : GpuCatalogue(settings) {
        load_beside_plugin({"nvidia-gpu.catalogue.yaml"});
    }
};

}  // namespace

JOULIE_PLUGIN("nvidia-gpu", "1.0.0", NvidiaGpu)
