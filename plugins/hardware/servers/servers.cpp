#include "lib/hardware-model/catalogue_hardware.hpp"

namespace {

class Servers : public joulie::hardware::CatalogueHardware {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about("Whole GPU servers: their CPUs, their GPUs, and the power of all the rest.");
    }
    explicit Servers(const joulie::Settings& settings) : CatalogueHardware(settings) {
        load_beside_plugin({"servers.catalogue.yaml"});
    }
};

}  // namespace

JOULIE_PLUGIN("servers", "1.0.0", Servers)
