// Runs Wakelamp's detector in a task of its own, because the microphone's task has little stack
// and the main loop has little time.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include <wakelamp.h>

#include "esphome/core/helpers.h"

#include "slots.h"

namespace esphome::wakelamp
{

// A copy of a wl_detection, whose texts the detector would overwrite.
struct Heard {
    wl_detection_kind kind;
    std::string phrase, action;
    Slots slots;
    bool is_correction;
    float score;
};

// What wl_detector_save wrote, in the fixed size that a preference has. All zeros is nothing.
struct Learned {
    uint32_t count;
    uint8_t bytes[WL_DETECTOR_LEARNED_BYTES];
};

// The microphone's task calls add_audio. The main loop calls the rest.
class DetectorTask
{
  public:
    // Returns false if there is no room for the detector or its task. It learns, and starts
    // from `learned`, unless that is null.
    bool create(const Learned *learned);
    bool is_model_in_psram() const
    {
        return is_model_in_psram_;
    }

    // Forgets the audio so far, and all that was heard in it.
    void begin_stream();
    void select_name(uint32_t index)
    {
        name_ = index;
    }

    void forget()
    {
        must_forget_ = true;
    }

    // Keeps it from learning a command that was heard and will not be obeyed.
    void disregard(wl_detection_kind kind)
    {
        if (kind == WL_HEARD_COMMAND) {
            must_reject_ = true;
        }
    }

    // Takes 16-bit samples, and drops them if the detector is too far behind.
    void add_audio(const std::vector<uint8_t> &bytes);

    // Each returns what has come since it was last called.
    std::vector<Heard> take_heard();
    std::unique_ptr<Learned> take_learned(); // or null
    bool take_has_audio()
    {
        return has_audio_.exchange(false);
    }
    unsigned take_dropped_ms()
    {
        return dropped_samples_.exchange(0) / (WL_DETECTOR_RATE_HZ / 1000);
    }

  protected:
    bool spawn_();
    [[noreturn]] void run_();
    void keep_(const wl_detection &heard);
    void offer_learned_();

    wl_detector *detector_{nullptr};
    void *learning_{nullptr};
    uint32_t revision_{0}; // of what was last offered
    std::atomic<bool> must_forget_{false}, must_reject_{false};
    bool is_model_in_psram_{false};
    std::atomic<uint32_t> name_{0};
    std::atomic<uint32_t> dropped_samples_{0};
    std::atomic<bool> has_audio_{false};
    uint32_t fed_stream_{0}; // the one that the task is working on

    Mutex lock_; // for the rest
    uint32_t stream_{0};
    std::vector<int16_t> audio_;
    std::vector<Heard> heard_;
    std::unique_ptr<Learned> learned_;
};

} // namespace esphome::wakelamp
