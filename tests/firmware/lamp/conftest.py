import pytest

from benchmarks.chip import simulator
from wakelamp.lamp import model
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings


@pytest.fixture(scope="session")
def lamp():
    return assemble(Settings(), model.load())


@pytest.fixture(scope="session")
def lamp_with(lamp):
    """Matilda, keen enough that a synthetic voice never misses, with these keys of [hardware]."""

    def made(names=("Matilda",), **hardware):
        return assemble(Settings(names=names, sensitivity=0.8, hardware=hardware), lamp.model)

    return made


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """A pretend board. Any report from a sanitizer ends it with a failure."""
    return simulator.compile_simulator(tmp_path_factory.mktemp("lamp"), simulator.SANITIZED)


@pytest.fixture(scope="session")
def run(program, lamp):
    """Flashes a lamp, by default the shipped one, and gives the orders."""
    return lambda orders, lamp=lamp: simulator.run(
        program, [simulator.flash(simulator.linked(lamp)), *orders]
    )
