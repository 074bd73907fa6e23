// Runs Wakelamp's detector on a microphone, and fires a trigger for each command.
// The microphone's task has little stack and the main loop little time, so the detector has a
// thread of its own. Triggers fire in the main loop.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include <wakelamp.h>

#include "esphome/components/microphone/microphone_source.h"
#include "esphome/core/automation.h"
#include "esphome/core/component.h"
#include "esphome/core/helpers.h"

namespace esphome::wakelamp
{

class CommandTrigger : public Trigger<std::string>
{
  public:
    explicit CommandTrigger(const char *action) : action(action)
    {
    }
    const char *const action;
};

class VoiceCommands : public Component
{
  public:
    explicit VoiceCommands(microphone::MicrophoneSource *source) : source_(source)
    {
    }
    void add_command(CommandTrigger *command);

    // Listens for another of `names`, counted from 0.
    void select_name(uint32_t index);

    void setup() override;
    void loop() override;
    void dump_config() override;
    float get_setup_priority() const override;

  protected:
    bool start_detector_();
    bool start_thread_();
    void take_audio_(const std::vector<uint8_t> &bytes);
    [[noreturn]] void listen_();

    microphone::MicrophoneSource *source_;
    std::vector<CommandTrigger *> commands_;
    wl_detector *detector_{nullptr};
    bool is_model_in_ram_{false};
    std::atomic<uint32_t> name_{0};
    std::atomic<uint32_t> dropped_samples_{0};

    Mutex lock_; // for the two queues
    std::vector<int16_t> audio_;
    std::vector<wl_detection> heard_;
};

} // namespace esphome::wakelamp
