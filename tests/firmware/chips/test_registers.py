"""Our register header against Nordic's SVD file, of which pyOCD carries a copy."""

import re
import xml.etree.ElementTree as ET
import zipfile
from importlib.metadata import distribution

from wakelamp.firmware.build import SOURCES

CHIP = SOURCES / "chips/nrf52840"


def number(element, tag):
    return int(element.findtext(tag) or "0", 0)


def describe_registers(parent, prefix, base, stride, facts):
    for element in parent:
        if element.tag not in ("cluster", "register"):
            continue
        name = f"{prefix}_{element.findtext('name').removesuffix('[%s]')}"
        address = base + number(element, "addressOffset")
        step = number(element, "dimIncrement") or stride
        if element.tag == "cluster":
            describe_registers(element, name, address, step, facts)
            continue
        facts[name + "(n)" * bool(step)] = (
            f"REG(0x{address:08X} + 0x{step:X} * (n))" if step else f"REG(0x{address:08X})"
        )
        for field in element.iter("field"):
            low, high = number(field, "lsb"), number(field, "msb")
            field_name = f"{name}_{field.findtext('name')}"
            facts[field_name] = f"0x{(2 << high) - (1 << low):X}U"
            for value in field.iter("enumeratedValue"):
                shifted = number(value, "value") << low
                facts[f"{field_name}_{value.findtext('name')}"] = f"0x{shifted:X}U"


def svd_facts():
    archive = distribution("pyocd").locate_file("pyocd/debug/svd/svd_data.zip")
    device = ET.fromstring(zipfile.ZipFile(archive).read("nrf52840.svd"))  # noqa: S314
    peripherals = {element.findtext("name"): element for element in device.iter("peripheral")}
    facts = {}
    for name, element in peripherals.items():
        facts[f"{name}_IRQ"] = element.findtext("interrupt/value")
        registers = element.find("registers")
        if registers is None:
            registers = peripherals[element.get("derivedFrom")].find("registers")
        describe_registers(registers, name, number(element, "baseAddress"), 0, facts)
    return facts


def test_every_register_field_and_interrupt_is_as_nordic_describes_it():
    ours = dict(
        re.findall(r"^#define (\S+) (.+)$", (CHIP / "nrf52840.h").read_text(), re.MULTILINE)
    )
    facts = svd_facts()
    assert len(ours) > 100
    assert ours == {name: facts.get(name) for name in ours}


def test_registers_appear_only_under_the_chips_folder():
    qualifier = re.compile(r"(?<!__asm__ )volatile")
    users = {path.parent for path in SOURCES.rglob("*.[ch]") if qualifier.search(path.read_text())}
    assert users == {CHIP}
