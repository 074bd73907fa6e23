#include "voice_commands.h"

#include <cstring>
#include <pthread.h>

#include <exported_model.h>

#include "esphome/core/hal.h"
#include "esphome/core/log.h"

namespace esphome::wakelamp
{

static const char *const TAG = "wakelamp";
static const size_t QUEUE_SAMPLES = WL_DETECTOR_RATE_HZ / 4;
static const size_t STACK_BYTES = 8192;
static const uint32_t REST_MS = 2; // between batches, so that lesser tasks run whatever the load
static const uint32_t REPORT_MS = 5000;

void VoiceCommands::add_command(CommandTrigger *command)
{
    commands_.push_back(command);
}

void VoiceCommands::select_name(uint32_t index)
{
    name_ = index;
}

float VoiceCommands::get_setup_priority() const
{
    return setup_priority::PROCESSOR; // after the microphone, and before any wait for a network
}

// Each step reads the whole model, which is far larger than the cache, and PSRAM beats flash.
bool VoiceCommands::start_detector_()
{
    using Allocator = RAMAllocator<uint8_t>;
    const void *model = wl_exported_model;
    if (uint8_t *copy = Allocator(Allocator::ALLOC_EXTERNAL).allocate(WL_EXPORTED_MODEL_BYTES)) {
        model = std::memcpy(copy, model, WL_EXPORTED_MODEL_BYTES);
        is_model_in_ram_ = true;
    }
    void *memory = Allocator(Allocator::PREFER_INTERNAL).allocate(WL_EXPORTED_DETECTOR_BYTES);
    detector_ =
        wl_detector_init(memory, WL_EXPORTED_DETECTOR_BYTES, model, WL_EXPORTED_MODEL_BYTES);
    return detector_ != nullptr;
}

bool VoiceCommands::start_thread_()
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES); // a computer refuses, and keeps its own
    const auto run = [](void *self) -> void * { static_cast<VoiceCommands *>(self)->listen_(); };
    const bool started = pthread_create(&thread, &attributes, run, this) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void VoiceCommands::setup()
{
    audio_.reserve(QUEUE_SAMPLES);
    if (!start_detector_() || !start_thread_()) {
        ESP_LOGE(TAG, "No room for the detector's %d bytes of RAM", WL_EXPORTED_DETECTOR_BYTES);
        mark_failed();
        return;
    }
    source_->add_data_callback([this](const std::vector<uint8_t> &bytes) { take_audio_(bytes); });
    source_->start();
    set_interval(REPORT_MS, [this] {
        if (const unsigned dropped = dropped_samples_.exchange(0)) {
            ESP_LOGW(TAG, "Too slow: %u ms of audio were lost. Use PSRAM and the fastest clock.",
                     dropped / (WL_DETECTOR_RATE_HZ / 1000));
        }
    });
}

void VoiceCommands::take_audio_(const std::vector<uint8_t> &bytes)
{
    const LockGuard guard(lock_);
    const size_t held = audio_.size(), count = bytes.size() / sizeof(int16_t);
    if (held + count > QUEUE_SAMPLES) {
        dropped_samples_ += count;
    } else if (count > 0) {
        audio_.resize(held + count);
        std::memcpy(&audio_[held], bytes.data(), count * sizeof(int16_t));
    }
}

void VoiceCommands::listen_()
{
    const auto keep = [](void *context, const wl_detection *heard) {
        auto *self = static_cast<VoiceCommands *>(context);
        const LockGuard guard(self->lock_);
        self->heard_.push_back(*heard);
    };
    std::vector<int16_t> batch;
    batch.reserve(QUEUE_SAMPLES);
    for (;; batch.clear(), delay(REST_MS)) {
        {
            const LockGuard guard(lock_);
            batch.swap(audio_);
        }
        wl_detector_select(detector_, name_);
        wl_detector_feed(detector_, batch.data(), batch.size(), keep, this);
    }
}

void VoiceCommands::loop()
{
    std::vector<wl_detection> heard;
    {
        const LockGuard guard(lock_);
        heard.swap(heard_);
    }
    for (const wl_detection &one : heard) {
        ESP_LOGD(TAG, "Heard \"%s\" (score %.2f)", one.phrase, one.score);
        for (CommandTrigger *command : commands_) {
            if (std::strcmp(command->action, one.action) == 0) {
                command->trigger(one.phrase);
            }
        }
    }
}

void VoiceCommands::dump_config()
{
    ESP_LOGCONFIG(TAG, "Wakelamp:\n  Commands: %zu\n  Model: %d bytes, in %s", commands_.size(),
                  WL_EXPORTED_MODEL_BYTES, is_model_in_ram_ ? "RAM" : "flash");
}

} // namespace esphome::wakelamp
