// Plays standard input in real time, from a thread, and then ends the program. It starts and stops
// as ESPHome's I2S microphone does, and the sound that comes while it is stopped is lost.
// With STALLED_START=N in the environment, its Nth start gives no audio.
#pragma once

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "esphome/components/microphone/microphone.h"
#include "esphome/core/component.h"
#include "esphome/core/hal.h"

namespace esphome
{

class FileMicrophone : public microphone::Microphone, public Component
{
  public:
    void setup() override
    {
        std::thread([this] {
            std::vector<uint8_t> block(512);
            for (; std::fread(block.data(), block.size(), 1, stdin) == 1; delay(16)) {
                if (gives_audio_) {
                    data_callbacks_.call(block);
                }
            }
            delay(1000);
            std::fflush(stdout);
            std::_Exit(0);
        }).detach();
    }
    void start() override
    {
        listeners_++;
    }
    void stop() override
    {
        listeners_ -= is_stopped() ? 0 : 1;
    }
    void loop() override
    {
        if (is_running() == (listeners_ > 0)) {
            return;
        }
        state_ = listeners_ > 0 ? microphone::STATE_RUNNING : microphone::STATE_STOPPED;
        const char *stalled = std::getenv("STALLED_START");
        gives_audio_ = is_running() && ++starts_ != std::atoi(stalled ? stalled : "0");
        std::printf("<microphone %s>\n", is_running() ? "on" : "off");
    }

  protected:
    int listeners_{0}, starts_{0};
    std::atomic<bool> gives_audio_{false};
};

} // namespace esphome
