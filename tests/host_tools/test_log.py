import base64
import json
import zlib

import pytest

from wakelamp import log
from wakelamp.errors import InputError


def text(number, event="heartbeat", **fields):
    return json.dumps({"v": 1, "n": number, "ms": 0, "event": event, **fields}).encode() + b"\r\n"


def hop(number, sample):
    pcm = bytes([number, 0]) * 160
    encoded = base64.b64encode(pcm).decode()
    return text(number, "audio", sample=sample, pcm=encoded, crc=zlib.crc32(pcm))


@pytest.mark.parametrize(
    "noise", [b"", text(1)[9:], text(1)[:-5], b"\xff\x00", b"17", b'{"v":1}', b"[" * 100_000]
)
def test_what_is_no_whole_line_is_passed_over(noise):
    assert [line["n"] for line in log.read([noise, text(2)])] == [2]


@pytest.mark.parametrize(
    ("numbers", "gaps"),
    [([5, 6, 9], [2]), ([2**32 - 1, 0], []), ([2**32 - 1, 1], [1]), ([70, 0], []), ([70, 3], [3])],
)
def test_missing_lines_show_as_a_gap_but_a_wrap_or_a_reset_does_not(numbers, gaps):
    lines = log.read(map(text, numbers))
    assert [line["lines"] for line in lines if line["event"] == "gap"] == gaps


def test_half_a_line_does_not_take_the_next_one_with_it():
    assert [line["n"] for line in log.read([text(7)[:20] + text(0, "boot")])] == [0]


def test_another_format_is_refused_by_its_number():
    with pytest.raises(InputError, match="format 2"):
        log.parse(b'{"v":2}')


def test_recorded_audio_that_is_missing_or_damaged_counts_as_lost():
    damaged = hop(3, 320).replace(b"AwAD", b"AwAE", 1)
    texts = [hop(1, 2**32 - 160), hop(2, 160), damaged, hop(4, 480), text(0, "boot"), hop(1, 160)]
    found = [(one.samples[0], one.lost_before) for one in log.recorded(log.read(texts))]
    assert found == [(1, 0), (2, 160), (4, 160)]
