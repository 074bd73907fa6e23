// The component: it starts and stops the microphone, and fires a trigger for each wake word or
// command. Triggers fire in the main loop.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "esphome/components/microphone/microphone_source.h"
#include "esphome/core/automation.h"
#include "esphome/core/component.h"
#include "esphome/core/preferences.h"

#include "detector_task.h"

namespace esphome::wakelamp
{

// It gives the phrase, its slots, and whether it corrects the command before.
class CommandTrigger : public Trigger<std::string, Slots, bool>
{
  public:
    explicit CommandTrigger(const char *action) : action(action)
    {
    }
    const char *const action;
};

class Listener : public Component
{
  public:
    explicit Listener(microphone::MicrophoneSource *source) : source_(source)
    {
    }
    void add_command(CommandTrigger *command)
    {
        commands_.push_back(command);
    }
    void set_stop_after_detection(bool stops)
    {
        stops_after_detection_ = stops;
    }
    void set_learn(bool learns)
    {
        learns_ = learns;
    }
    Trigger<std::string> *get_wake_word_detected_trigger()
    {
        return &wake_word_detected_;
    }
    Trigger<> *get_name_heard_trigger()
    {
        return &name_heard_;
    }
    Trigger<> *get_not_understood_trigger()
    {
        return &not_understood_;
    }

    // These may be called at any time, even before setup. The microphone follows in the next loop.
    void start();
    void stop();
    bool is_running() const
    {
        return is_running_ && !is_failed();
    }

    // Listens for another of `names`, counted from 0.
    void select_name(uint32_t index)
    {
        task_.select_name(index);
    }

    // Erases the voices that it has learnt.
    void forget()
    {
        task_.forget();
    }

    void setup() override;
    void loop() override;
    void dump_config() override;
    float get_setup_priority() const override;

  protected:
    std::unique_ptr<Learned> load_();
    void store_(const Learned &learned);
    void tend_microphone_();
    void obey_(const Heard &heard);

    microphone::MicrophoneSource *source_;
    DetectorTask task_;
    std::vector<CommandTrigger *> commands_;
    Trigger<std::string> wake_word_detected_;
    Trigger<> name_heard_, not_understood_;
    ESPPreferenceObject stored_;
    bool learns_{false};
    bool stops_after_detection_{false};
    bool is_running_{false};
    bool holds_microphone_{false};
    uint32_t last_audio_ms_{0};
};

} // namespace esphome::wakelamp
