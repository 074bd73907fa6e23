// Runs the component from power-up to a power cut: run_listener PREFERENCE LEARNS ORDER...
// The detector's task and the main loop take turns, so that no result depends on timing.
#include <semaphore>

#include "detector_task.cpp"
#include "listener.cpp"

static std::binary_semaphore tasks_turn(0), loops_turn(0);

void esphome::delay(uint32_t)
{
    loops_turn.release();
    tasks_turn.acquire();
}

static void run_task()
{
    tasks_turn.release();
    loops_turn.acquire();
}

int main(int count, char **arguments)
{
    esphome::microphone::MicrophoneSource microphone;
    esphome::wakelamp::Listener listener(&microphone);
    esphome::ESPPreferenceObject::path = arguments[1];
    listener.set_learn(arguments[2] == std::string("True"));
    listener.setup();
    loops_turn.acquire();
    for (const std::string &order : std::vector<std::string>(arguments + 3, arguments + count)) {
        if (order == "start") {
            listener.start();
        } else if (order == "stop") {
            listener.stop();
        } else if (order == "stop_after_detection") {
            listener.set_stop_after_detection(true);
        } else if (order == "forget") {
            listener.forget();
        } else if (order == "sync") {
            esphome::global_preferences->sync();
        } else { // a file of samples, which come even if the microphone has been told to stop
            std::FILE *file = std::fopen(order.c_str(), "rb");
            for (std::vector<uint8_t> block(512); std::fread(block.data(), 512, 1, file) == 1;) {
                microphone.give(block);
                run_task();
                listener.loop();
            }
        }
        run_task();
        listener.loop();
    }
    std::fflush(stdout);
    std::_Exit(0);
}
