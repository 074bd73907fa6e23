"""`wakelamp init`."""

from wakelamp.commands import emit, options
from wakelamp.lamp import settings


def init(*, as_json: options.Json = False) -> None:
    """Write lamp.toml in the current folder, with each setting explained. Never overwrites."""
    settings.write_default()
    text = f"Wrote {settings.FILE}. Edit the names, then run `wakelamp build`."
    emit({"file": settings.FILE}, text, as_json=as_json)
