import errno
import os
import termios
from itertools import islice

import pytest
import serial
from serial.tools import list_ports

from tests.support.stand_ins import usb_port
from wakelamp.device import ports
from wakelamp.errors import InputError
from wakelamp.lamp.hardware import Hardware

ADAPTER = usb_port("/dev/ttyUSB0", 0x0403, 0x6001, "FT232R")


@pytest.fixture
def plugged_in(monkeypatch):
    return lambda *found: monkeypatch.setattr(list_ports, "comports", lambda: found)


@pytest.fixture
def terminal():
    """The lamp's end of a port, and the name of the host's."""
    lamp, host = os.openpty()
    name = os.ttyname(host)
    os.close(host)
    with os.fdopen(lamp, "r+b", buffering=0) as end:
        yield end, name


@pytest.mark.parametrize("product", ["Wakelamp voice switch", None], ids=["Linux", "Windows"])
def test_the_lamp_is_found_among_other_ports(plugged_in, product):
    stranger = usb_port("/dev/ttyACM0", product="Another project with the test IDs")
    plugged_in(ADAPTER, stranger, usb_port("/dev/ttyACM1", product=product))
    assert ports.find(Hardware()).device == "/dev/ttyACM1"


def test_a_lamp_is_found_by_its_makers_own_identity_and_by_the_one_before(plugged_in):
    plugged_in(usb_port("COM3", 0x1234, 0x5678, "Glow"), usb_port("COM4"))
    hardware = Hardware(usb_vendor_id=0x1234, usb_product_id=0x5678, usb_product="Glow")
    assert [port.device for port in ports.lamps(hardware)] == ["COM3", "COM4"]


def test_no_lamp_and_two_lamps_each_get_the_fix(plugged_in):
    plugged_in(ADAPTER)
    with pytest.raises(InputError, match=r"No lamp .*1209:0001.*cable"):
        ports.find(Hardware())
    plugged_in(usb_port("COM3"), usb_port("COM4"))
    with pytest.raises(InputError, match=r"2 lamps .*COM3, COM4.*--port"):
        ports.find(Hardware())


def test_a_missing_permission_gets_the_command_that_grants_it(monkeypatch):
    def deny(*_, **__):
        raise serial.SerialException(errno.EACCES, "could not open port")

    monkeypatch.setattr(serial, "serial_for_url", deny)
    monkeypatch.setattr(ports.Path, "group", lambda _: "uucp")
    with pytest.raises(InputError, match=r"sudo usermod -aG uucp \$USER"):
        ports.connect("/dev/ttyACM0")


@pytest.mark.parametrize(
    ("address", "cause"),
    [("absent", "No such file"), ("lamp://x", "not known"), (__file__, "Inappropriate ioctl")],
)
def test_what_is_no_port_is_refused_with_the_cause(address, cause):
    with pytest.raises(InputError, match=cause):
        ports.connect(address)


def test_two_programs_cannot_take_each_others_lines(terminal):
    _, name = terminal
    with ports.connect(name), pytest.raises(InputError, match="another program"):
        ports.connect(name)


def test_connecting_never_uses_the_rate_that_resets_the_lamp(terminal):
    lamp, name = terminal
    with ports.connect(name):
        assert termios.tcgetattr(lamp)[4] == termios.B115200
    with pytest.raises(InputError, match="bootloader"):
        ports.connect(name, 1200)


def test_lines_come_whole_until_the_lamp_is_unplugged(terminal):
    lamp, name = terminal
    with ports.connect(name) as port:
        texts = filter(None, ports.raw_lines(port))
        lamp.write(b"one\r\ntw")
        assert next(texts) == b"one\r"
        lamp.write(b"o\r\nthree\r\n")
        assert list(islice(texts, 2)) == [b"two\r", b"three\r"]
        lamp.close()
        with pytest.raises(ports.UnavailableError, match="has gone"):
            next(texts)
