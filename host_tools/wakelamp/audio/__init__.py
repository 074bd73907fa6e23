"""Sound as 16 kHz mono samples. The names here are those of `files`, which nearly all need."""

from wakelamp.audio.files import (
    STANDARD_INPUT,
    SUFFIXES,
    blocks,
    duration_s,
    is_in_range,
    mixed_down,
    read,
    to_samples,
    until,
    write,
)

__all__ = [
    "STANDARD_INPUT",
    "SUFFIXES",
    "blocks",
    "duration_s",
    "is_in_range",
    "mixed_down",
    "read",
    "to_samples",
    "until",
    "write",
]
