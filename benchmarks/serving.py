"""`python -m benchmarks.serving`: what a stream costs the Wyoming server, beside openWakeWord.

The server's time is that of its whole process, with the network and the protocol. The peer's is
that of its library alone, called in this process.
"""

import json
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Annotated, BinaryIO, cast
from urllib.parse import urlsplit

import numpy as np
import psutil
import typer
from wyoming.audio import AudioChunk
from wyoming.event import Event, read_event, write_event
from wyoming.ping import Ping, Pong

from benchmarks.engines.peers import PEERS, open_wake_word
from wakelamp import audio
from wakelamp.audio.folders import audio_under
from wakelamp.commands import emit, new_application, options, run
from wakelamp.engine.frontend import SAMPLE_RATE, Samples

STREAMS = 1, 10
CHUNKS = 160, 1024  # samples: Home Assistant's, and those of a Wyoming satellite

application = new_application()


def _encoded(event: Event) -> bytes:
    write_event(event, file := BytesIO())
    return file.getvalue()


def _play(
    sinks: Sequence[Callable[[bytes], object]], pieces: Sequence[bytes], period_s: float
) -> None:
    """Give each sink a piece in every period. They take turns evenly, as unrelated clients do."""
    start = time.monotonic()
    for turn in range(len(pieces) * len(sinks)):
        if period_s:
            time.sleep(max(0, start + turn * period_s / len(sinks) - time.monotonic()))
        sinks[turn % len(sinks)](pieces[turn // len(sinks)])


@contextmanager
def _server() -> Iterator[tuple[psutil.Process, tuple[str, int]]]:
    command = [sys.executable, "-m", "wakelamp", "wyoming", "--phrase", "alexa", "--json"]
    with psutil.Popen([*command, "--uri", "tcp://127.0.0.1:0"], stdout=subprocess.PIPE) as process:
        try:
            yield (
                process,
                ("127.0.0.1", urlsplit(json.loads(process.stdout.readline())["uri"]).port),
            )
        finally:
            process.terminate()


def _wait_until_heard(client: socket.socket) -> None:
    client.sendall(_encoded(Ping().event()))
    with client.makefile("rb") as file:
        while not Pong.is_type(cast("Event", read_event(cast("BinaryIO", file))).type):
            pass


def server_cpu_s(chunks: Sequence[bytes], streams: int, period_s: float) -> float:
    events = [_encoded(AudioChunk(SAMPLE_RATE, 2, 1, chunk, 0).event()) for chunk in chunks]
    with _server() as (process, address), ExitStack() as stack:
        before = sum(process.cpu_times()[:2])
        clients = [stack.enter_context(socket.create_connection(address)) for _ in range(streams)]
        for client in clients:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # as asyncio's clients do
        _play([client.sendall for client in clients], events, period_s)
        for client in clients:
            _wait_until_heard(client)
        return float(sum(process.cpu_times()[:2]) - before)


def peer_cpu_s(chunks: Sequence[bytes], streams: int, period_s: float) -> float:
    """The loop that paces the audio is timed alone too, and its time is taken off."""

    def timed(sinks: Sequence[Callable[[bytes], object]]) -> float:
        start = time.process_time()
        _play(sinks, chunks, period_s)
        return time.process_time() - start

    return timed([open_wake_word.listener() for _ in range(streams)]) - timed([len] * streams)


def _speech(folder: Path, seconds: float) -> Samples:
    blocks = chain.from_iterable(map(audio.blocks, audio_under(folder)))
    return np.concatenate([*audio.until(blocks, seconds)])[: round(seconds * SAMPLE_RATE)]


@application.command()
def main(
    folder: Annotated[Path, typer.Argument(metavar="SPEECH", help="A folder of audio.")],
    *,
    seconds: Annotated[float, typer.Option(min=1, max=3600, help="Of each stream.")] = 60,
    live: Annotated[bool, typer.Option(help="Send the audio in real time, or at once.")] = True,
    as_json: options.Json = False,
) -> None:
    """Time one stream and ten, each of which listens for "alexa"."""
    peer, samples = PEERS["openwakeword"].name, _speech(folder, seconds)
    for length in CHUNKS:
        chunks = [samples[at : at + length].tobytes() for at in range(0, len(samples), length)]
        for streams in STREAMS:
            heard_s = streams * len(samples) / SAMPLE_RATE
            ours, theirs = (
                100 * cpu_s(chunks, streams, live * length / SAMPLE_RATE) / heard_s
                for cpu_s in (server_cpu_s, peer_cpu_s)
            )
            record = {"chunk_samples": length, "streams": streams, "peer": peer}
            line = (
                f"{streams} x chunks of {length}: a stream takes {ours:.2f}% of a core, and "
                f"{theirs:.2f}% in {peer}: a ratio of {ours / theirs:.2f}"
            )
            emit(record | {"percent": ours, "peer_percent": theirs}, line, as_json=as_json)


if __name__ == "__main__":
    sys.exit(run(application, sys.argv[1:], "python -m benchmarks.serving"))
