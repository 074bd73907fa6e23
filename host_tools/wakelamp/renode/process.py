"""Renode as a child process, and the requests that `harness.ipy` takes."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from wakelamp.errors import InputError
from wakelamp.renode.install import installed

_HERE = Path(__file__).parent
_OUTPUT_FILE = "renode.log"
# Without --console, Renode would take commands from anyone on a TCP port.
_OPTIONS = [
    "--disable-gui",
    "--console",
    "--plain",
    "--execute",
    "python \"execfile('harness.ipy')\"",
]

Report = list[str]


@dataclass(frozen=True)
class Harness:
    pid: int
    folder: Path
    requests: int  # a file descriptor
    answers: TextIO

    def reports(self) -> list[Report]:
        """Wait for the end of the request in hand."""
        reports: list[Report] = []
        for words in map(str.split, self.answers):
            if words == ["done"]:
                return reports
            reports.append(words)
        output = (self.folder / _OUTPUT_FILE).read_text(errors="replace").splitlines()
        said = [line for line in map(str.strip, output) if line and not line.startswith("at ")]
        raise InputError(
            f"Renode stopped ({said[-1] if said else 'it did not say why'}). "
            f"If it does so again, delete {installed()} to have it fetched afresh."
        )

    def ask(self, method: str, *numbers: int) -> list[Report]:
        words = [method, *(f"{number:d}" for number in numbers)]
        with suppress(BrokenPipeError):  # `reports` says why it stopped
            os.write(self.requests, f"{' '.join(words)}\n".encode())
        return self.reports()


def program(prefix: Path) -> tuple[Path, Path]:
    """Return .NET, and the file that it runs."""
    return prefix / "lib/dotnet/dotnet", prefix / "libexec/renode-cli/Renode.dll"


def _start(folder: Path, requests: int, answers: int) -> subprocess.Popen[bytes]:
    dotnet, renode = program(installed())
    for name in "harness.ipy", "peripherals.ipy", "bootloaders.ipy", "nrf52840.repl":
        shutil.copyfile(_HERE / name, folder / name)
    (folder / "nothing.raw").touch()
    variables = {
        "WAKELAMP_REQUESTS": f"/dev/fd/{requests}",
        "WAKELAMP_ANSWERS": f"/dev/fd/{answers}",
        # Renode keeps settings and scratch files, and two of it would fight over them.
        "XDG_CONFIG_HOME": str(folder),
        "TMPDIR": str(folder),
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",  # or .NET needs the system's ICU library
        "DOTNET_EnableDiagnostics": "0",
        "DOTNET_TieredPGO": "0",  # profiling itself costs a short run more than it saves
    }
    with (folder / _OUTPUT_FILE).open("wb") as output:
        return subprocess.Popen(
            [dotnet, "exec", renode, *_OPTIONS],
            cwd=folder,
            env=os.environ | variables,
            stdin=subprocess.PIPE,  # held open and unused, so that its console waits
            stdout=output,
            stderr=output,
            pass_fds=(requests, answers),
        )


@contextmanager
def started(folder: Path) -> Iterator[Harness]:
    """Start Renode in `folder`, where it makes the terminal `uart`. It ends when we do."""
    (its_requests, requests), (answers, its_answers) = os.pipe(), os.pipe()
    with os.fdopen(requests, "wb"), os.fdopen(answers, encoding="ascii") as reader:
        with os.fdopen(its_requests, "rb"), os.fdopen(its_answers, "wb"):
            process = _start(folder, its_requests, its_answers)
        with process:
            try:
                harness = Harness(process.pid, folder, requests, reader)
                harness.reports()
                yield harness
            finally:
                process.kill()
