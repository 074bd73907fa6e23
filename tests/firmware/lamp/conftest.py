import pytest

from benchmarks.chip import simulator
from wakelamp.lamp import model
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings


@pytest.fixture(scope="session")
def lamp():
    return assemble(Settings(), model.load())


@pytest.fixture(scope="session")
def program(lamp, tmp_path_factory):
    """The shipped lamp on a pretend board. Any report from a sanitizer ends it with a failure."""
    return simulator.compile_lamp(lamp, tmp_path_factory.mktemp("lamp"), simulator.SANITIZED)
