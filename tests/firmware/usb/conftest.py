"""A scripted USB host. It keeps the controller's buffers, and fails on what would break a bus."""

import struct
import subprocess
from pathlib import Path

import pytest

from benchmarks.chip.simulator import SANITIZED, compile_program
from wakelamp.firmware.build import SOURCES

CONTROL_IN, DATA_IN = 0x80, 0x82


class Host:
    def __init__(self, process):
        self.process = process
        self.reset()

    def reset(self):
        self.waiting, self.halted, self.toggles_cleared = {}, set(), set()
        self.address, self.configured, self.outcome, self.receiving = 0, False, None, False
        self.tell("reset")

    def tell(self, event, data=b""):
        print(event, data.hex(" "), file=self.process.stdin, flush=True)
        while True:
            call, *numbers = self.process.stdout.readline().split()
            getattr(self, f"on_{call}")(*map(int, numbers))
            if call == "state":
                return

    def on_send(self, endpoint, *data):
        assert endpoint not in self.waiting, "a packet was overwritten"
        assert endpoint == CONTROL_IN or (self.configured and endpoint not in self.halted)
        assert len(data) <= 64
        self.waiting[endpoint] = bytes(data)

    def on_receive(self):
        self.receiving = True

    def on_finish(self, accepted):
        assert self.outcome is None, "a request was ended twice"
        self.outcome = bool(accepted)

    def on_address(self, address):
        self.address = address
        self.on_finish(True)

    def on_configure(self, on):
        self.configured = bool(on)
        self.waiting.pop(DATA_IN, None)

    def on_halt(self, endpoint, halted):
        assert self.configured
        self.halted = self.halted | {endpoint} if halted else self.halted - {endpoint}
        self.toggles_cleared |= set() if halted else {endpoint}

    def on_state(self, is_open, can_send, wants_bootloader):
        self.is_open, self.can_send, self.wants_bootloader = is_open, can_send, wants_bootloader

    def setup(self, kind, request, value=0, index=0, length=0):
        self.waiting.pop(CONTROL_IN, None)
        self.outcome, self.receiving = None, False
        self.tell("setup", struct.pack("<2B3H", kind, request, value, index, length))

    def fetch(self, endpoint):
        """An IN token. Returns None for a NAK."""
        packet = self.waiting.pop(endpoint, None)
        if packet is not None:
            self.tell("sent", bytes([endpoint]))
        return packet

    def control(self, kind, request, value=0, index=0, length=0, data=b""):
        """A whole control transfer. Returns its data, or None for a stall."""
        self.setup(kind, request, value, index, length or len(data))
        reply = b""
        if self.receiving:
            self.tell("received", data)
        while kind & 0x80 and len(reply) < length and self.outcome is not False:
            packet = self.fetch(CONTROL_IN)
            assert packet is not None, "the host would wait for ever"
            reply += packet
            if len(packet) < 64:
                break
        assert len(reply) <= length
        assert self.outcome is not None, "no status stage"
        assert CONTROL_IN not in self.waiting
        return reply if self.outcome else None

    def descriptor(self, kind, index, length):
        return self.control(
            0x80, 6, kind << 8 | index, 0x0409 if kind == 3 and index else 0, length
        )


@pytest.fixture(scope="session")
def device(tmp_path_factory):
    sources = [*SOURCES.glob("usb/*.c"), Path(__file__).with_name("device.c")]
    return compile_program(sources, tmp_path_factory.mktemp("usb") / "device", SANITIZED)


@pytest.fixture
def host(device):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([device], **pipes) as process:
        yield Host(process)
    assert process.returncode == 0
