"""The page learns its visitor's voice only if asked to, and keeps that in the browser."""

import base64

from benchmarks.chip import templates
from tests.host_tools.web.test_listening import say, start_scripted
from tests.support.learning import ON, learnt
from tests.support.pages import Page
from tests.support.voices import spoken

STORED = "return localStorage.getItem('wakelamp-learned')"


def test_the_box_turns_learning_on_and_erases_it_again(page):
    page.unfold("Sensitivity")
    start_scripted(page)
    say(page, spoken(ON, ON, ON))
    assert page.run(STORED) is None
    page["learn"].click()
    say(page, spoken(ON, ON, ON, pause_s=1.2))
    assert [one.takes for one in templates.read(base64.b64decode(page.run(STORED)))] == [2, 2]
    page["learn"].click()
    assert (page.run(STORED), page["learnt"].text) == (None, "")


def test_a_reload_restores_what_was_learnt(page):
    """The page stores what its engine holds as it starts, so refused bytes would be replaced."""
    saved, own_tab = base64.b64encode(learnt()).decode(), page.browser.current_window_handle
    page.run("localStorage.setItem('wakelamp-learned', arguments[0])", saved)
    page.browser.switch_to.new_window("tab")  # the other tests share the first
    try:
        again = Page(page.browser, page.url)
        again.unfold("Sensitivity")
        again.wait_for(lambda: again["learnt"].text)
        assert (again["learn"].is_selected(), again.run(STORED)) == (True, saved)
        assert again["learnt"].text.endswith(": 2.")
    finally:
        page.run("localStorage.clear()")
        page.browser.close()
        page.browser.switch_to.window(own_tab)
