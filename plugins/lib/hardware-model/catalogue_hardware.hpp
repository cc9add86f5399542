// The base of every hardware plugin whose parts are numbers for the shared formulas.
#pragma once

#include <joulie/hardware.hpp>
#include <memory>

#include "lib/hardware-model/catalogue.hpp"

namespace joulie::hardware {

/// The profile keys that override a part's numbers.
void declare_cpu_overrides(Parameters& keys);
void declare_gpu_overrides(Parameters& keys);

class CatalogueHardware : public Hardware {
public:
    explicit CatalogueHardware(const Settings& settings) : host_(settings.host()) {}

    std::vector<PartName> names() override;
    uint32_t open(const PartRequest& request, Part& part) override;
    void evaluate(uint32_t handle, const DeviceBatch& batch) final;
    void server(const std::string& name, Writer& node) override;

protected:
    /// Call one of these once. A part may be the proxy of one in an earlier file.
    void load(const std::vector<std::string>& paths);
    void load_beside_plugin(const std::vector<std::string>& file_names);

    const Host& host() const { return host_; }
    const Catalogue& catalogue() const { return *catalogue_; }

    /// The part for a request. By default, the catalogue's entry of that name, or an error.
    virtual CpuEntry cpu_for(const PartRequest& request) const;
    virtual GpuEntry gpu_for(const PartRequest& request) const;

private:
    uint32_t open_cpu(const PartRequest& request, Part& part);
    uint32_t open_gpu(const PartRequest& request, Part& part);

    void evaluate_row(uint32_t handle, const DeviceBatch& batch, uint32_t row) const;
    void evaluate_rows(uint32_t handle, const DeviceBatch& batch) const;

    // A handle is 2 * index + kind.
    std::vector<CpuModel> cpu_models_;
    std::vector<GpuModel> gpu_models_;
    Host host_;
    std::shared_ptr<const Catalogue> catalogue_ = std::make_shared<Catalogue>();
    // They stay in place, since the host keeps pointers to their strings.
    std::vector<std::unique_ptr<CpuEntry>> open_cpus_;
    std::vector<std::unique_ptr<GpuEntry>> open_gpus_;
};

inline void CatalogueHardware::evaluate_row(uint32_t handle, const DeviceBatch& batch, uint32_t row) const {
    const OperatingPoint point = handle % 2 == JOULIE_CPU
                                     ? operate(cpu_models_[handle / 2], batch.utilization[row], batch.cap_w[row],
                                               batch.frequency_limit[row], batch.thermal_throttle[row])
                                     : operate(gpu_models_[handle / 2], batch.utilization[row], batch.cap_w[row],
                                               batch.thermal_throttle[row], batch.frequency_limit[row]);
    batch.power_w[row] = point.power_w;
    batch.speed[row] = point.speed;
    batch.saturated[row] = point.saturated ? 1 : 0;
}

/// Here, so that it is inlined into the function that the host calls, nearly always for one row.
inline void CatalogueHardware::evaluate(uint32_t handle, const DeviceBatch& batch) {
    batch.count == 1 ? evaluate_row(handle, batch, 0) : evaluate_rows(handle, batch);
}

class CpuCatalogue : public CatalogueHardware {
public:
    using CatalogueHardware::CatalogueHardware;
    static void declare_cpu_profile(Parameters& keys) { declare_cpu_overrides(keys); }
};

class GpuCatalogue : public CatalogueHardware {
public:
    using CatalogueHardware::CatalogueHardware;
    static void declare_gpu_profile(Parameters& keys) { declare_gpu_overrides(keys); }
};

}  // namespace joulie::hardware
