# A voice satellite for Home Assistant, with a typed wake word, on a Seeed XIAO ESP32S3 Sense.
# It speaks through a MAX98357A amplifier. The three secrets go in secrets.yaml, beside this file.
# ESPHome accepts this file, but it has not been compiled for or run on an ESP32.
esphome:
  name: oscar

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

wifi:
  ssid: !secret wifi_ssid
  password: !secret wifi_password

api:
  encryption:
    key: !secret api_key

external_components:
  - source: ../components # of Wakelamp's checkout; or its git URL
    components: [wakelamp]

i2s_audio:
  - id: microphone_bus
    i2s_lrclk_pin: GPIO42
  - id: speaker_bus
    i2s_lrclk_pin: GPIO7
    i2s_bclk_pin: GPIO8

microphone:
  - platform: i2s_audio
    id: ears
    i2s_audio_id: microphone_bus
    adc_type: external
    pdm: true
    i2s_din_pin: GPIO41
    bits_per_sample: 16bit
    sample_rate: 16000

speaker:
  - platform: i2s_audio
    id: mouth
    i2s_audio_id: speaker_bus
    dac_type: external
    i2s_dout_pin: GPIO9

wakelamp:
  microphone: ears
  wake_words: hey oscar
  on_wake_word_detected: # by now it has stopped listening
    - voice_assistant.start:
        wake_word: !lambda return wake_word;
    # Listen again once the conversation and the spoken answer are over, or if none began.
    - wait_until:
        condition:
          voice_assistant.is_running:
        timeout: 1s
    - wait_until:
        not:
          or:
            - voice_assistant.is_running:
            - speaker.is_playing: mouth
    - if:
        condition:
          voice_assistant.connected:
        then:
          - wakelamp.start:

voice_assistant:
  microphone: ears
  speaker: mouth
  on_client_connected:
    - wakelamp.start:
  on_client_disconnected:
    - wakelamp.stop:
