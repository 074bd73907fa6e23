// Switches the board's LED by voice, with the names and commands that were exported.
// For a board with the PDM library and a microphone, such as the Arduino Nano 33 BLE Sense.
#include <PDM.h>
#include <string.h>

#include <exported_model.h>
#include <wakelamp.h>

static uint8_t memory[WL_EXPORTED_DETECTOR_BYTES];
static wl_detector *detector;

// The network runs for longer than PDM's own buffer lasts, so its interrupt fills a larger one.
static const size_t RING_SAMPLES = 2048;
static volatile int16_t ring[RING_SAMPLES];
static volatile size_t written, taken;

static void on_audio()
{
    int16_t block[64];
    while (PDM.available() > 0) {
        const int count = PDM.read(block, sizeof block) / 2;
        for (int i = 0; i < count; i++) {
            ring[written] = block[i];
            written = (written + 1) % RING_SAMPLES;
        }
    }
}

static void on_command(void *, const wl_detection *heard)
{
    Serial.println(heard->phrase);
    if (strcmp(heard->action, "on") == 0) {
        digitalWrite(LED_BUILTIN, HIGH);
    } else if (strcmp(heard->action, "off") == 0) {
        digitalWrite(LED_BUILTIN, LOW);
    }
}

void setup()
{
    Serial.begin(115200);
    pinMode(LED_BUILTIN, OUTPUT);
    detector = wl_detector_init(memory, sizeof memory, wl_exported_model, WL_EXPORTED_MODEL_BYTES);
    PDM.onReceive(on_audio);
    while (!detector || !PDM.begin(1, WL_DETECTOR_RATE_HZ)) {
        Serial.println(detector ? "The microphone does not start." : "The model is damaged.");
        delay(1000);
    }
}

void loop()
{
    int16_t block[160];
    size_t count = 0;
    for (; count < 160 && taken != written; taken = (taken + 1) % RING_SAMPLES) {
        block[count++] = ring[taken];
    }
    wl_detector_feed(detector, block, count, on_command, nullptr);
}
