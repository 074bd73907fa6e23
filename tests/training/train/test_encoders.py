from dataclasses import dataclass, replace

import numpy as np
import pytest

from wakelamp_training.models import networks
from wakelamp_training.train import encoders, loop

SHAPE = networks.Shape(channels=16, blocks=1, taps=3, hidden=16)
RNG = np.random.default_rng(0)
CORPUS, COMMANDS = RNG.integers(-60, 60, (2, 32, networks.INPUT_SIZE), np.int8)


def outputs(encoder, inputs):
    return [one.numpy() for one in encoder(inputs * np.float32(networks.INPUT_SCALE))]


@dataclass
class Labelled:
    inputs: np.ndarray
    labels: list[int]
    frames: int = 100

    def __call__(self, *_):
        spans = np.array([[0, len(self.inputs), len(self.labels)]], np.int32)
        nbest = np.empty((0, 4), np.int32), np.empty(0, np.uint8)
        return self.inputs, spans, np.array(self.labels, np.uint8), *nbest


def test_tuning_moves_the_corpus_less_than_it_would_with_no_distillation(tmp_path):
    def drift(name, distillation):
        encoder = networks.new_encoder(SHAPE)
        before = outputs(encoder, CORPUS)[1]
        schedule = loop.Schedule(60, 1, warm_up_steps=1)
        batches = Labelled(CORPUS, [1, 2]), Labelled(COMMANDS, [3, 4])
        tuning = encoders.BRIEF._replace(rate=0.01, distillation=distillation)
        encoders.tune(encoder, *batches, schedule, tmp_path / name, tuning=tuning)
        return np.abs(outputs(encoder, CORPUS)[1] - before).mean()

    assert 0 < drift("distilled", 3) < drift("plain", 0) / 2


@pytest.mark.parametrize(
    ("tuning", "kept"),
    [
        (encoders.BRIEF, {"bands", "patches", "entry", "filter0", "mixer0", "projection0"}),
        (encoders.THOROUGH, set()),
    ],
)
def test_only_a_brief_tuning_keeps_the_first_half_of_the_encoder(tuning, kept, tmp_path):
    encoder = networks.new_encoder(replace(SHAPE, blocks=2, front=(2, 4)))
    before, said = encoder.arrays(), Labelled(COMMANDS, [3, 4])
    encoders.tune(encoder, said, said, loop.Schedule(1, 1), tmp_path / "state", tuning=tuning)
    same = (name for name, array in encoder.arrays().items() if (array == before[name]).all())
    assert {name.partition(".")[0] for name in same} == kept


def test_evidence_that_is_carried_over_undoes_a_linear_change_of_the_embedding():
    before = networks.new_encoder(SHAPE)
    shifted = {"projection0.bias": np.full(SHAPE.channels, 0.5, np.float32)}
    after = networks.Stack({**before.arrays(), **shifted})
    evidence = {"kernel": RNG.normal(size=(16, 4)).astype(np.float32), "bias": np.zeros(4)}
    carried = encoders.carried_over(evidence, before.arrays(), after, CORPUS)
    old = outputs(before, COMMANDS)[0] @ evidence["kernel"]
    new = outputs(after, COMMANDS)[0] @ carried["kernel"] + carried["bias"]
    np.testing.assert_allclose(new, old, atol=0.01)
