"""Renode as a child process, and the requests that `bench.ipy` takes."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wakelamp.errors import InputError
from wakelamp.renode.install import installed

_HERE = Path(__file__).parent

_SCRIPT = "python \"execfile('bench.ipy')\""

Report = list[str]


class Bench:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def reports(self) -> list[Report]:
        """Wait for the end of the request in hand."""
        reports: list[Report] = []
        last_words = "no message"
        for line in self._process.stdout or ():
            words = line.split()
            if words == ["@", "done"]:
                return reports
            if words[:1] == ["@"] and words[1] != "failed":
                reports.append(words[1:])
            elif words:
                last_words = line.strip()
        raise InputError(f"Renode stopped ({last_words}). Delete {installed()} and try again.")

    def ask(self, method: str, *numbers: int) -> list[Report]:
        print(method, *map(int, numbers), file=self._process.stdin, flush=True)
        return self.reports()


@contextmanager
def started(folder: Path) -> Iterator[Bench]:
    """Start Renode in `folder`, where it makes the terminal `uart`."""
    prefix = installed()
    for name in "bench.ipy", "xiao.repl":
        shutil.copyfile(_HERE / name, folder / name)
    (folder / "nothing.raw").touch()
    variables = {
        # Renode keeps settings and scratch files, and two of it would fight over them.
        "XDG_CONFIG_HOME": str(folder),
        "TMPDIR": str(folder),
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",  # or .NET needs the system's ICU library
        "DOTNET_EnableDiagnostics": "0",
        "DOTNET_TieredPGO": "0",  # profiling itself costs a short run more than it saves
    }
    command = [f"{prefix}/lib/dotnet/dotnet", "exec", f"{prefix}/libexec/renode-cli/Renode.dll"]
    with subprocess.Popen(
        [*command, "--disable-gui", "--plain", "--port", "-1", "--execute", _SCRIPT],
        cwd=folder,
        env=os.environ | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        try:
            bench = Bench(process)
            bench.reports()
            yield bench
        finally:
            process.kill()
