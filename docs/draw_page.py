"""Takes the README's screenshot of the page. From the project's root: python -m docs.draw_page"""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tests.support.browsers import chromium
from tests.support.pages import Page, served
from wakelamp import audio
from wakelamp.lamp.settings import Settings
from wakelamp.web.page import files

VIEW = {"width": 1000, "height": 840, "deviceScaleFactor": 1, "mobile": False}
FIRST_COMMAND_SAMPLES = 4 * 16_000  # of the example, which then says "turn off"

# The picture needs no firmware, so none is compiled.
own = {name: make for name, make in files(Settings()).items() if not name.startswith("program-")}
with TemporaryDirectory() as scratch:
    said = Path(scratch, "robert.wav")
    audio.write(said, audio.read(Path("examples/robert.flac"))[:FIRST_COMMAND_SAMPLES])
    with served(own) as url, chromium("--hide-scrollbars") as browser:
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", VIEW)
        page = Page(browser, f"{url}#output=pwm")
        page.run("stage.style.transition = 'none'")
        page.give(said)
        page.wait_for_text("command for")
        page.run("scrollTo(0, 0)")
        picture = Image.open(io.BytesIO(browser.get_screenshot_as_png()))

picture.convert("RGB").save("docs/page.png", optimize=True)
