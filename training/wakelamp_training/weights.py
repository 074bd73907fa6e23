"""Float weights on disk: an `.npz` file whose keys are `encoder/NAME` and `head/NAME`."""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from wakelamp.errors import InputError
from wakelamp_training import networks
from wakelamp_training.networks import Stack
from wakelamp_training.storage import atomic

FORMAT = 1


def save(path: Path, **stacks: Stack) -> None:
    arrays = {
        f"{part}/{name}": array
        for part, stack in stacks.items()
        for name, array in stack.arrays().items()
    }
    with atomic(path) as file:
        np.savez(file, allow_pickle=False, format=FORMAT, **arrays)


def load(path: Path, part: str) -> Stack:
    try:
        with np.load(path) as stored:
            if stored["format"] != FORMAT:
                raise InputError(f"{path} is from a later Wakelamp. Upgrade to read it.")
            names = [key.partition("/")[2] for key in stored if key.startswith(f"{part}/")]
            return networks.from_arrays({name: stored[f"{part}/{name}"] for name in names})
    except (OSError, EOFError, BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path} is missing or damaged: it holds no {part}.") from error
