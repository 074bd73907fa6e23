"""The page of `wakelamp web`, served and open in Chromium."""

import re
from contextlib import contextmanager
from threading import Thread

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from wakelamp.web.server import Server

PATIENCE_S = 300
JARGON = re.compile(r"lamp\.toml|bytes|million|names\[|commands\.|\[pronunciations")

# A port whose other end the test holds: `exchange` gives it the log, and takes what was typed.
SERIAL = """
    let logging;
    const typed = [];
    const port = {
        async open() {
            window.isPortOpen = true;
            typed.length = 0;
            this.readable = new ReadableStream({ start: (controller) => (logging = controller) });
            this.writable = new WritableStream({ write: (bytes) => typed.push(...bytes) });
        },
        async setSignals() {},
        async close() {
            window.isPortOpen = false;
        },
    };
    navigator.serial.requestPort = async () => port;
    window.exchange = (logged) => {
        logging.enqueue(Uint8Array.from(logged));
        return typed.splice(0, 128);
    };
    window.unplug = () => {
        port.readable = null;
        logging.error(new DOMException("", "NetworkError"));
    };
"""


@contextmanager
def served(files):
    with Server(files) as server:
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server.url
        server.shutdown()


class Page:
    """`prelude` is JavaScript that runs before the page's own. A `text` has only what shows."""

    def __init__(self, browser, url, prelude="", *, waits=True):
        self.browser, self.url = browser, url
        add = browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": prelude})
        browser.get(url)
        browser.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", add)
        if waits:
            self.settle()

    def __getitem__(self, element_id):
        return self.browser.find_element(By.ID, element_id)

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def wait_for(self, condition):
        return WebDriverWait(self.browser, PATIENCE_S, 0.1).until(lambda _: condition())

    @property
    def text(self):
        return self.browser.find_element(By.TAG_NAME, "main").text

    def wait_for_text(self, wanted):
        self.wait_for(lambda: wanted in self.text)

    def settle(self):
        self.wait_for(
            lambda: self["review"].get_attribute("aria-busy") == "false" or self["fault"].text
        )
        assert self["fault"].text == ""

    def type_name(self, name):
        self["name"].send_keys(Keys.CONTROL, "a", Keys.NULL, name)
        self.settle()

    def finish(self, button):
        """Press it, and wait until its work is done."""
        self[button].click()
        self.wait_for(lambda: not self[button].get_attribute("aria-disabled"))

    def choose(self, menu, option):
        Select(self[menu]).select_by_visible_text(option)

    def unfold(self, title):
        summaries = self.browser.find_elements(By.TAG_NAME, "summary")
        [summary] = [one for one in summaries if one.text == title]
        if not summary.find_element(By.XPATH, "..").get_property("open"):
            summary.click()

    def slide(self, sensitivity):
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        self.run(script, self["sensitivity"], sensitivity)

    def set_microphone(self, setting):
        permission = {"permission": {"name": "microphone"}, "setting": setting}
        self.browser.execute_cdp_cmd("Browser.setPermission", permission)

    def give(self, *paths):
        """As if the files were chosen in the browser's dialog."""
        self["file"].send_keys("\n".join(str(path.resolve()) for path in paths))

    def download(self, folder, button="download", press=None):
        """Return the file that a click on the button saves, or else that `press` does."""
        where = {"behavior": "allow", "downloadPath": str(folder)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", where)
        before = {*folder.iterdir()}
        (press or self[button].click)()
        self.wait_for(lambda: not self[button].get_attribute("aria-disabled"))
        assert self["download-notice"].text.startswith("Saved")
        return self.wait_for(
            lambda: next((one for one in {*folder.glob("lamp*")} - before if _is_whole(one)), None)
        )


def _is_whole(download):
    return download.suffix != ".crdownload" and download.stat().st_size > 0
