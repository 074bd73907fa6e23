import sys
import threading

import numpy as np
import pytest

from wakelamp import audio
from wakelamp.audio import microphone
from wakelamp.audio.microphone import Device
from wakelamp.errors import InputError

DEVICES = [
    Device(0, "Webcam C920", 32000, is_default=False),
    Device(2, "USB Audio", 44100, is_default=True),
    Device(3, "USB Audio Pro", 96000, is_default=False),
]


def test_a_tone_arrives_at_16_khz_with_its_pitch_level_and_length(virtual_microphone, folder):
    tone = 0.25 * np.sin(2 * np.pi * 1000 * np.arange(16000) / 16000)
    audio.write(folder / "tone.wav", audio.to_samples(tone))
    device = microphone.choose()
    assert device.rate_hz != 16000
    heard = np.empty(0, np.int16)
    with microphone.stream(device) as blocks:
        virtual_microphone.play(folder / "tone.wav")
        while not heard.any() or len(heard) < np.flatnonzero(heard)[0] + 24000:
            heard = np.concatenate([heard, next(blocks)])
    first, last = np.flatnonzero(np.abs(heard) > 2000)[[0, -1]]
    assert last - first == pytest.approx(16000, rel=0.1)
    assert np.abs(np.fft.rfft(heard[first:], 16000)).argmax() == pytest.approx(1000, abs=3)
    assert heard[first:last].std() == pytest.approx(32768 * tone.std(), rel=0.1)


def test_a_microphone_that_stops_is_named(virtual_microphone, monkeypatch):
    with microphone.stream(microphone.choose()) as blocks:
        next(blocks)
        virtual_microphone.unplug()
        monkeypatch.setattr(microphone, "STALL_S", 0.2)
        with pytest.raises(InputError, match='"default" has stopped'):
            list(blocks)


@pytest.mark.usefixtures("virtual_microphone")
def test_a_microphone_that_will_not_close_does_not_hold_the_program(monkeypatch):
    import sounddevice

    released, closed, close = threading.Event(), threading.Event(), sounddevice.InputStream.close

    def stuck(recorder):
        released.wait(30)
        close(recorder)
        closed.set()

    monkeypatch.setattr(sounddevice.InputStream, "close", stuck)
    monkeypatch.setattr(microphone, "STALL_S", 0.2)
    with microphone.stream(microphone.choose()):
        pass
    assert not closed.is_set()
    released.set()
    assert closed.wait(30)


def test_a_microphone_that_cannot_be_opened_is_named(virtual_microphone):
    device = microphone.choose()
    virtual_microphone.unplug()
    with pytest.raises(InputError, match="cannot be opened"), microphone.stream(device):
        pass


@pytest.mark.parametrize(
    ("wanted", "index"), [(None, 2), ("0", 0), ("2", 2), ("WEBCAM", 0), ("usb audio", 2)]
)
def test_a_device_is_chosen_by_number_or_name(monkeypatch, wanted, index):
    monkeypatch.setattr(microphone, "devices", lambda: DEVICES)
    assert microphone.choose(wanted).index == index


@pytest.mark.parametrize(
    ("known", "wanted", "cause"),
    [
        (DEVICES, "usb", r"several microphones match. Use one of 2 \(USB Audio\), 3 "),
        (DEVICES, "9", r"no such microphone. Use one of 0 \(Webcam C920\), 2 "),
        ([], None, "No microphone was found"),
    ],
)
def test_a_device_that_cannot_be_chosen_gets_the_choices(monkeypatch, known, wanted, cause):
    monkeypatch.setattr(microphone, "devices", lambda: known)
    with pytest.raises(InputError, match=cause):
        microphone.choose(wanted)


def test_without_portaudio_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    monkeypatch.setattr("ctypes.util.find_library", lambda _: None)
    with pytest.raises(InputError, match="apt install libportaudio2"):
        microphone.devices()
