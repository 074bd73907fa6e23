"""The page learns its visitor's voice only if asked to, and keeps that in the browser."""

import base64

from benchmarks.chip import templates
from tests.host_tools.web.test_listening import say, start_scripted
from tests.support.learning import ON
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
