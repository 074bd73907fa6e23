import numpy as np
import pytest

from tests.support import examples
from wakelamp.engine import frontend
from wakelamp.engine.binding import Engine
from wakelamp.engine.layers import read_network
from wakelamp.image import pack
from wakelamp.lamp import model
from wakelamp_training.models import export, networks, quantisation, weights
from wakelamp_training.models.networks import INPUT_SCALE, INPUT_SIZE, Shape, Stack

SAMPLES = np.concatenate([examples.samples(name) for name in sorted(examples.NAMES)])
INPUTS = frontend.network_inputs(frontend.mel_power(SAMPLES))


def agreement_db(encoder, head, evidence, network):
    """How far the int8 engine's error is below the float phonemes, heads and evidence."""
    embedding, phonemes = encoder(INPUTS.astype(np.float32) * INPUT_SCALE)
    heads = head(embedding)[1]
    outputs = Engine(pack(network, [])).network_outputs(INPUTS).astype(float)
    pairs = zip(
        (phonemes, heads, embedding @ evidence["kernel"] + evidence["bias"]),
        (network.logits, network.heads, network.evidence),
        np.split(outputs[:, :-1], [40, 40 + network.heads.size], axis=1),
        strict=True,
    )
    errors = [
        np.mean(((stored - tensor.zero) * tensor.scale - trained.numpy()) ** 2) / np.var(trained)
        for trained, tensor, stored in pairs
    ]
    return -10 * np.log10(errors)


def uneven(inputs, shape, outputs):
    """Random weights in which no bias is zero, and channels differ in size."""
    rng = np.random.default_rng(0)
    arrays = dict(networks.initial_weights(inputs, shape, outputs, 0))
    for name, array in arrays.items():
        if name.endswith(("bias", "beta", "mean")) and not name.startswith("exit"):
            arrays[name] = array + rng.normal(0, 0.3, array.shape)
        elif array.ndim == 1 or name.startswith(("entry", "bands")):
            arrays[name] = array * rng.lognormal(0, 0.7, array.shape[-1])
    return Stack(arrays)


def test_the_shipped_network_is_that_of_the_shipped_weights():
    encoder, head = (Stack(weights.load(model.SHIPPED, part)) for part in ("encoder", "head"))
    evidence = weights.load(model.SHIPPED, "evidence")
    phonemes, *others = agreement_db(encoder, head, evidence, model.load().network)
    assert phonemes > 20
    # What reads these two was trained with a fifth or more of the embedding dropped at random,
    # which is an error only 6 dB down.
    assert min(others) > 15


@pytest.mark.parametrize("shape", [Shape(32, 2, 5), Shape(32, 2, 5, hidden=48, front=(8, 16))])
def test_an_exported_network_gives_what_the_trained_one_does(shape):
    encoder, head = uneven(INPUT_SIZE, shape, 40), uneven(32, Shape(16, 1, 9), 3)
    bias, *kernel = np.random.default_rng(0).normal(size=(33, 128)).astype(np.float32)
    evidence = {"kernel": np.array(kernel), "bias": bias}
    network = read_network(export.to_tflite(encoder, head, INPUTS, evidence))
    assert min(agreement_db(encoder, head, evidence, network)) > 25


def test_rounding_makes_up_for_its_errors_where_inputs_are_alike():
    rng = np.random.default_rng(0)
    inputs = (rng.normal(size=(500, 4)) @ rng.normal(size=(4, 32))).astype(np.float32)
    kernel = rng.normal(size=(32, 8)).astype(np.float32)
    scales = np.abs(kernel).max(axis=0) / 127
    ours, nearest = quantisation.rounded(kernel, inputs), np.rint(kernel / scales) * scales
    assert ours / scales == pytest.approx(np.rint(ours / scales), abs=1e-3)
    assert np.abs(ours / scales).max(axis=0) == pytest.approx(127)
    assert (inputs @ (ours - kernel)).std() < (inputs @ (nearest - kernel)).std() / 2


def test_channels_that_never_fire_cost_the_chip_nothing():
    arrays = dict(uneven(INPUT_SIZE, Shape(32, 1, 5, hidden=48, front=(8, 16)), 40).arrays())
    arrays["patches.bias"] = np.where(np.arange(16) % 3, 5, -1e4).astype(np.float32)  # six are dead
    encoder, head = Stack(arrays), uneven(32, Shape(16, 1, 9), 3)
    evidence = {"kernel": np.eye(32, 128, dtype=np.float32), "bias": np.zeros(128, np.float32)}
    network = read_network(export.to_tflite(encoder, head, INPUTS, evidence))
    assert [len(layer.bias) for layer in network.weighted][:3] == [40, 8, 12]
    assert min(agreement_db(encoder, head, evidence, network)) > 25


def test_a_quiet_calibration_leaves_the_inputs_scale_the_front_ends():
    encoder = networks.new_encoder(Shape(16, 1, 3))
    network = read_network(export.to_tflite(encoder, networks.idle_head(encoder), INPUTS // 4))
    assert (network.input.scale, network.input.zero) == (INPUT_SCALE, 0)
