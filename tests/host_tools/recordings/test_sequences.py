"""Random sequences of commands, against a plain record of what people did and said."""

import random
from pathlib import Path

import pytest

from tests.support import examples
from tests.support.voices import save, scene
from wakelamp.recordings import dataset
from wakelamp.support import tables

SET = Path("set")
SPEAKERS = "anna", "ben", "cleo", "dan", "eve", "finn"
FILES = [f"{speaker}/{take}.wav" for speaker in SPEAKERS for take in (1, 2)]


class People:
    def __init__(self, wakelamp, rng):
        self.wakelamp, self.rng = wakelamp, rng
        self.gone, self.labels = set(), {}  # speakers; the words that a person stored, by clip
        self.tables, self.exports = [], []

    def import_folder(self):
        self.wakelamp("data", "import", "in", SET)

    def import_table(self):
        """A new one, in which somebody may refuse, or any earlier one."""
        if not self.tables or self.rng.random() < 0.5:
            if self.rng.random() < 0.4:
                self.gone.add(self.rng.choice(SPEAKERS))
            rows = [[name, "No." if Path(name).parent.name in self.gone else "y"] for name in FILES]
            self.tables.append(table := Path(f"table{len(self.tables)}.csv"))
            tables.write(table, ["file", "Has consented"], rows)
        else:
            table = self.rng.choice(self.tables)
        self.wakelamp("data", "import", "in", SET, "--table", table)

    def label(self):
        assert self.wakelamp("label", SET, "--again").status == 0

    def export(self):
        self.exports.append(Path(f"export{self.rng.random()}.csv"))
        self.wakelamp("label", SET, "--export", self.exports[-1])

    def correct(self):
        """Edit a row of any export, or none, and bring the sheet back."""
        sheet, edits = self.rng.choice(self.exports), {}
        table = tables.read(sheet, ["clip"])
        present = {clip.id for clip in dataset.load(SET).clips}
        rows = {x.text("clip"): x.cells for x in table.rows if x.text("clip") in present}
        if rows and self.rng.random() < 0.7:
            clip, text = self.rng.choice([*rows]), f"words {self.rng.random()}"
            rows[clip] |= {"start_s": "0.1", "end_s": "0.2", "text": text}
            edits[clip] = text
        tables.write(sheet, [*table.headings], [[*row.values()] for row in rows.values()])
        run = self.wakelamp("label", SET, "--import", sheet)
        if run.status:  # only an edit of what another person corrected is a conflict
            assert any(clip in run.refusal and clip in self.labels for clip in edits)
            self.exports.remove(sheet)
            self.export()
        else:
            self.labels |= edits

    def split(self):
        again = ["--again"] * self.rng.randrange(2)
        self.wakelamp(
            "data", "split", SET, "--shares", "1,0,0,1", "--seed", self.rng.randrange(9), *again
        )

    def remove(self):
        if not self.wakelamp(
            "data", "remove", SET, "--speaker", who := self.rng.choice(SPEAKERS)
        ).status:
            self.gone.add(who)

    def check(self):
        clips = dataset.load(SET).clips
        assert {clip.speaker for clip in clips} == set(SPEAKERS) - self.gone
        for clip in (clip for clip in clips if clip.id in self.labels):
            assert [label.text for label in clip.labels] == [self.labels[clip.id]]
        splits = {(clip.speaker, clip.split) for clip in clips if clip.split}
        assert len(splits) == len(dict(splits))


@pytest.mark.parametrize("seed", range(4))
def test_no_label_is_lost_no_speaker_leaks_and_no_refusal_is_forgotten(wakelamp, seed):
    speech = examples.samples("lena")[20000:44000] / 32768
    for index, name in enumerate(FILES):
        signal = speech if index == 0 else 0.2
        save(f"in/{name}", scene(signal, noise=0.01, seed=index)[0])
    people = People(wakelamp, random.Random(seed))
    people.import_table()
    people.export()
    people.export()
    weights = {"correct": 6, "import_table": 2, "export": 1, "import_folder": 1}
    weights |= {"label": 1, "split": 2, "remove": 0.7}
    for step in people.rng.choices([*weights], [*weights.values()], k=30):
        getattr(people, step)()
        people.check()
    assert people.labels
