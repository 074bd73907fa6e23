// Stands in for each of ESPHome's headers that the component includes.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#define ESP_LOGD(tag, ...) (std::printf(__VA_ARGS__), std::printf(" [%s]\n", tag))
#define ESP_LOGE ESP_LOGD
#define ESP_LOGW ESP_LOGD
#define ESP_LOGCONFIG ESP_LOGD

namespace esphome
{

using Mutex = std::mutex;
using LockGuard = std::lock_guard<std::mutex>;

void delay(uint32_t);

inline uint32_t millis()
{
    return 0;
}

inline uint32_t fnv1_hash(const char *)
{
    return 0;
}

template <class T> struct RAMAllocator {
    enum Flags { ALLOC_EXTERNAL, PREFER_INTERNAL };
    explicit RAMAllocator(Flags)
    {
    }
    T *allocate(size_t count)
    {
        return new T[count];
    }
};

inline struct Application {
    void wake_loop_threadsafe()
    {
    }
} App;

// There is one preference. As on an ESP32, it stays in RAM until a sync.
struct ESPPreferenceObject {
    static inline const char *path;
    static inline std::string unsynced;

    template <class T> bool save(const T *value)
    {
        unsynced.assign(reinterpret_cast<const char *>(value), sizeof *value);
        return true;
    }
    template <class T> bool load(T *value)
    {
        std::FILE *file = std::fopen(path, "rb");
        return file && std::fread(value, sizeof *value, 1, file) == 1 && std::fclose(file) == 0;
    }
};

struct ESPPreferences {
    template <class T> ESPPreferenceObject make_preference(uint32_t, bool)
    {
        return {};
    }
    bool sync()
    {
        const std::string &bytes = ESPPreferenceObject::unsynced;
        if (bytes.empty()) {
            return true;
        }
        std::FILE *file = std::fopen(ESPPreferenceObject::path, "wb");
        return std::fwrite(bytes.data(), bytes.size(), 1, file) == 1 && std::fclose(file) == 0;
    }
};
inline ESPPreferences *const global_preferences = new ESPPreferences;

namespace setup_priority
{
const float PROCESSOR = 400;
}

struct Component {
    virtual void setup() = 0;
    virtual void loop() = 0;
    virtual void dump_config() = 0;
    virtual float get_setup_priority() const = 0;
    template <class Function> void set_interval(uint32_t, Function)
    {
    }
    void mark_failed()
    {
        std::abort();
    }
    bool is_failed() const
    {
        return false;
    }
};

template <class... Values> struct Trigger {
    void trigger(Values...)
    {
    }
};

namespace microphone
{
struct MicrophoneSource {
    std::function<void(const std::vector<uint8_t> &)> give;
    bool runs = false;

    void add_data_callback(decltype(give) callback)
    {
        give = callback;
    }
    void start()
    {
        runs = true;
    }
    void stop()
    {
        runs = false;
    }
    bool is_running() const
    {
        return runs;
    }
};
} // namespace microphone

} // namespace esphome
