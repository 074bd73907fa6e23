// Plays standard input in real time, from a thread as an ESP32 does, and then ends the program.
#pragma once

#include <cstdio>
#include <thread>

#include "esphome/components/microphone/microphone.h"
#include "esphome/core/component.h"
#include "esphome/core/hal.h"

namespace esphome
{

class FileMicrophone : public microphone::Microphone, public Component
{
  public:
    void start() override
    {
        state_ = microphone::STATE_RUNNING;
        std::thread([this] {
            std::vector<uint8_t> block(512);
            for (; std::fread(block.data(), block.size(), 1, stdin) == 1; delay(16)) {
                data_callbacks_.call(block);
            }
            delay(1000);
            std::fflush(stdout);
            std::_Exit(0);
        }).detach();
    }
    void stop() override
    {
    }
};

} // namespace esphome
