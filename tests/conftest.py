"""Stand-ins for what is plugged in: boards, and a virtual microphone on a real sound server."""

import subprocess
import time
from contextlib import closing
from dataclasses import dataclass

import pytest

from tests.support.stand_ins import Computer

PATIENCE_S = 60


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, f"Still waiting for {what}"
        time.sleep(0.05)


@pytest.fixture
def computer(tmp_path_factory, monkeypatch):
    with closing(Computer(tmp_path_factory.mktemp("drives"), monkeypatch)) as made:
        yield made


@dataclass
class VirtualMicrophone:
    """The default microphone of this process and its children. It hears silence until `play`."""

    server: subprocess.Popen

    def wait_for_listener(self):
        listeners = ["pactl", "list", "short", "source-outputs"]
        # PortAudio also opens the device for a moment to list it, but in stereo.
        wait_for(lambda: b" 1ch " in subprocess.check_output(listeners), "a program to record")

    def play(self, path):
        """Once a program is recording, play it a WAV or FLAC file. Returns at the file's end."""
        self.wait_for_listener()
        subprocess.run(["paplay", path], check=True)

    def unplug(self):
        self.server.terminate()
        self.server.wait()


@pytest.fixture
def virtual_microphone(tmp_path_factory, monkeypatch):
    """A private PulseAudio server, behind ALSA and PortAudio. Real devices are hidden."""
    folder = tmp_path_factory.mktemp("pulse")
    socket = folder / "socket"
    (folder / "alsa.conf").write_text("pcm.default { type pulse }\nctl.default { type pulse }\n")
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(folder / "alsa.conf"))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{socket}")
    monkeypatch.setenv("PULSE_COOKIE", str(folder / "cookie"))
    monkeypatch.setenv("PULSE_RUNTIME_PATH", str(folder))
    monkeypatch.setenv("PULSE_STATE_PATH", str(folder))
    command = [
        *("pulseaudio", "-n", "--exit-idle-time=-1", "--realtime=no", "--log-level=error"),
        "--load=module-null-sink rate=48000 norewinds=1",
        f"--load=module-native-protocol-unix auth-anonymous=1 auth-cookie-enabled=0 {socket=!s}",
    ]
    with subprocess.Popen(command) as server:
        microphone = VirtualMicrophone(server)
        try:
            wait_for(socket.exists, "PulseAudio to start")
            import sounddevice

            # PortAudio lists the devices only when it starts.
            sounddevice._terminate()  # noqa: SLF001
            sounddevice._initialize()  # noqa: SLF001
            yield microphone
        finally:
            microphone.unplug()
