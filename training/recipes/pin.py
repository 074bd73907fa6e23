"""Pin the speech of a new shipped model, as one manifest for each corpus.

python pin.py CORPUS
"""

import lzma
import sys
from pathlib import Path

from wakelamp_training.corpora import manifest

if __name__ == "__main__":
    found = manifest.find(Path(sys.argv[1]))
    for corpus in {one.corpus for one in found}:
        names = sorted({one.name for one in found if one.corpus == corpus})
        (manifest.PINNED / f"{corpus}.xz").write_bytes(lzma.compress("\n".join(names).encode()))
