"""The text of `lamp.toml` for products with intents of their own."""

from itertools import product

FAN = """
[intents]
speed = ["speed {1..5:speed}", "go {pace:speed}"]
swing = "swing to the {side} [{pace}]"
"Stop now" = "stop the fan"
[lists]
side = ["left", "Right"]
pace = { slowly = 1, quickly = 5 }
"""
NAMED_FAN = f'names = ["Matilda", "Robert"]\ngroup = "Everybody"\n{FAN}'
NAMELESS_FAN = f"names = []\n{FAN}"

# It has over a million sentences.
CAFE = """
names = ["Matilda"]
[intents]
order = '''bring me {1..99:cups} {size} cups of {drink} with {1..99:lumps} lumps of brown sugar
    [and a little bit of milk] to table number {1..99:table}'''
[lists]
size = ["small", "large"]
drink = ["coffee", "hot chocolate"]
"""

_VERBS = "open", "close", "clean", "paint", "measure", "lock"
_ROOMS = "kitchen", "garden", "bedroom", "office", "garage"
_THINGS = "door", "window", "cupboard", "table", "mirror", "box", "gate", "shelf", "desk", "fridge"
HOUSE = 'names = ["Matilda"]\n[intents]\n' + "".join(  # 300 intents
    f'{verb}_{room}_{thing} = "{verb} the {room} {thing}"\n'
    for verb, room, thing in product(_VERBS, _ROOMS, _THINGS)
)
