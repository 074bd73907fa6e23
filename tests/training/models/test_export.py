from pathlib import Path

import numpy as np

from wakelamp import audio
from wakelamp.engine import frontend
from wakelamp.engine.binding import Engine
from wakelamp.image import pack
from wakelamp.lamp import model
from wakelamp_training.models import export, model_folder, weights
from wakelamp_training.models.networks import INPUT_SCALE, Stack


def test_the_streaming_int8_network_agrees_with_the_trained_one():
    files = sorted((Path(__file__).parents[2] / "examples").glob("*.flac"))
    samples = np.concatenate([audio.read(path) for path in files])
    inputs = frontend.network_inputs(frontend.mel_power(samples))
    encoder, head = (Stack(weights.load(model.SHIPPED, part)) for part in ("encoder", "head"))
    embedding, phonemes = encoder(inputs.astype(np.float32) * INPUT_SCALE)
    heads = head(embedding)[1] * export.HEAD_WEIGHT

    network = model.load().network
    outputs = Engine(pack(network, [])).network_outputs(inputs).astype(float)
    pairs = (phonemes, network.logits, outputs[:, :40]), (heads, network.heads, outputs[:, 40:])
    for trained, tensor, stored in pairs:
        error = (stored - tensor.zero) * tensor.scale - trained.numpy()
        assert 10 * np.log10(np.var(trained) / np.mean(error**2)) > 20


def test_the_shipped_card_is_that_of_the_shipped_model():
    card = (model.SHIPPED / model_folder.CARD_FILE).read_text(encoding="utf-8")
    assert card == model_folder.card(model.load().description)


def test_the_shipped_model_has_only_data_that_may_be_sold():
    licences = [credit.licence for credit in model.load().description.credits]
    assert licences
    assert not [one for one in licences if "NC" in one or "SA" in one or "unknown" in one]


def test_a_phrase_stays_text_in_the_card():
    description = model.load().description
    phrase = description.phrases[0].model_copy(update={"text": "a|b <i>"})
    card = model_folder.card(description.model_copy(update={"phrases": [phrase]}))
    assert r"| a\|b \<i\> |" in card
