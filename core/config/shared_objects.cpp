#include "config/shared_objects.hpp"

#include <algorithm>
#include <utility>

namespace joulie::core {

std::shared_ptr<const SharedObject> SharedObjects::get(const std::string& key,
                                                       const std::function<SharedObject()>& make) {
    std::unique_lock lock(mutex_);
    if (!entries_.contains(key)) {
        drop_idle();
        entries_[key] = std::make_shared<Entry>();
    }
    const std::shared_ptr<Entry> entry = entries_[key];
    entry->last_use = ++uses_;
    lock.unlock();

    std::unique_lock making(entry->making);
    if (entry->object.value) return {entry, &entry->object};
    // Those that waited for a faulty file must not take turns at finding its fault.
    if (std::exchange(entry->was_tried, true)) {
        making.unlock();
        return std::make_shared<SharedObject>(make());
    }
    try {
        SharedObject object = make();
        lock.lock();
        entry->object = std::move(object);
        return {entry, &entry->object};
    } catch (...) {
        lock.lock();
        entries_.erase(key);
        throw;
    }
}

void SharedObjects::drop_idle() {
    // A small object may yet hold a file open, so their number is bounded too.
    constexpr uint64_t kMinBytes = uint64_t{1} << 20U;
    std::map<uint64_t, std::string, std::greater<>> newest_first;
    for (const auto& [key, entry] : entries_) {
        if (entry.use_count() == 1) newest_first[entry->last_use] = key;
    }
    uint64_t bytes = 0;
    for (const auto& [use, key] : newest_first) {
        bytes += std::max(kMinBytes, entries_[key]->object.bytes);
        if (bytes > max_idle_bytes_) entries_.erase(key);
    }
}

}  // namespace joulie::core
