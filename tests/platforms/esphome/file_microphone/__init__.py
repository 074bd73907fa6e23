"""Lets ESPHome's own `audio` component, whose decoders need an ESP32, load on a computer."""

import esphome.config_validation as cv
from esphome.components import audio

CONFIG_SCHEMA = audio.CONFIG_SCHEMA = cv.Schema({})
audio.AUTO_LOAD = []
audio.to_code = None
