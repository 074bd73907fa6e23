import pytest

from benchmarks import simulator
from wakelamp import model
from wakelamp.lamp import assemble
from wakelamp.settings import Settings


@pytest.fixture(scope="session")
def lamp():
    return assemble(Settings(), model.load())


@pytest.fixture(scope="session")
def program(lamp, tmp_path_factory):
    """The shipped lamp on a pretend board. Any report from a sanitizer ends it with a failure."""
    return simulator.compile_lamp(lamp, tmp_path_factory.mktemp("lamp"), simulator.SANITIZED)
