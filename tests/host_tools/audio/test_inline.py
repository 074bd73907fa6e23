import numpy as np
import pytest

from wakelamp.audio import inline

SOUND = np.arange(-32768, 32768, 997, dtype=np.int16)


@pytest.mark.parametrize("size", [1, 7, 64, 10_000])
def test_sounds_are_parted_from_typed_lines_wherever_the_bytes_are_cut(size):
    sound = inline.encode(SOUND)
    sent = f"status\n{sound[:-3]}\n{sound}\nlight on\n".encode()  # the first sound is damaged
    receiver = inline.Receiver()
    parts = [receiver.take(sent[at : at + size]) for at in range(0, len(sent), size)]
    assert b"".join(typed for typed, _ in parts) == b"status\nlight on\n"
    assert [one.tolist() for _, sounds in parts for one in sounds] == [SOUND.tolist()]
