"""Settings in flash: power cuts, wear, and any bytes at all. The network is a tiny random one."""

import os
import re
import struct
import zlib
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from benchmarks.chip import simulator
from benchmarks.chip.simulator import order, play, power_up, typed
from tests.support import released
from tests.support.random_models import random_model
from tests.support.watching import PRESS, block_of, hiss, upload
from wakelamp.device.configuring import next_command
from wakelamp.firmware import blocks
from wakelamp.lamp import settings
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "400"))
MODEL = random_model(10, 5, blocks=1)
STATUS, RESTORE, START = typed(b"status\n"), typed(b"restore\n"), order("P", 0)
KEEP, PUT_BACK = order("K", 0), order("K", 1)
ERASE_CYCLES = 10_000  # that Nordic rates a page for


def small(*names, **hardware):
    commands = {"on": "turn on", "off": "turn off", "brighter": [], "dimmer": []}
    return assemble(Settings(names=names, commands=commands, hardware=hardware), MODEL)


def renamed(name):
    return upload(block_of(small(name)))


def names(result, event="boot"):
    return [line["name"] for line in result.lines(event)]


def outcomes(result):
    ends = (line for line in result.lines("settings") if line["state"] != "ready")
    return [line.get("reason", line["state"]) for line in ends]


def test_settings_outlive_a_power_cut_and_move_no_relay(run):
    orders = [power_up(), PRESS, renamed("Oscar"), STATUS, play(hiss(1)), START, RESTORE, START]
    result = run(orders, small("Matilda", power_on="on"))
    assert names(result, "status") + names(result) == ["Oscar", "Matilda", "Oscar", "Matilda"]
    assert outcomes(result) == ["saved", "restored"]
    assert [on for _, on in result.switchings] == [True, False, True]  # power, button and power


def test_another_firmware_file_replaces_the_owners_settings(run):
    other = simulator.flash(simulator.linked(small("Benjamin")))
    result = run([START, renamed("Oscar"), other, START], small("Matilda"))
    assert names(result) == ["Matilda", "Benjamin"]


def cut_everywhere(run, lamp, before, change, after=b""):
    """Return a run in which `change` loses power at each operation on the flash in turn."""
    counted = run([START, before, order("C", 0), change, order("C", 0)], lamp)
    _, (_, count) = counted.shown["operations"]
    cuts = (
        PUT_BACK + START + order("C", cut) + change + order("C", 0) + START + STATUS + after
        for cut in range(1, count + 2)
    )
    return run([START, before, KEEP, *cuts], lamp), len(counted.shown["erased"])


@pytest.mark.parametrize("kind", ["first", "second", "third", "restore"])
def test_a_power_cut_at_any_write_or_erase_leaves_the_old_settings_or_the_new(run, kind):
    uploads = {"first": 0, "third": 2}.get(kind, 1)
    change, new = (RESTORE, "Matilda") if kind == "restore" else (renamed("Benjamin"), "Benjamin")
    result, _ = cut_everywhere(
        run, small("Matilda"), renamed("Oscar") * uploads, change, renamed("Lena")
    )
    *cut, whole = names(result, "status")
    old = "Oscar" if uploads else "Matilda"
    assert (set(cut) <= {old, new}, whole) == (True, new)
    assert old in cut or kind == "restore"  # whose first write decides it
    assert outcomes(result).count("saved") >= uploads + len(cut) + 1  # each took Lena afterwards


def test_a_power_cut_while_the_light_is_saved_leaves_the_old_level_or_the_new(run):
    pause = order("J", 150_000)
    full = b"".join(typed(b"level %d\n" % (10 + turn % 2)) + pause for turn in range(511))
    lamp = small("Matilda", output="pwm", power_on="last")
    result, erased = cut_everywhere(run, lamp, full, typed(b"level 70\n"))
    *cut, whole = [(line["on"], line["percent"]) for line in result.lines("status")]
    assert (erased, set(cut) - {whole}, whole) == (3, {(True, 10)}, (True, 70))


@pytest.mark.parametrize(("power_on", "on"), [("last", True), ("off", False)])
def test_only_a_lamp_that_is_set_to_comes_back_on_after_a_power_cut(run, power_on, on):
    result = run(
        [START, typed(b"level 40\n"), START], small("Lena", output="pwm", power_on=power_on)
    )
    assert (result.lines("boot")[1]["on"], result.lines("boot")[1]["percent"]) == (on, 40)


@pytest.mark.parametrize("last", [b"", b"mute on\n", b"mute on\nlight on\nlight off\n"])
def test_off_is_never_lost_however_often_the_level_has_changed(run, last):
    busy = b"".join(b"level %d\n" % level for level in range(30, 70))
    orders = [START, typed(busy + b"light off\n" + last), order("W", 2000), START]
    boot = run(orders, small("Lena", output="pwm", power_on="last")).lines("boot")[1]
    assert (boot["on"], boot["microphone"]) == (False, "muted" if last else "ok")


def test_off_is_saved_while_the_relay_still_rests(run):
    orders = [START, typed(b"light on\nlight off\n"), order("W", 2000), START]
    result = run(orders, small("Lena", power_on="last", min_switch_ms=60_000))
    assert not result.lines("boot")[1]["on"]


def test_a_controller_that_mixes_off_and_mute_cannot_wear_the_flash_out(run):
    turns = typed(b"light on\nmute on\nmute off\nlight off\n" * 200)
    result = run(
        [START, order("C", 0), turns, order("C", 0)], small("Lena", output="pwm", power_on="last")
    )
    assert result.shown["operations"][1][1] <= 34 * 4  # a saving writes four words


@pytest.mark.parametrize(("a_day", "days", "years"), [(100, 52, 100), (8640, 3, 20)])
def test_the_flash_lasts_for_decades_however_often_the_light_is_switched(run, a_day, days, years):
    pause = order("J", 86_400_000 // a_day)
    both = typed(b"light on\n") + pause + typed(b"light off\n") + pause
    result = run([START, both * (a_day * days // 2)], small("Lena", power_on="last"))
    erasings = Counter(page for _, page in result.shown["erased"])
    assert len(erasings) == 2
    assert ERASE_CYCLES / max(erasings.values()) * days / 365 > years


def test_flash_that_is_worn_out_gives_a_refusal_and_keeps_the_old_settings(run):
    orders = [START, renamed("Oscar"), order("X", 0), renamed("Benjamin"), STATUS]
    result = run(orders, small("Matilda"))
    assert (outcomes(result)[:2], names(result, "status")) == (["saved", "flash_worn"], ["Oscar"])


def test_pieces_that_come_twice_or_out_of_turn_do_no_harm(run):
    block = block_of(small("Oscar"))
    offsets = [None, 0, None, *(at + off for at in range(0, len(block), 48) for off in (48, 0, 0))]
    text = "".join(f"{next_command(block, offset)}\n" for offset in offsets)
    result = run([START, typed(text.encode()), STATUS], small("Matilda"))
    assert names(result, "status") == ["Oscar"]


def with_checksum(block):
    return block[:6] + struct.pack("<HI", len(block), zlib.crc32(block[12:])) + block[12:]


def damaged(block, rng):
    changed = bytearray(block[: rng.choice([len(block)] * 9 + [4 * rng.randrange(4, 100)])])
    for _ in range(rng.choice([1, 1, 2, 5, 30])):
        at = rng.choice([rng.randrange(len(changed)), -1 - rng.randrange(min(len(changed), 120))])
        changed[at] = rng.choice(
            [0, 1, 255, rng.randrange(256), changed[at] ^ 1 << rng.randrange(8)]
        )
    return bytes(changed) if rng.random() < 0.05 else with_checksum(bytes(changed))


def works(result, count):
    """Each start logged a whole status, and its button moved the light."""
    presses = [line for line in result.lines("relay") if line["cause"] == "button"]
    return len(result.lines("status")) == len(presses) == count


USE = play(hiss(0.3)) + order("J", 66_000) + PRESS + typed(b"phrases\nstatus\n")


def test_any_block_that_is_sent_gives_a_working_lamp_or_a_refusal(run):
    rng, block = Random(0), block_of(small("Oscar", "Lena"))
    rounds = (START + upload(damaged(block, rng)) + USE for _ in range(ROUNDS))
    result = run(rounds, small("Matilda"))
    found = Counter(outcomes(result))
    assert works(result, ROUNDS)
    assert {line["settings"] for line in result.lines("status")} <= {"maker", "owner"}
    assert min(found["saved"], found["invalid"]) > ROUNDS / 10
    assert found.total() == ROUNDS


def test_any_block_in_the_firmware_file_gives_a_lamp_that_can_be_renamed(run):
    rng, flash = Random(1), simulator.linked(lamp := small("Oscar", "Lena"))
    header, rounds = blocks.linked_header(flash), []
    for _ in range(ROUNDS // 2):
        block = damaged(flash[-header.settings_bytes :], rng)
        sized = header._replace(settings_bytes=len(block)).pack()
        rest = flash[256 + len(sized) : -header.settings_bytes]
        rounds.append(simulator.flash(flash[:256] + sized + rest + block) + START + USE)
    result = run([*rounds, renamed("Benjamin"), STATUS], lamp)
    assert len(result.lines("status")) == len(result.lines("boot")) + 1 == ROUNDS // 2 + 1
    assert {"maker", "invalid", "damaged"} <= {line["settings"] for line in result.lines("boot")}
    assert names(result, "status")[-1] == "Benjamin"


def record(sequence, tag, data):
    start = struct.pack("<3I", sequence, len(data), tag) + data
    return start + struct.pack("<I", zlib.crc32(start))


def test_any_bytes_in_the_storage_give_a_working_lamp(run):
    """Half have whole records, of either format."""
    rng, lamp = Random(2), small("Matilda")
    block, rounds = block_of(lamp), []
    for turn in range(ROUNDS // 2):
        sequence, tag = rng.choice([1, 2**31, 2**32 - 1]), rng.getrandbits(32)
        sounds = bytes(rng.choices(range(rng.choice([40, 40, 256])), k=62)) + bytes(2)
        position, length = rng.choice([0, 0, 0, 2, 3, 2**31]), rng.randrange(52)
        template = struct.pack("<I", length) + rng.randbytes(48 * 40)
        own = record(sequence, tag, damaged(block, rng))
        name = record(1, (tag + sequence) % 2**32, struct.pack("<I", position) + template + sounds)
        if turn % 4 == 3:
            own = record(sequence, 0x324F4C57, rng.randbytes(4 * rng.randrange(6)) + own[12:-4])
            crcs = zlib.crc32(b"Matilda"), zlib.crc32(block[236:244])
            one = struct.pack("<3I", position, *crcs) + sounds + template[: 4 + 40 * length]
            name = record(1, 0x324E4C57, (one * 5)[: 4 * rng.randrange(1020)])
        banks = [
            own.ljust(6 * 4096, b"\xff"),
            name.ljust(2 * 4096, b"\0"),
            record(sequence, rng.getrandbits(32) & ~0x200, b""),  # any state but muted
        ]
        contents = b"".join(banks) if turn % 2 else rng.randbytes(10 * 4096)
        rounds.append(order("R", len(contents), contents) + START + USE + RESTORE)
    result = run(rounds, lamp)
    assert works(result, ROUNDS // 2)
    assert outcomes(result) == ["restored"] * (ROUNDS // 2)
    assert "taught name" in names(result)
    assert {line["settings"] for line in result.lines("boot")} >= {"maker", "owner", "invalid"}


def test_any_stored_block_of_format_2_gives_a_working_lamp(run):
    rng, lamp, pages = Random(3), small("Matilda"), released.storage_format_2()
    start = pages.index(b"WLST")
    block = pages[start:][: int.from_bytes(pages[start + 6 : start + 8], "little")]
    blocks_of_any_file = (record(1, 0, damaged(block, rng)) for _ in range(ROUNDS // 4))
    rounds = (order("R", len(one), one) + START + USE + RESTORE for one in blocks_of_any_file)
    result = run(rounds, lamp)
    assert works(result, ROUNDS // 4)
    assert {line["settings"] for line in result.lines("boot")} >= {"owner", "invalid"}


def test_any_typing_leaves_a_lamp_that_works_and_can_be_renamed(run):
    rng = Random(3)
    verbs = [b"settings begin ", b"settings data ", b"settings data ", b"level ", b"restore", b""]
    numbers = [b"", b"0", b"0", b"4", b"48", b"52", b"12000", b"99999", b"-1"]

    def line():
        data = rng.randbytes(rng.choice([4, 48, rng.randrange(70)]))
        rest = rng.choice([b"", b"", data, b" " + data.hex().encode()])
        return rng.choice(verbs) + rng.choice(numbers) + rest

    text = b"\n".join(line() for _ in range(20 * ROUNDS))
    result = run(
        [START, typed(text + b"\n"), order("W", 1000), renamed("Oscar"), USE], small("Matilda")
    )
    assert (works(result, 1), names(result, "status")) == (True, ["Oscar"])
    assert {"size", "not_begun", "foreign", "restored"} <= set(outcomes(result))


@pytest.mark.parametrize("page", ["hardware.md", "names.md"])
def test_each_lamp_toml_in_the_manual_gives_a_lamp_that_starts(run, tmp_path, page):
    text = (Path(__file__).parents[3] / "docs" / page).read_text(encoding="utf-8")
    examples = re.findall(r"```toml\n(.*?)```", text, re.DOTALL)
    assert examples
    for example in examples:
        (file := tmp_path / "lamp.toml").write_text(example, encoding="utf-8")
        [boot] = run([START], assemble(settings.read(file), MODEL)).lines("boot")
        assert boot["settings"] == "maker"
