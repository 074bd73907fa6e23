import re

import pytest
from num2words import num2words

from wakelamp.language import numbers

SOME = [*range(1200), *(7**power + more for power in range(4, 11) for more in range(30))]
SOME += [
    one * 10**power + more for one in (1, 20, 101) for power in (3, 6) for more in (0, 5, 1005)
]


@pytest.mark.parametrize("kind", ["cardinal", "ordinal"])
def test_numbers_are_worded_as_num2words_words_them(kind):
    wanted = [re.sub(r"\W+", " ", num2words(number, to=kind)) for number in SOME]
    assert [*map(getattr(numbers, kind), SOME)] == wanted
