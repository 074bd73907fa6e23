"""Words the command line's messages for a visitor, who has no lamp.toml and counts no bytes."""

import re

from wakelamp.lamp import review
from wakelamp.language import pronounce

_TOO_MUCH = "These wordings are more than the board has room or time for. Take some out."
_REWORDINGS = (
    (r"^lamp\.toml: ", ""),
    (r"names\[\d\] ", ""),
    (r'(?:commands|intents)\.(\S+) ("[^"]*")', r'\2 (under "\1")'),
    (r'^group ("[^"]*")', r"Its second name, \1,"),
    (r"commands\.(\w+)", r'"\1"'),
    (r"^\[commands\] has 0 wordings.*", "Every box is empty. Give one command a wording."),
    (r", or give its phonemes under .*", "."),
    (r": a whole phrase may have \d+ bytes", ""),
    (r"is longer than \d+ bytes", "is too long"),
    (r"Write them as a list: .*", "Give each a line of its own."),
    (r"^The (model does|settings do) not fit: .*", _TOO_MUCH),
    (r"Set it in lamp\.toml, and run .*", "Download the firmware, and copy that to it."),
    (r"Run `wakelamp doctor --lamp`", "Press Check again"),
    (r'"([^"]*)"', r"“\1”"),
)


def plain(message: str) -> str:
    for pattern, replacement in _REWORDINGS:
        message = re.sub(pattern, replacement, message)
    return message


def reason(found: review.Review) -> str:
    """Say why a name has its grade."""
    if found.refusal:
        return plain(found.refusal)
    usual, near = pronounce.joined(found.variants[0]), found.near_per_million
    size = f"It has {len(usual)} sounds in {pronounce.syllables(usual)} syllables"
    if near is None:
        return f"{size}."
    limits = {"seldom": review.GOOD_PER_MILLION, "sometimes": review.FAIR_PER_MILLION}
    how_often = next((word for word, most in limits.items() if near <= most), "often")
    return f"{size}, and everyday talk {how_often} sounds like it."
