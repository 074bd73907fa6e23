"""Copies of model folders, in today's format and with some of their description changed."""

import json
import shutil
from pathlib import Path

import numpy as np

from wakelamp.lamp import model
from wakelamp.support.storage import file_hash

FORMAT_2 = Path(__file__).parents[1] / "host_tools/released/model-format-2"  # with six heads


def copy_model(target, source=model.SHIPPED, **changes):
    folder = Path(shutil.copytree(source, target))
    loaded = model.load(source)
    np.savez(folder / model.VERIFIER_FILE, **loaded.network.verifier)
    today = {"format": 4, "verifier_sha256": file_hash(folder / model.VERIFIER_FILE)}
    fields = loaded.description.model_dump(mode="json") | today | changes
    (folder / model.DESCRIPTION_FILE).write_text(json.dumps(fields), encoding="utf-8")
    return folder


def deaf_model(target):
    fields = model.load().description.model_dump(mode="json")
    offsets = dict.fromkeys(fields["decoding"]["offsets"], 1000)
    phrases = [phrase | {"threshold": 1000} for phrase in fields["phrases"]]
    return copy_model(target, phrases=phrases, decoding=fields["decoding"] | {"offsets": offsets})
