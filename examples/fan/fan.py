"""A fan that obeys the commands in an audio file. Usage: python fan.py AUDIO"""

import sys
from pathlib import Path

import wakelamp

detector = wakelamp.load(settings=Path(__file__).with_name("lamp.toml"), feedback=True)

for event in detector.detect(sys.argv[1]):
    if event.action == "speed":
        print("motor:", event.slots["speed"])
    elif event.action == "stop":
        print("motor: 0")
    elif event.action == "point":
        print("head:", event.slots["side"])
    elif event.kind == "not_understood":
        print("beep")
