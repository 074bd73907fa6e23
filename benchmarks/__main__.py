"""`python -m benchmarks`."""

import sys

from benchmarks.cli import application
from wakelamp.commands import run

sys.exit(run(application, sys.argv[1:], "python -m benchmarks"))
