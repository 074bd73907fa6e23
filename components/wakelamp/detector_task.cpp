#include "detector_task.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <exported_model.h>

#include "esphome/core/application.h"
#include "esphome/core/hal.h"

#ifdef USE_ESP32
#include <freertos/FreeRTOS.h>
#include <freertos/task.h>
#else
#include <thread>
#endif

namespace esphome::wakelamp
{

static const size_t QUEUE_SAMPLES = WL_DETECTOR_RATE_HZ / 4;
// The task rests between batches, so that the idle task feeds the watchdog whatever the load.
static const uint32_t REST_MS = 5;

// Each step reads the whole model. It is far larger than the cache, and flash is too slow for that.
bool DetectorTask::create(const Learned *learned)
{
    using Allocator = RAMAllocator<uint8_t>;
    const void *model = wl_exported_model;
    if (uint8_t *copy = Allocator(Allocator::ALLOC_EXTERNAL).allocate(WL_EXPORTED_MODEL_BYTES)) {
        model = std::memcpy(copy, model, WL_EXPORTED_MODEL_BYTES);
        is_model_in_psram_ = true;
    }
    void *memory = Allocator(Allocator::PREFER_INTERNAL).allocate(WL_EXPORTED_DETECTOR_BYTES);
    detector_ =
        wl_detector_init(memory, WL_EXPORTED_DETECTOR_BYTES, model, WL_EXPORTED_MODEL_BYTES);
    wl_detector_give_feedback(detector_, true);
    if (learned) {
        learning_ = Allocator(Allocator::PREFER_INTERNAL).allocate(WL_DETECTOR_LEARNING_BYTES);
        if (!wl_detector_learn(detector_, learning_, WL_DETECTOR_LEARNING_BYTES, true)) {
            return false;
        }
        wl_detector_load(detector_, learned->bytes,
                         std::min<size_t>(learned->count, sizeof learned->bytes));
        revision_ = wl_detector_revision(detector_);
    }
    audio_.reserve(QUEUE_SAMPLES);
    return detector_ != nullptr && spawn_();
}

bool DetectorTask::spawn_()
{
    const auto run = [](void *self) { static_cast<DetectorTask *>(self)->run_(); };
#ifdef USE_ESP32
    // ESPHome's loop has core 1 to itself. On core 0, Wi-Fi and the microphone come first.
    const uint32_t stack_bytes = 8192, priority = tskIDLE_PRIORITY + 1, core = 0;
    return xTaskCreatePinnedToCore(run, "wakelamp", stack_bytes, this, priority, nullptr, core) ==
           pdPASS;
#else
    std::thread(run, this).detach();
    return true;
#endif
}

void DetectorTask::begin_stream()
{
    const LockGuard guard(lock_);
    stream_++;
    audio_.clear();
    for (const Heard &heard : heard_) {
        disregard(heard.kind);
    }
    heard_.clear();
}

void DetectorTask::add_audio(const std::vector<uint8_t> &bytes)
{
    const LockGuard guard(lock_);
    const size_t held = audio_.size(), count = bytes.size() / sizeof(int16_t);
    if (count == 0) { // a microphone whose read has failed
        return;
    }
    has_audio_ = true;
    if (held + count > QUEUE_SAMPLES) {
        dropped_samples_ += count;
        return;
    }
    audio_.resize(held + count);
    std::memcpy(&audio_[held], bytes.data(), count * sizeof(int16_t));
}

std::vector<Heard> DetectorTask::take_heard()
{
    const LockGuard guard(lock_);
    return std::exchange(heard_, {});
}

std::unique_ptr<Learned> DetectorTask::take_learned()
{
    const LockGuard guard(lock_);
    return std::move(learned_);
}

// Forgetting is offered even if the detector had nothing, since it may have refused what is stored.
void DetectorTask::offer_learned_()
{
    const bool forgets = must_forget_.exchange(false) && learning_;
    if (forgets) {
        wl_detector_learn(detector_, learning_, WL_DETECTOR_LEARNING_BYTES, true);
    }
    if (forgets || wl_detector_revision(detector_) != revision_) {
        revision_ = wl_detector_revision(detector_);
        auto learned = std::make_unique<Learned>();
        learned->count =
            forgets ? 0 : wl_detector_save(detector_, learned->bytes, sizeof learned->bytes);
        const LockGuard guard(lock_);
        learned_ = std::move(learned);
    }
}

void DetectorTask::keep_(const wl_detection &heard)
{
    const LockGuard guard(lock_);
    if (fed_stream_ == stream_) {
        heard_.push_back({heard.kind, heard.phrase, heard.action, Slots(heard), heard.is_correction,
                          heard.score});
        App.wake_loop_threadsafe();
    } else {
        disregard(heard.kind);
    }
}

void DetectorTask::run_()
{
    const auto keep = [](void *self, const wl_detection *heard) {
        static_cast<DetectorTask *>(self)->keep_(*heard);
    };
    std::vector<int16_t> batch;
    batch.reserve(QUEUE_SAMPLES);
    for (;; batch.clear(), delay(REST_MS)) {
        const uint32_t last_stream = fed_stream_;
        {
            const LockGuard guard(lock_);
            batch.swap(audio_);
            fed_stream_ = stream_;
        }
        if (must_reject_.exchange(false)) {
            wl_detector_judge(detector_, false);
        }
        if (fed_stream_ != last_stream) {
            wl_detector_stop(detector_); // learns the wake word that stopped it
        }
        wl_detector_select(detector_, name_);
        wl_detector_feed(detector_, batch.data(), batch.size(), keep, this);
        offer_learned_();
    }
}

} // namespace esphome::wakelamp
