#include "lib/hardware-model/catalogue_hardware.hpp"

namespace {

class NvidiaCpu : public joulie::hardware::CpuCatalogue {
public:
    static void declare(joulie::Parameters& parameters) { parameters.about("NVIDIA's Grace CPU."); }
    explicit NvidiaCpu(const joulie::Settings& settings) : CpuCatalogue(settings) {
        load_beside_plugin({"nvidia-cpu.catalogue.yaml"});
    }
};

}  // namespace

JOULIE_PLUGIN("nvidia-cpu", "1.0.0", NvidiaCpu)
