from contextlib import suppress
from pathlib import Path

import pytest

from wakelamp.errors import InputError
from wakelamp.renode.board import running


def test_the_emulator_opens_no_network_port(renode):
    process, files = Path(f"/proc/{renode.harness.pid}"), set()
    for descriptor in (process / "fd").iterdir():
        with suppress(FileNotFoundError):
            files.add(str(descriptor.readlink()))
    tables = [table.read_text().splitlines()[1:] for table in (process / "net").glob("tcp*")]
    assert tables
    assert any("Renode" in file for file in files)
    assert not files & {f"socket:[{row.split()[9]}]" for table in tables for row in table}


def test_an_emulator_that_stops_says_why_in_one_line():
    with running() as second:
        for _ in range(2):
            with pytest.raises(InputError, match=r"^Renode stopped \(.*no_such_request.*\)\. .*$"):
                second.harness.ask("no_such_request")
