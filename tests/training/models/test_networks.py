import numpy as np
import pytest

from tests.support import examples
from wakelamp.engine import frontend
from wakelamp.errors import InputError
from wakelamp_training.models import networks, weights
from wakelamp_training.models.networks import INPUT_SCALE, INVERSE_DCT, Shape

INPUTS = np.random.default_rng(0).normal(size=(200, 200)).astype(np.float32)


@pytest.mark.parametrize("shape", [Shape(8, 2, 3), Shape(8, 2, 3, hidden=16, front=(4, 4))])
def test_no_step_sees_a_later_one(shape):
    encoder = networks.new_encoder(shape)
    changed = INPUTS + (np.arange(200) >= 12)[:, None].astype(np.float32)
    before, after = (encoder(one)[1].numpy() for one in (INPUTS, changed))
    assert np.array_equal(before[:12], after[:12])
    assert not np.allclose(before[12], after[12])


def test_the_spectral_front_sees_the_mel_bands():
    power = frontend.mel_power(examples.samples("robert"))[10:]
    bands = frontend.mfcc(power) * INPUT_SCALE @ INVERSE_DCT
    error = 3 * bands - np.log(power)
    assert np.median(error.std(axis=1)) < 0.2  # the front end sets each frame's level


def test_a_batch_norm_comes_to_hear_as_it_was_trained():
    encoder = networks.new_encoder(Shape(8, 1, 3))
    for _ in range(300):
        trained = encoder(3 * INPUTS + 1, training=True)[0].numpy()
    assert encoder(3 * INPUTS + 1)[0].numpy() == pytest.approx(trained, abs=0.05)


def test_weights_in_format_1_hear_as_they_did(tmp_path):
    """Worked by hand: the norm gives (2x - 1) / 2 * 4 + 1, and a block adds last step's."""
    norm = {"gamma": [4], "beta": [1], "moving_mean": [1], "moving_variance": [3.999]}
    idle = {"gamma": [1], "beta": [0], "moving_mean": [0], "moving_variance": [0.999]}
    arrays = {"entry.kernel": [[2]], "filter0": [[[[1]], [[0]]]], "mixer0.kernel": [[1]]}
    arrays |= {"exit.kernel": [[10]], "exit.bias": [5]}
    arrays |= {f"entry.{name}": value for name, value in norm.items()}
    arrays |= {f"mixer0.{name}": value for name, value in idle.items()}
    stored = {f"head/{name}": np.array(value, np.float32) for name, value in arrays.items()}
    np.savez(tmp_path / "weights.npz", format=1, **stored)
    logits = networks.Stack(weights.load(tmp_path, "head"))(np.float32([[1], [2], [-1]]))[1]
    assert logits.numpy().ravel() == pytest.approx([35, 105, 75], abs=1e-3)

    np.savez(tmp_path / "weights.npz", format=weights.FORMAT + 1, **stored)
    with pytest.raises(InputError, match="later Wakelamp"):
        weights.load(tmp_path, "head")
