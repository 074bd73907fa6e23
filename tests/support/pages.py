"""The page of `wakelamp web`, served and open in Chromium."""

from contextlib import contextmanager
from threading import Thread

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from wakelamp.web.server import Server

PATIENCE_S = 100


@contextmanager
def served(files):
    with Server(files) as server:
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server.url
        server.shutdown()


class Page:
    """`prelude` is JavaScript that runs before the page's own."""

    def __init__(self, browser, url, prelude=""):
        self.browser, self.url = browser, url
        add = browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": prelude})
        browser.get(url)
        browser.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", add)
        self.settle()

    def __getitem__(self, element_id):
        return self.browser.find_element(By.ID, element_id)

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def wait_for(self, condition):
        return WebDriverWait(self.browser, PATIENCE_S, 0.1).until(lambda _: condition())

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

    def download(self, folder):
        where = {"behavior": "allow", "downloadPath": str(folder)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", where)
        self.finish("download")
        assert self["download-notice"].text.startswith("Your lamp.uf2")
        self.wait_for((folder / "lamp.uf2").exists)
        return folder / "lamp.uf2"

    def detections(self):
        """As `detect --json` gives them."""
        rows = self.run(
            "return [...document.querySelectorAll('.detection')].map((one) => ({...one.dataset}))"
        )
        return [(float(r["timeS"]), r["phrase"], r["action"], float(r["score"])) for r in rows]
