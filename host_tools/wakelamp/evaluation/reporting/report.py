"""One HTML file that holds its own pictures and sounds, and needs no network."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import av
import jinja2
import numpy as np
from matplotlib.figure import Figure

from wakelamp.audio.levels import peak_dbfs
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp.errors import InputError
from wakelamp.evaluation import slices
from wakelamp.evaluation.analysis.examples import Example
from wakelamp.evaluation.events import Kind
from wakelamp.evaluation.reporting import charts, wording
from wakelamp.evaluation.results import Result
from wakelamp.support import storage


def _address(kind: str, contents: BytesIO) -> str:
    return f"data:{kind};base64,{b64encode(contents.getvalue()).decode()}"


def _picture(figure: Figure) -> str:
    figure.savefig(file := BytesIO(), format="webp", pil_kwargs={"quality": 85, "method": 0})
    figure.clear()
    return _address("image/webp", file)


def _sound(samples: Samples) -> str:
    """FLAC, so that the reader hears just what the lamp did."""
    frame = av.AudioFrame.from_ndarray(samples[np.newaxis], "s16", "mono")
    frame.sample_rate = SAMPLE_RATE
    with av.open(file := BytesIO(), "w", "flac") as container:
        stream = container.add_stream("flac", SAMPLE_RATE, layout="mono", format="s16")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return _address("audio/flac", file)


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b'<link rel="icon" href="data:,">\n<title>Wakelamp: ' in file.read(300)


def check_path(path: Path) -> None:
    """Refuse a place that `write` could not use, before the audio is heard."""
    if path.suffix.lower() not in {".html", ".htm"} or path.is_dir():
        raise InputError(f"{path}: is no name for a report. Give a file that ends in .html.")
    storage.check_outputs([path], is_ours=_is_report)
    path.parent.mkdir(parents=True, exist_ok=True)


def write(path: Path, results: Sequence[Result], examples: Sequence[Example]) -> None:
    """Report on the first result. A second is set beside it."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(
        picture=_picture, sound=_sound, peak_dbfs=peak_dbfs, percent=wording.percent
    )
    page = pages.get_template("report.html").render(
        test_set=results[0].test_set,
        results=results,
        examples=examples,
        errors=sum(case.kind is not Kind.HIT for case in results[0].run.cases),
        charts=charts,
        wording=wording,
        attributes_of=slices.attributes_of,
    )
    contents = page.encode(errors="backslashreplace")  # a file's name may be in no encoding
    storage.write_outputs({path: contents}, is_ours=_is_report)
