// What the runs of a study have read, kept so that the other runs need not read it again.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace joulie::core {

struct SharedObject {
    std::shared_ptr<const void> value;
    uint64_t bytes = 0;
    std::vector<std::string> inputs = {};  ///< These are the files that it was made from.
};

/// Any thread may call.
class SharedObjects {
public:
    /// Before an object is made, those that no run holds are dropped, oldest first, until the rest fit in this.
    explicit SharedObjects(uint64_t max_idle_bytes = uint64_t{256} << 20U) : max_idle_bytes_(max_idle_bytes) {}

    /// The first to ask for `key` calls `make`, and the others wait. If it throws, each of them makes its own.
    std::shared_ptr<const SharedObject> get(const std::string& key, const std::function<SharedObject()>& make);

private:
    struct Entry {
        std::mutex making;
        bool was_tried = false;
        SharedObject object;
        uint64_t last_use = 0;
    };

    void drop_idle();

    uint64_t max_idle_bytes_;
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<Entry>> entries_;
    uint64_t uses_ = 0;
};

}  // namespace joulie::core
