"""Draws the README's picture from real runs. From the project's root: python docs/draw_demo.py"""

import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from rich.console import Console

from wakelamp import audio
from wakelamp.display import live
from wakelamp.display.panel import panel
from wakelamp.engine.frontend import HOP, STEP_FRAMES
from wakelamp.lamp.definition import resolve

EXAMPLE = "examples/robert.flac"

console = Console(record=True, width=80, file=io.StringIO(), highlight=False)
console.print(f"[bold green]$[/] wakelamp emulate {EXAMPLE}")
emulated = subprocess.check_output(
    [sys.executable, "-m", "wakelamp", "emulate", EXAMPLE], text=True
)
console.out("\n".join(emulated.splitlines()[:-1]))

console.print("\n[bold green]$[/] wakelamp listen")
samples = audio.read(Path(EXAMPLE))
blocks = np.array_split(samples, len(samples) // (STEP_FRAMES * HOP))
console.print(panel(next(now for now in live.follow(resolve(), 0, blocks) if now.is_on)))

picture = console.export_svg(title="Wakelamp", unique_id="demo")
without_web_fonts = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
Path("docs/demo.svg").write_text(without_web_fonts, encoding="utf-8")
