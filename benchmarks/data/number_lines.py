"""What the reserved synthetic voices say with a number in it."""

from typing import NamedTuple

from wakelamp.language.numbers import cardinal

NAME = "Matilda"
LEVELS, TIMERS, LISTED, UNLISTED = "Levels", "Timers", "Listed numbers", "Unlisted numbers"
# A maker's own timer, which lists only these. The other lines are for the default dimmer.
OWN_MINUTES = 15, 30, 50
_VOICES = 6

_LEVEL_FORMS = "_ percent", "set it to _ percent", "dim the lights to _ percent"
_TIMER_FORMS = "turn off in _", "set a timer for _", "switch the light off in _"
_UNLISTED = 2, 3, 5, 10, 12, 13, 14, 16, 17, 20, 25, 33, 35, 40, 45, 55, 60, 70, 80, 90


class Line(NamedTuple):
    group: str
    text: str
    voice: int
    action: str | None
    slots: dict[str, int]


def own_wording(minutes: int) -> str:
    return f"set a timer for {cardinal(minutes)} minutes"


def _lines() -> list[Line]:
    found: list[tuple[str, str, str | None, dict[str, int]]] = []
    for number in range(101):
        text = _LEVEL_FORMS[number % 3].replace("_", cardinal(number))
        found.append((LEVELS, text, "level", {"percent": number}))
    durations = {f"{cardinal(one)} minutes": one for one in (*range(2, 21), *range(25, 91, 5))}
    durations |= {"one minute": 1, "half an hour": 30, "an hour": 60, "two hours": 120}
    for at, (text, minutes) in enumerate(durations.items()):
        found.append(
            (TIMERS, _TIMER_FORMS[at % 3].replace("_", text), "timer", {"minutes": minutes})
        )
    found += [
        (LISTED, own_wording(one), str(one), {}) for one in OWN_MINUTES for _ in range(_VOICES)
    ]
    found += [(UNLISTED, own_wording(one), None, {}) for one in _UNLISTED for _ in range(2)]
    return [
        Line(
            group,
            f"{NAME}, {text}.",
            (at + at // 3 * (group in (LEVELS, TIMERS))) % _VOICES,
            action,
            slots,
        )
        for at, (group, text, action, slots) in enumerate(found)
    ]


LINES = _lines()
