"""The page's files."""

import gzip
import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import distribution, version
from pathlib import Path

import jinja2

from wakelamp.errors import InputError
from wakelamp.firmware import build
from wakelamp.firmware import credits as notices
from wakelamp.image import pack
from wakelamp.lamp.commands import NUMBER_SLOTS
from wakelamp.lamp.definition import Lamp, configure
from wakelamp.lamp.hardware import Hardware
from wakelamp.lamp.settings import Settings
from wakelamp.language import g2p, usage
from wakelamp.support import storage
from wakelamp.support.cache import PARSING, cached_file
from wakelamp.web import bundle, facts, form, words

STATIC = Path(__file__).with_name("static")

# By name. Each is made when it is first wanted, since a program may have to be compiled.
Files = dict[str, Callable[[], bytes]]

_PAGE_NOTICE = """
The page runs Python with Brython {brython}, copyright Pierre Quentel, under the BSD 3-Clause
licence (https://github.com/brython-dev/brython/blob/master/LICENCE.txt). It reads wordings with
part of hassil {hassil}, by its authors, under the Apache License 2.0. Its engine holds memory
routines of Zig and wasi-libc, under the MIT licence. Its dictionary and its frequencies of words
come from pocketsphinx, whose notices follow.

"""

_log = logging.getLogger(__name__)


def _python() -> bytes:
    with PARSING:
        return bundle.script()


def _cached(make: Callable[[], bytes]) -> bytes:
    key = make.__name__, words, usage, version("pocketsphinx")
    return cached_file("web", key, lambda file: file.write(make())).read_bytes()


def _credits(lamp: Lamp) -> bytes:
    page = _PAGE_NOTICE.format(brython=version("brython"), hassil=version("hassil"))
    licence = distribution("pocketsphinx").read_text("licenses/LICENSE") or ""
    return (notices.text(lamp.model.description) + page + licence).encode()


def _program(lamp: Lamp, hardware: Hardware) -> bytes:
    return build.program(replace(lamp, hardware=hardware)).flash


def _html(settings: Settings) -> bytes:
    """The controls have their defaults before any script runs, so an early choice is not lost."""
    loader = jinja2.FileSystemLoader(STATIC)
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    text = templates.get_template("index.html").render(
        settings=settings,
        commands=form.commands(settings),
        boards=facts.hardware_choices(settings.hardware),
        number_slots=NUMBER_SLOTS,
        suffix=facts.firmware_suffix,
    )
    return text.encode()


def files(settings: Settings) -> Files:
    if not all((STATIC / name).exists() for name in ("engine.wasm", "light.wasm")):
        raise InputError("The page's engine is not built. Install Wakelamp again: `make setup`.")
    lamp = configure(settings, None, ())
    fixed = (path for path in sorted(STATIC.iterdir()) if path.suffix != ".html")
    made: Files = {path.name: path.read_bytes for path in fixed}
    made |= {
        "index.html": partial(_html, settings),
        "python.js": _python,
        "facts.json": partial(facts.encoded, settings, lamp),
        "model.bin": partial(pack, lamp.model.network, ()),
        "g2p.bin": g2p.MODEL.read_bytes,
        "dictionary.bin": partial(_cached, words.dictionary),
        "language-model.bin": partial(_cached, words.language_model),
        notices.FILE: partial(_credits, lamp),
    }
    for hardware in facts.hardware_choices(settings.hardware).values():
        made[facts.program_file(hardware)] = partial(_program, lamp, hardware)
    return {name: cache(make) for name, make in made.items()}


def write(page: Files, folder: Path) -> int:
    """Return the size of the files, as a host that uses gzip sends them."""
    storage.check_outputs(folder / name for name in page)
    contents, lacking = {}, ""
    for name, make in page.items():
        try:
            contents[folder / name] = make()
        except InputError as error:
            if not name.startswith("program-"):
                raise
            lacking = str(error)
    storage.write_outputs(contents)
    if lacking:
        _log.warning("The page cannot give firmware. %s", lacking)
    return sum(len(gzip.compress(one, 6)) for one in contents.values())
