"""`wakelamp record` on the real images, behind a port."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import numpy as np
import pytest

from tests.support import examples
from wakelamp import audio
from wakelamp.cli import main
from wakelamp.recordings import dataset
from wakelamp.renode.serving import TcpPort

SPEECH = examples.samples("robert")[20800:40000]


@pytest.fixture
def record(built, power_up, tmp_path, monkeypatch):
    """The lamp's microphone hears the speech from when the port is opened."""
    monkeypatch.chdir(tmp_path)

    def run_lamp(board, cable, over):
        while not cable.is_open and not over.wait(0.02):
            typed = cable.exchange(b"")
        for hops in np.split(SPEECH, 24):
            if typed:
                board.ask("type", *typed)
            board.play(hops)
            typed = cable.exchange(b"".join(text + b"\n" for text in board.take_texts()))
            if over.is_set():
                return

    def run(image):
        board, over = power_up(built(image=image)), Event()
        board.take_texts()  # the port is opened long after the boot
        with closing(TcpPort()) as cable, ThreadPoolExecutor() as pool:
            lamp = pool.submit(run_lamp, board, cable, over)
            options = ["--port", cable.url, "--clips", "1", "--seconds", "1", "--near-miss", "rob"]
            try:
                return main(["record", "set", "--speaker", "Anna", "--consent", "yes", *options])
            finally:
                over.set()
                lamp.result()

    return run


def test_a_clip_from_the_lamp_holds_every_sample_that_its_microphone_gave(record, tmp_path):
    assert record("recording") == 0
    [clip] = dataset.load(tmp_path / "set").clips
    assert (clip.microphone, clip.said, clip.duration_s) == ("lamp", ("robert turn on",), 1)
    assert audio.read(clip.path).tobytes() in SPEECH.tobytes()


def test_the_lamps_own_image_gets_the_command_that_flashes_the_other(record, capsys):
    assert record("lamp") == 2
    assert "own image sends no audio" in capsys.readouterr().err
