"""Sound that travels to an emulated lamp among the typed lines, since no loudspeaker reaches it.

A sound is one line: a mark that nobody types, and then 16-bit samples in Base64.
"""

import base64
from contextlib import suppress

import numpy as np

from wakelamp.engine.frontend import Samples

EMULATED_SERIAL_NUMBER = "0000000012345678"  # by which a sender knows an emulated lamp

_MARK = b"\x02"


def encode(samples: Samples) -> str:
    return (_MARK + base64.b64encode(samples.astype("<i2").tobytes())).decode()


class Receiver:
    """Parts the sounds from what is typed. The bytes may be cut anywhere."""

    def __init__(self) -> None:
        self._line: bytearray | None = None

    @property
    def is_in_a_sound(self) -> bool:
        return self._line is not None

    def take(self, received: bytes) -> tuple[bytes, list[Samples]]:
        """Return what was typed, and the sounds that have ended. A damaged one is dropped."""
        typed, sounds = b"", []
        while received:
            if self._line is None:
                before, mark, received = received.partition(_MARK)
                typed += before
                self._line = bytearray() if mark else None
                continue
            part, end, received = received.partition(b"\n")
            self._line += part
            if end:
                with suppress(ValueError):
                    sounds.append(np.frombuffer(base64.b64decode(self._line), "<i2"))
                self._line = None
        return typed, sounds
