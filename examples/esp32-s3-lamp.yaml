# A dimming lamp on a Seeed XIAO ESP32S3 Sense, which has a PDM microphone and PSRAM.
# It needs no network. ESPHome accepts this file, but it has not been compiled for or run on an ESP32.
esphome:
  name: wakelamp

esp32:
  variant: esp32s3
  flash_size: 8MB
  cpu_frequency: 240MHz
  framework:
    type: esp-idf

psram:
  mode: octal
  speed: 80MHz

logger:

external_components:
  - source: ../components # of Wakelamp's checkout; or its git URL
    components: [wakelamp]

i2s_audio:
  i2s_lrclk_pin: GPIO42

microphone:
  - platform: i2s_audio
    id: ears
    adc_type: external
    pdm: true
    i2s_din_pin: GPIO41
    bits_per_sample: 16bit
    sample_rate: 16000

output:
  - platform: ledc
    id: dimming_input # of an LED driver
    pin: GPIO2
    frequency: 19531Hz

light:
  - platform: monochromatic
    id: lamp
    name: Lamp
    output: dimming_input

wakelamp:
  microphone: ears
  names: Oscar
  commands:
    - wordings: [turn on, turn on the light, turn the light on, lights on]
      then:
        - light.turn_on: lamp
        - logger.log: {format: "Heard %s", args: [phrase.c_str()]}
    - wordings: [turn off, turn off the light, turn the light off, lights off]
      then:
        - light.turn_off: lamp
    - wordings: "[set it to] {10..100,10:percent} percent"
      then:
        - light.turn_on:
            id: lamp
            brightness: !lambda return slots.number("percent") / 100.0;
    - wordings: [brighter, make it brighter]
      then:
        - light.dim_relative: {id: lamp, relative_brightness: 20%}
    - wordings: [dimmer, make it dimmer]
      then:
        - light.dim_relative:
            id: lamp
            relative_brightness: -20%
            brightness_limits: {min_brightness: 10%}
