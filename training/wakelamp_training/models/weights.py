"""Float weights on disk: an `.npz` file whose keys are `PART/NAME`, as in `encoder/exit.bias`."""

from collections.abc import Mapping
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from wakelamp.errors import InputError
from wakelamp.lamp.model import WEIGHTS_FILE
from wakelamp.support.storage import atomic

FORMAT = (
    2  # adds the spectral front, blocks of two layers and `evidence` to 1, which reads as it is
)

Weights = Mapping[str, NDArray[np.float32]]


def save(folder: Path, parts: Mapping[str, Weights]) -> None:
    arrays = {f"{part}/{name}": array for part in parts for name, array in parts[part].items()}
    with atomic(folder / WEIGHTS_FILE) as file:
        np.savez(file, allow_pickle=False, format=FORMAT, **arrays)


def load(folder: Path, part: str) -> Weights:
    path = folder / WEIGHTS_FILE
    try:
        with path.open("rb") as file, np.load(file) as stored:
            if stored["format"] > FORMAT:
                raise InputError(f"{path} is from a later Wakelamp. Upgrade to read it.")
            keys = (key.partition("/") for key in stored)
            return {name: stored[f"{part}/{name}"] for owner, _, name in keys if owner == part}
    except (OSError, EOFError, BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path} is missing or damaged. Copy the model's folder again.") from error
