import numpy as np

from tests.support import examples
from tests.support.watching import colours_of_last_second, only, plug_in, press, set_dtr, states
from wakelamp import log


def test_the_lamps_own_image_has_no_code_that_sends_audio(built):
    for image, sends in ("lamp", False), ("recording", True):
        made = built(image=image)
        assert ("wl_report_audio" in made.symbols) == sends
        assert (b"pcm\0" in made.firmware.elf.read_bytes()) == sends


def test_the_recording_image_streams_every_sample_and_shows_it(wired, built, power_up):
    board = power_up(built(wired.lamp.hardware, "recording"))
    samples = examples.samples("robert")[: 300 * 160]
    board.play(samples)
    lines = board.take_lines()
    hops = list(log.recorded(lines))
    assert np.array_equal(np.concatenate([hop.samples for hop in hops]), samples)
    assert not any(hop.lost_before for hop in hops)
    assert only(lines, "boot")[0]["image"] == "recording"
    assert colours_of_last_second(board) == {frozenset({"red", "blue"})}
    press(board)
    assert states(board) == [True]


def test_audio_that_a_closed_port_missed_shows_as_lost(built, power_up):
    board = power_up(built(image="recording"))
    plug_in(board)
    set_dtr(board, True)
    board.run(0.1)
    closed_s = board.time_s
    set_dtr(board, False)
    board.run(0.2)
    lost = round((board.time_s - closed_s) * 16000)
    set_dtr(board, True)
    gaps = [hop.lost_before for hop in log.recorded(board.take_usb_lines()) if hop.lost_before]
    assert gaps == [lost]
