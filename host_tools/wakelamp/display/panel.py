"""Draws the simulated lamp and its meters for a terminal."""

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from wakelamp.audio.levels import QUIETEST_DBFS
from wakelamp.display.live import Snapshot
from wakelamp.engine.binding import LEAST_SCORE

_CELLS = 30
_THRESHOLD_CELL = 20  # a cell is one unit of score
_MOST_METERS = 9  # as many as a dimmer has commands

_LIT = r"""\  .-.  /
- (###) -
/  |=|  \ """
_DARK = r"""   .-.
  (   )
   |=|"""


def _bar(cells: float, colour: str, *, ascii_only: bool, mark: int | None = None) -> Text:
    full, empty = "#." if ascii_only else "█·"
    filled = round(min(max(cells, 0), _CELLS))
    bar = Text.assemble((full * filled, colour), (empty * (_CELLS - filled), "dim"))
    return bar if mark is None else Text.assemble(bar[:mark], "|", bar[mark + 1 :])


def _meters(snapshot: Snapshot, *, ascii_only: bool) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(max_width=24)
    table.add_column(no_wrap=True)
    table.add_column(justify="right", min_width=6)
    level = _CELLS * (1 - snapshot.level_dbfs / QUIETEST_DBFS)
    bar = _bar(level, "blue", ascii_only=ascii_only)
    table.add_row("microphone", bar, f"{snapshot.level_dbfs:.0f} dB")
    scores = snapshot.scores
    highest = sorted(scores, key=lambda text: -scores[text])[:_MOST_METERS]
    for text in scores if len(scores) <= _MOST_METERS else highest:
        score = scores[text]
        lead = score - snapshot.thresholds[text] if score > LEAST_SCORE else -_THRESHOLD_CELL
        colour = "green" if lead >= 0 else "cyan"
        bar = _bar(_THRESHOLD_CELL + lead, colour, ascii_only=ascii_only, mark=_THRESHOLD_CELL)
        table.add_row(Text(text), bar, f"{score:.1f}" if lead > -_THRESHOLD_CELL else "")
    if hidden := len(scores) - len(highest):
        table.add_row(Text(f"and {hidden} more", "dim"))
    return table


def panel(snapshot: Snapshot, *, ascii_only: bool = False) -> RenderableType:
    """The mark on a score's meter is its threshold. Of many phrases, the highest have meters."""
    bulb = Text(_LIT, "bold yellow") if snapshot.is_on else Text(_DARK, "dim")
    both = Table.grid(padding=(0, 2))
    both.add_column(width=10)
    both.add_row(bulb, _meters(snapshot, ascii_only=ascii_only))
    title = f"Lamp {'ON' if snapshot.is_on else 'OFF'}"
    warning = [Text(snapshot.warning, "red")] if snapshot.warning else []
    return Group(Panel(both, title=title, title_align="left", expand=False), *warning)
