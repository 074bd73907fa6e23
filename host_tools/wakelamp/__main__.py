"""`python -m wakelamp`."""

import sys

from wakelamp.cli import main

sys.exit(main())
