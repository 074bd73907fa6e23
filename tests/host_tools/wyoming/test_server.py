"""`wakelamp wyoming`, through the protocol's own client."""

import asyncio
import json
import shlex
import signal
import socket
import subprocess
import sys
import wave
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
import soxr
from wyoming.audio import AudioChunk, AudioStart, AudioStop, wav_to_chunks
from wyoming.client import AsyncClient
from wyoming.event import Event
from wyoming.info import Describe, Info
from wyoming.ping import Ping, Pong
from wyoming.wake import Detect

from tests.support import examples
from wakelamp import Detector, load
from wakelamp.wyoming.server import MAX_CLIENTS, Server

PHRASES = ["Robert turn on", "Robert turn off", "Lena turn on"]
ANY_PORT = "--uri", "tcp://127.0.0.1:0"
PATIENCE_S = 60


@pytest.fixture(scope="module")
def uri(tmp_path_factory):
    """One server takes every test's clients, and none of them may make it print a traceback."""
    folder = tmp_path_factory.mktemp("server")
    command = [sys.executable, "-m", "wakelamp", "wyoming", *ANY_PORT, "--json"]
    command += [f"--phrase={text}" for text in PHRASES]
    with (
        (folder / "errors").open("wb") as errors,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=errors) as process,
    ):
        yield json.loads(process.stdout.readline())["uri"]
        process.terminate()
    assert "Traceback" not in (folder / "errors").read_text()


@pytest.fixture(scope="module")
def detected():
    """What `detect` hears in an example: each phrase, with its time in milliseconds."""
    detector = load(phrases=PHRASES)
    heard = {name: detector.detect(examples.FOLDER / f"{name}.flac") for name in examples.NAMES}
    found = {
        name: [(event.phrase, round(1000 * event.time_s)) for event in events]
        for name, events in heard.items()
    }
    assert [len(found[name]) for name in ("robert", "lena", "alice")] == [2, 1, 0]
    return found


@pytest.fixture
def connect(uri):
    with ExitStack() as stack:
        address = "127.0.0.1", urlsplit(uri).port
        yield lambda: stack.enter_context(socket.create_connection(address, PATIENCE_S))


async def exchange(uri, messages):
    """Send the messages, and return all that answers them."""
    async with AsyncClient.from_uri(uri, read_timeout=PATIENCE_S) as client:
        for message in [*messages, Ping("end")]:
            await client.write_event(message if isinstance(message, Event) else message.event())
            await asyncio.sleep(0)
        answers = []
        while (event := await client.read_event()) != Pong("end").event():
            assert event, "The server hung up"
            answers.append(event)
        return answers


def answers(uri, *messages):
    return asyncio.run(exchange(uri, messages))


def detections(events):
    assert {event.type for event in events} <= {"detection"}
    return [(event.data["name"], event.data["timestamp"]) for event in events]


def chunks(name, size=320, start_ms=None):
    """By default they are 10 ms long, as Home Assistant's are."""
    data = examples.samples(name).tobytes()
    return [
        AudioChunk(16000, 2, 1, data[at : at + size], start_ms and start_ms + at // 32)
        for at in range(0, len(data), size)
    ]


def test_it_describes_each_phrase_as_an_installed_model(uri):
    [event] = answers(uri, Event("from-a-later-version"), Describe())
    info = Info.from_event(event)
    [program] = info.wake
    assert (program.installed, info.satellite) == (True, None)  # or Home Assistant passes it over
    assert [model.phrase for model in program.models] == [text.lower() for text in PHRASES]
    assert all(model.installed and model.name == model.description for model in program.models)


def test_home_assistants_stream_is_answered_before_it_ends_and_on_its_clock(uri, detected):
    """It names one wake word, stamps each chunk, and never sends `audio-stop`."""
    start = Detect(["robert turn off"]), AudioStart(16000, 2, 1)
    phrase, time_ms = detected["robert"][1]
    heard = answers(uri, *start, *chunks("robert", start_ms=5000))
    assert detections(heard) == [(phrase, 5000 + time_ms)]


def test_ten_clients_at_once_each_get_what_detect_hears(uri, detected):
    names = ["robert", "lena"] * 5
    sizes = 320, 333, 2048, 4097, 1 << 20  # which may cut a sample in two

    async def together():
        streams = (chunks(name, size) for name, size in zip(names, 2 * sizes, strict=True))
        return await asyncio.gather(*(exchange(uri, [*one, AudioStop()]) for one in streams))

    assert [*map(detections, asyncio.run(together()))] == [detected[name] for name in names]


def test_each_stream_of_a_connection_starts_afresh(uri, detected):
    context = {"room": "kitchen"}
    streams = [
        [AudioStart(16000, 2, 1), *chunks(name, 2048), AudioStop()]
        for name in ("lena", "alice", "lena")
    ]
    first, nothing, again = answers(uri, Detect(context=context), *chain(*streams))
    assert detections([first]) == detections([again]) == detected["lena"]
    assert nothing.type == "not-detected"
    assert first.data["context"] == nothing.data["context"] == context


def test_a_wake_word_at_the_very_end_of_a_stream_is_heard(uri):
    spoken = chunks("lena")[: round(100 * examples.phrase_ends_s("lena")[0])]
    assert [name for name, _ in detections(answers(uri, *spoken, AudioStop()))] == ["lena turn on"]


@pytest.mark.parametrize(
    ("rate", "width", "channels"), [(48000, 2, 2), (44100, 3, 1), (22050, 4, 2), (16000, 1, 1)]
)
def test_other_formats_are_converted_even_within_a_stream(uri, detected, rate, width, channels):
    signal = soxr.resample(examples.samples("robert") / 32768, 16000, rate)
    gains = [0.9, -0.9][:channels]  # which would cancel, if they were merely averaged
    words = (np.outer(signal / abs(signal).max(), gains) * 2**31).astype("<i4")
    frames = words.view(np.uint8).reshape(-1, 4)[:, 4 - width :] ^ (0x80 if width == 1 else 0)
    with wave.open("other.wav", "wb") as file:
        file.setparams((channels, width, rate, 0, "NONE", ""))
        file.writeframes(frames.tobytes())
    with wave.open("other.wav") as file:
        other = [*wav_to_chunks(file, rate // 10, timestamp=60_000)]
    heard = detections(answers(uri, *chunks("lena", 2048), *other, AudioStop()))
    later = [(name, pytest.approx(60_000 + at, abs=100)) for name, at in detected["robert"]]
    assert heard == detected["lena"] + later


def test_a_detection_has_the_name_that_the_client_asked_for(uri):
    heard = answers(uri, Detect(["ok_nabu", "lena_turn_on"]), *chunks("lena", 2048))
    assert [name for name, _ in detections(heard)] == ["lena_turn_on"]


def test_a_wake_word_that_is_not_served_gets_an_error_that_lists_the_others(uri):
    error, nothing = answers(uri, Detect(["ok_nabu"]), *chunks("lena", 2048), AudioStop())
    assert (error.type, nothing.type) == ("error", "not-detected")
    assert 'for "ok_nabu". Choose from "robert turn on"' in error.data["text"]


def line(kind, data=None, **header):
    return json.dumps({"type": kind, "data": data or {}, **header}).encode() + b"\n"


MONO = {"rate": 16000, "width": 2, "channels": 1}
RUBBISH = {
    "a browser": (b"GET / HTTP/1.1\r\n", b"not a Wyoming event"),
    "not text": (b"\xff\xfe\xfd\n", b"not a Wyoming event"),
    "a list": (b"[]\n", b"not a Wyoming event"),
    "no type": (b"{}\n", b"not a Wyoming event"),
    "nested": (b"[" * 5000 + b"\n", b"not a Wyoming event"),
    "an endless line": (b"x" * 65536, b"not a Wyoming event"),
    "a length in words": (line("ping", payload_length="two"), b"not a Wyoming event"),
    "too much audio": (line("audio-chunk", MONO, payload_length=10**12), b"over 4 MB"),
    "too much data": (line("ping", data_length=10**12), b"over 4 MB"),
    "data in a list": (line("detect", [1]), b"JSON object"),
    "no format": (line("audio-chunk"), b"format is not valid"),
    "no channels": (line("audio-start", MONO | {"channels": 0}), b"format is not valid"),
    "a wrong rate": (line("audio-start", MONO | {"rate": 16}), b"in hertz"),
    "no time": (line("audio-chunk", MONO | {"timestamp": float("nan")}), b"timestamp"),
    "a bare name": (line("detect", {"names": "alexa"}), b"a list of texts"),
}


@pytest.mark.parametrize("kind", RUBBISH)
def test_rubbish_gets_an_error_and_loses_only_its_own_connection(connect, kind):
    sent, reason = RUBBISH[kind]
    other, client = connect(), connect()
    client.sendall(sent)
    assert reason in client.makefile("rb").read()
    other.sendall(line("ping"))
    assert b"pong" in other.recv(100)


def test_clients_that_stall_or_never_read_hold_up_no_other(uri, connect, detected):
    deaf = connect()
    deaf.settimeout(0.5)
    with suppress(TimeoutError):
        while True:
            deaf.sendall(line("ping", {"text": "x" * 60_000}))
    assert detections(answers(uri, *chunks("lena", 2048))) == detected["lena"]
    for _ in range(MAX_CLIENTS + 10):
        connect().sendall(line("audio-chunk", MONO, payload_length=100) + b"half")
    assert detections(answers(uri, *chunks("lena", 2048))) == detected["lena"]


def test_a_full_server_drops_the_client_that_has_been_silent_longest(connect):
    def ping(client):
        client.sendall(line("ping"))
        assert b"pong" in client.recv(1000)
        return client

    busy, silent = ping(connect()), ping(connect())
    ping(busy)
    for _ in range(MAX_CLIENTS - 1):
        ping(connect())
    assert silent.recv(1000) == b""
    ping(busy)


def test_by_default_it_serves_this_computer_alone_and_prints_detections_until_ctrl_c(started):
    process = started("wyoming", "--phrase", PHRASES[0], "--json")
    serving = {"event": "serving", "uri": "tcp://127.0.0.1:10400", "phrases": ["robert turn on"]}
    assert json.loads(process.stdout.readline()) == serving
    assert [one.laddr.ip for one in psutil.Process(process.pid).net_connections()] == ["127.0.0.1"]
    assert detections(answers(serving["uri"], *chunks("robert", 2048)))
    printed = {"event": "detection", "client": "127.0.0.1", "phrase": "robert turn on"}
    assert json.loads(process.stdout.readline()) == printed
    with socket.create_connection(("127.0.0.1", 10400)):
        process.send_signal(signal.SIGINT)
        assert (process.wait(PATIENCE_S), process.stderr.read()) == (0, b"")


def test_a_higher_sensitivity_lowers_the_threshold(wakelamp, monkeypatch):
    lamps = []
    monkeypatch.setattr(Server, "serve_forever", lambda server: lamps.append(server.service.lamp))
    for value in "0.2", "0.8":
        wakelamp("wyoming", *ANY_PORT, "--phrase", "hey oscar", "--sensitivity", value)
    strict, keen = (Detector(lamp).thresholds["hey oscar"] for lamp in lamps)
    assert keen < strict


def test_the_systemd_units_command_starts_a_server(wakelamp, monkeypatch):
    monkeypatch.setattr(Server, "serve_forever", lambda _: None)
    unit = Path(examples.FOLDER, "wakelamp-wyoming.service").read_text()
    [command] = (row for row in unit.splitlines() if row.startswith("ExecStart="))
    assert 'for "hey oscar"' in wakelamp(*shlex.split(command)[1:], *ANY_PORT).output


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--uri", "10400"], "Use tcp://HOST:PORT"),
        (["--uri", "tcp://127.0.0.1"], "Use tcp://HOST:PORT"),
        (["--uri", "tcp://127.0.0.1:70000"], "Use tcp://HOST:PORT"),
        (["--sensitivity", "nan"], "Use 0 to 1"),
        (["--phrase", "50% <"], "cannot be pronounced"),
    ],
)
def test_a_bad_option_gets_one_line(wakelamp, options, cause):
    assert cause in wakelamp("wyoming", "--phrase", "hey oscar", *options).refusal


def test_a_port_in_use_is_refused(wakelamp, uri):
    assert "in use. Choose another" in wakelamp("wyoming", "--phrase=alexa", "--uri", uri).refusal


def test_it_asks_for_a_wake_word_rather_than_serve_the_lamps_commands(wakelamp):
    assert "--phrase" in wakelamp("wyoming").refusal
