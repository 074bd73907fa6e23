#include "listener.h"

#include <cstring>

#include <exported_model.h>

#include "esphome/core/hal.h"
#include "esphome/core/log.h"

namespace esphome::wakelamp
{

static const char *const TAG = "wakelamp";
static const uint32_t REPORT_MS = 5000;
static const uint32_t STALL_MS = 3000; // a running microphone gives audio every 16 ms

float Listener::get_setup_priority() const
{
    return setup_priority::PROCESSOR; // after the microphone, and before any wait for a network
}

// Returns null if it does not learn, and then erases what it learnt under an earlier configuration.
std::unique_ptr<Learned> Listener::load_()
{
    auto learned = std::make_unique<Learned>();
    stored_.load(learned.get());
    if (learns_) {
        return learned;
    }
    if (learned->count > 0) {
        std::memset(learned.get(), 0, sizeof *learned);
        store_(*learned);
    }
    return nullptr;
}

// A preference reaches flash only at the next sync, which an erasure must not wait for.
void Listener::store_(const Learned &learned)
{
    ESP_LOGD(TAG, "What it has learnt takes %u bytes", static_cast<unsigned>(learned.count));
    const bool is_saved = stored_.save(&learned);
    if (learned.count == 0 && !(is_saved && global_preferences->sync())) {
        ESP_LOGW(TAG, "What it had learnt may still be stored, since the flash cannot be written.");
    } else if (!is_saved) {
        ESP_LOGW(TAG, "What it has learnt cannot be stored, and lasts until the next restart.");
    }
}

void Listener::setup()
{
    stored_ = global_preferences->make_preference<Learned>(fnv1_hash("wakelamp learned"), true);
    if (!task_.create(load_().get())) {
        ESP_LOGE(TAG, "No room for the detector's %d bytes of RAM", WL_EXPORTED_DETECTOR_BYTES);
        mark_failed();
        return;
    }
    source_->add_data_callback(
        [this](const std::vector<uint8_t> &bytes) { task_.add_audio(bytes); });
    set_interval(REPORT_MS, [this] {
        if (const unsigned dropped_ms = task_.take_dropped_ms()) {
            ESP_LOGW(TAG, "Too slow: %u ms of audio were lost. %s", dropped_ms,
                     task_.is_model_in_psram() ? "Use octal PSRAM at 80MHz or more."
                                               : "No PSRAM is free. Check the mode under `psram`.");
        }
    });
}

void Listener::start()
{
    if (!is_running_) {
        ESP_LOGD(TAG, "Starting");
        task_.begin_stream();
        is_running_ = true;
    }
}

void Listener::stop()
{
    if (is_running_) {
        ESP_LOGD(TAG, "Stopping");
        is_running_ = false;
    }
}

// An I2S microphone ignores a stop that comes before it has begun to start, and then holds its bus
// for ever. So it is let go only once it runs.
void Listener::tend_microphone_()
{
    if (task_.take_has_audio() || !source_->is_running()) {
        last_audio_ms_ = millis();
    }
    const bool has_stalled = millis() - last_audio_ms_ > STALL_MS;
    if (is_running_ && !holds_microphone_) {
        source_->start();
        holds_microphone_ = true;
    } else if (source_->is_running() && (!is_running_ || has_stalled)) {
        if (has_stalled) {
            ESP_LOGW(TAG, "The microphone has stopped giving audio. Restarting it.");
            task_.begin_stream();
        }
        source_->stop();
        holds_microphone_ = false;
    }
}

void Listener::obey_(const Heard &heard)
{
    ESP_LOGD(TAG, "Heard \"%s\" (score %.2f)", heard.phrase.c_str(), heard.score);
    if (stops_after_detection_) {
        stop(); // first, so that an automation may start it again
    }
    wake_word_detected_.trigger(heard.phrase);
    for (CommandTrigger *command : commands_) {
        if (heard.action == command->action) {
            command->trigger(heard.phrase, heard.slots, heard.is_correction);
        }
    }
}

void Listener::loop()
{
    for (const Heard &heard : task_.take_heard()) {
        if (!is_running_) {
            task_.disregard(heard.kind);
        } else if (heard.kind == WL_HEARD_NAME) {
            name_heard_.trigger();
        } else if (heard.kind == WL_HEARD_NOT_UNDERSTOOD) {
            ESP_LOGD(TAG, "Did not understand");
            not_understood_.trigger();
        } else {
            obey_(heard);
        }
    }
    if (const auto learned = task_.take_learned()) {
        store_(*learned);
    }
    tend_microphone_();
}

void Listener::dump_config()
{
    ESP_LOGCONFIG(TAG, "Wakelamp:\n  Commands: %zu\n  Model: %d bytes, in %s\n  Listening: %s",
                  commands_.size(), WL_EXPORTED_MODEL_BYTES,
                  task_.is_model_in_psram() ? "PSRAM" : "flash",
                  is_running_ ? "yes" : "after wakelamp.start");
}

} // namespace esphome::wakelamp
