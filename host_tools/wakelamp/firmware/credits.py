"""The notices that must go with a lamp that is sold or given away."""

from importlib.metadata import version

from wakelamp.lamp.model import Description

FILE = "CREDITS.txt"

_SOFTWARE = """\
This lamp's firmware is Wakelamp {version}, under the Apache License 2.0. Pass a copy of that
licence on with it: https://www.apache.org/licenses/LICENSE-2.0

It holds memory and string routines of the newlib C library, under BSD-style licences whose notices
must be passed on too (https://sourceware.org/newlib/COPYING.NEWLIB), and arithmetic routines of
libgcc, under the GCC Runtime Library Exception, which asks for none.

Its pronunciations may come from the CMU Pronouncing Dictionary, by Carnegie Mellon University,
under a BSD licence.

Its speech model ({model}) was trained on the works below, which were cut up, mixed and altered for
that. Their makers do not endorse it.
"""


def text(description: Description) -> str:
    software = _SOFTWARE.format(version=version("wakelamp"), model=description.model_hash)
    works = (
        f"{credit.title}\n  by {credit.makers}\n  {credit.licence}\n  {credit.url}\n"
        for credit in description.credits
    )
    return "\n".join([software, *works])
