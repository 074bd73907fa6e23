"""The numbers here are those of USB 2.0 chapter 9 and of CDC PSTN 1.2."""

import os
import random
import struct

import pytest

DEVICE, CONFIGURATION, STRING, INTERFACE, ENDPOINT, QUALIFIER, BOS = 1, 2, 3, 4, 5, 6, 15
CONTROL_IN, DATA_IN, DATA_OUT = 0x80, 0x82, 0x02
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "3000"))


def coding(baud):
    return struct.pack("<I3B", baud, 0, 0, 8)


def set_baud(host, baud):
    assert host.control(0x21, 0x20, data=coding(baud)) == b""


def set_lines(host, lines):
    assert host.control(0x21, 0x22, lines) == b""


def address(host):
    assert (host.control(0x00, 5, 17), host.address) == (b"", 17)


def configure(host):
    assert (host.control(0x00, 9, 1), host.configured) == (b"", True)


def whole_configuration(host):
    [total] = struct.unpack_from("<H", host.descriptor(CONFIGURATION, 0, 9), 2)
    configuration = host.descriptor(CONFIGURATION, 0, total)
    assert len(configuration) == total
    return configuration


def linux(host):
    assert host.descriptor(DEVICE, 0, 64)[7] == 64
    host.reset()
    address(host)
    device = host.descriptor(DEVICE, 0, 18)
    for _ in range(3):
        assert host.descriptor(QUALIFIER, 0, 10) is None
    whole_configuration(host)
    for index in 0, device[15], device[14], device[16]:
        text = host.descriptor(STRING, index, 255)
        assert text[:2] == bytes([len(text), STRING])
    configure(host)
    set_baud(host, 9600)
    set_lines(host, 3)


def windows(host):
    host.setup(0x80, 6, DEVICE << 8, 0, 64)  # reset after the first packet, with no status stage
    assert host.waiting[CONTROL_IN][7] == 64
    host.reset()
    address(host)
    device = host.descriptor(DEVICE, 0, 18)
    configuration = host.descriptor(CONFIGURATION, 0, 255)
    assert host.descriptor(STRING, 0xEE, 18) is None  # Microsoft's own descriptor
    assert host.descriptor(STRING, device[16], 255)[2:].decode("utf-16-le").isalnum()
    assert host.descriptor(STRING, 0, 255) == bytes([4, STRING, 0x09, 0x04])
    assert host.descriptor(QUALIFIER, 0, 10) is None
    assert host.descriptor(CONFIGURATION, 0, 265) == whole_configuration(host) == configuration
    assert host.control(0x80, 0, length=2) == b"\0\0"
    configure(host)
    first = host.control(0xA1, 0x21, length=7)
    set_lines(host, 0)
    assert host.control(0x21, 0x20, data=first) == b""
    set_baud(host, 57600)
    assert host.control(0xA1, 0x21, length=7) == coding(57600)
    set_lines(host, 1)


def macos(host):
    address(host)
    assert host.descriptor(DEVICE, 0, 8)[7] == 64
    device = host.descriptor(DEVICE, 0, 18)
    for index in device[15], device[14], device[16]:
        length = host.descriptor(STRING, index, 2)[0]
        assert len(host.descriptor(STRING, index, length)) == length
    whole_configuration(host)
    configure(host)
    assert host.control(0x01, 11, 0, 1) == b""
    assert host.control(0x02, 1, 0, DATA_IN) == host.control(0x02, 1, 0, DATA_OUT) == b""
    set_lines(host, 0)
    set_baud(host, 9600)
    set_lines(host, 3)


def carries(host, data=b"hello"):
    host.tell("offer", data)
    return host.fetch(DATA_IN) == data


@pytest.fixture
def opened(host):
    linux(host)
    return host


@pytest.mark.parametrize("system", [linux, windows, macos])
def test_it_enumerates_and_then_carries_data(host, system):
    assert not carries(host)
    system(host)
    assert carries(host)
    assert not host.wants_bootloader


def test_its_descriptors_make_an_abstract_control_serial_port(host):
    device = struct.unpack("<2BH4B3H4B", host.descriptor(DEVICE, 0, 18))
    assert device[:9] == (18, DEVICE, 0x0200, 2, 2, 0, 64, 0x1234, 0xABCD)
    rest, parts = whole_configuration(host), []
    while rest:
        parts.append(rest[1 : rest[0]])
        rest = rest[rest[0] :]
    # Number, alternative, endpoints, class and subclass.
    interfaces = [tuple(part[1:6]) for part in parts if part[0] == INTERFACE]
    assert interfaces == [(0, 0, 1, 2, 2), (1, 0, 2, 10, 0)]
    endpoints = [struct.unpack_from("<2BH", part, 1) for part in parts if part[0] == ENDPOINT]
    assert endpoints == [(0x81, 3, 16), (DATA_OUT, 2, 64), (DATA_IN, 2, 64)]
    functions = {part[1]: tuple(part[2:]) for part in parts if part[0] == 0x24}
    assert functions == {0: (0x20, 1), 1: (0, 1), 2: (2,), 6: (0, 1)}


@pytest.mark.parametrize(("asked", "packets"), [(255, [64, 0]), (64, [64]), (63, [63])])
def test_a_reply_of_exactly_64_bytes_ends_as_the_host_expects(host, asked, packets):
    host.setup(0x80, 6, STRING << 8 | 2, 0x0409, asked)
    assert [len(packet) for packet in iter(lambda: host.fetch(CONTROL_IN), None)] == packets
    assert host.outcome is True


def test_a_text_too_long_for_a_descriptor_is_cut(host):
    assert host.descriptor(STRING, 1, 1000) == bytes([254, STRING]) + b"m\0" * 126


@pytest.mark.parametrize(("sizes", "packets"), [([64, 64], [64, 64, 0]), ([64, 63], [64, 63])])
def test_data_that_ends_with_a_full_packet_is_followed_by_an_empty_one(opened, sizes, packets):
    seen = []
    for size in *sizes, 0, 0:
        opened.tell("offer", bytes(size))
        seen.append(opened.fetch(DATA_IN))
    assert [len(packet) for packet in seen if packet is not None] == packets


def test_a_host_that_never_reads_holds_one_packet_and_no_more(opened):
    opened.tell("offer", b"first")
    opened.tell("offer", b"second")
    assert not opened.can_send
    assert opened.control(0x80, 8, length=1) == b"\1"
    assert opened.fetch(DATA_IN) == b"first"
    assert carries(opened)


@pytest.mark.parametrize(
    "setup",
    [
        (0x80, 6, BOS << 8, 0, 5),
        (0x80, 6, CONFIGURATION << 8 | 1, 0, 9),
        (0x80, 6, STRING << 8 | 4, 0, 255),
        (0x00, 7, DEVICE << 8, 0, 18),  # SET_DESCRIPTOR
        (0x00, 9, 2),  # a second configuration
        (0x00, 5, 128),  # an address too high
        (0x00, 3, 1),  # remote wake-up
        (0x01, 11, 1, 1),  # a second setting of an interface
        (0x81, 10, 0, 2, 1),  # a third interface
        (0x82, 0, 0, 0x83, 2),  # an endpoint that is not there
        (0x21, 0x20, 0, 0, 64),  # a line coding of the wrong size
        (0x21, 0x22, 0, 1),  # line state for the data interface
        (0x21, 0x23, 100),  # a break
        (0xC0, 1, 0, 0, 4),  # a vendor's request
    ],
)
def test_what_it_does_not_support_stalls_and_harms_nothing(opened, setup):
    assert opened.control(*setup) is None
    assert len(opened.descriptor(DEVICE, 0, 18)) == 18
    assert carries(opened)


def test_it_is_no_serial_port_until_it_is_configured(opened):
    assert opened.control(0x00, 9, 0) == b""
    assert opened.control(0x80, 8, length=1) == b"\0"
    assert opened.control(0x21, 0x22, 1) is None
    assert not carries(opened)


def test_a_halted_endpoint_sends_nothing_until_it_is_cleared(opened):
    assert opened.control(0x02, 3, 0, DATA_IN) == b""
    assert (opened.halted, opened.control(0x82, 0, 0, DATA_IN, 2)) == ({DATA_IN}, b"\1\0")
    assert not carries(opened)
    opened.toggles_cleared.clear()
    assert opened.control(0x02, 1, 0, DATA_IN) == b""
    assert (opened.toggles_cleared, opened.control(0x82, 0, 0, DATA_IN, 2)) == ({DATA_IN}, b"\0\0")
    assert carries(opened)


def test_a_new_request_replaces_one_that_the_host_gave_up(opened):
    opened.setup(0x80, 6, STRING << 8 | 1, 0x0409, 255)
    opened.fetch(CONTROL_IN)
    opened.setup(0x21, 0x20, 0, 0, 7)
    assert opened.descriptor(DEVICE, 0, 18)[:2] == bytes([18, DEVICE])
    opened.tell("received", coding(300))
    assert opened.control(0xA1, 0x21, length=7) == coding(9600)


def test_it_asks_the_bus_for_enough_current_to_close_a_relay(host):
    """The manual allows the coil 200 mA, and that leaves 50 for the board."""
    attributes, double_milliamps = whole_configuration(host)[7:9]
    assert (attributes, 2 * double_milliamps >= 50 + 200) == (0x80, True)


@pytest.mark.parametrize("unfinished", [(0x80, 6, STRING << 8 | 1, 0, 255), (0x21, 0x20, 0, 0, 7)])
def test_a_reset_or_an_unplugging_in_mid_transfer_starts_afresh(opened, unfinished):
    set_baud(opened, 1200)
    opened.tell("offer", bytes(64))
    opened.setup(*unfinished)
    opened.reset()
    opened.tell("sent", bytes([CONTROL_IN]))  # news from before the reset
    opened.tell("received", coding(1200))
    assert (opened.is_open, opened.waiting, opened.outcome) == (False, {}, None)
    windows(opened)
    opened.tell("offer")
    assert opened.fetch(DATA_IN) is None
    assert carries(opened)
    assert not opened.wants_bootloader


def test_it_sends_nothing_while_suspended_and_goes_on_after(opened):
    opened.tell("suspend", b"\1")
    assert not carries(opened)
    opened.tell("suspend", b"\0")
    assert carries(opened)


@pytest.mark.parametrize("baud", [1200, 1200 + 65536, 9600])
def test_the_bootloader_is_wanted_only_when_the_port_closes_at_1200_baud(opened, baud):
    set_baud(opened, baud)
    assert not opened.wants_bootloader
    set_lines(opened, 0)
    assert opened.wants_bootloader == (baud == 1200)


def test_a_remembered_1200_baud_on_a_closed_port_is_no_touch(host):
    configure(host)
    set_baud(host, 1200)
    set_lines(host, 0)
    assert not host.wants_bootloader


def test_random_requests_and_events_never_wedge_it(opened):
    rng, host = random.Random(0), opened
    known = [0x8000, 0x8100, 0x8200, 0x0201, 0x0203, 0x0005, 0x8006, 0x8006, 0x8008, 0x0009]
    known += [0x0009, 0x810A, 0x010B, 0x2120, 0xA121, 0x2122, 0x2122]

    def pick(*likely):
        return rng.choice([*likely, rng.randrange(65536)])

    def setup():
        kind = divmod(pick(*known), 256)
        value = pick(0, 1, 1, 0x100, 0x200, 0x301, 0x302)
        return *kind, value, pick(0, 0, 0, 1, 2, 0x81, 0x82), pick(0, 0, 0, 7, 64, 255)

    def noise():
        return rng.randbytes(rng.choice([0, 7, 64, rng.randrange(65)]))

    moves = [
        lambda: host.control(*setup()),
        lambda: host.setup(*setup()),
        lambda: host.fetch(rng.choice([CONTROL_IN, DATA_IN])),
        lambda: host.tell("received", noise()),
        lambda: host.tell("offer", noise()),
        lambda: host.tell("suspend", bytes([rng.random() < 0.3])),
        host.reset,
    ]
    for move in rng.choices(moves, [100, 50, 50, 20, 50, 5, 1], k=5 * ROUNDS):
        move()
    host.reset()
    macos(host)
    assert carries(host)
