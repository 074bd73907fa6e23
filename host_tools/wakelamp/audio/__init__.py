"""Sound as 16 kHz mono samples. The names here are those of `files`, which nearly all need."""

from wakelamp.audio.files import STANDARD_INPUT, blocks, duration_s, read, to_samples, until, write

__all__ = ["STANDARD_INPUT", "blocks", "duration_s", "read", "to_samples", "until", "write"]
