import shutil

import numpy as np
import pytest

from wakelamp import audio
from wakelamp.engine.binding import Engine
from wakelamp.errors import InputError
from wakelamp.image import pack
from wakelamp.lamp import definition, model
from wakelamp.lamp.settings import Settings
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import Notes
from wakelamp.recordings.labels import Label
from wakelamp_training.augment.noise import Noise
from wakelamp_training.corpora import recordings
from wakelamp_training.examples import recorded_examples
from wakelamp_training.examples.training_set import TrainingSet
from wakelamp_training.models.alignment import Aligner

pytestmark = pytest.mark.usefixtures("cache")

PHRASES = definition.wanted_phrases(Settings(), ["garden window"])


def stored(folder, recorded, notes_of):
    for number, clip in enumerate(dataset.load(recorded).clips):
        notes = Notes(**{"labels": clip.labels, **notes_of(number)})
        dataset.add(folder, audio.blocks(clip.path), notes, f"clip{number}")
    return folder


def sources(parts):
    return {part.source.id.partition("_")[0] for part in parts}


def examples(parts):
    aligner = Aligner(model.load().network)
    return recorded_examples.for_training(
        TrainingSet([], [], []), parts, recorded_examples.Finder(PHRASES, {}, aligner), []
    )


def test_only_the_train_split_is_heard(recorded, tmp_path):
    splits = ["train", "train-dev", "dev", "test", None, "train", "dev", "test"]
    stored(tmp_path / "set", recorded, lambda number: {"split": splits[number]})
    for given in ((tmp_path / "set", []), (None, [tmp_path / "set"])):
        own = recordings.load(*given, PHRASES)
        assert sources([*own.training, *own.held_out]) == {"clip0", "clip5"}


def test_a_clip_without_a_clear_yes_is_not_heard_and_is_counted(recorded, tmp_path, caplog):
    consents = ["yes", "No - withdrew by phone", "pending", "yes: form 9 - withdrawn"]
    stored(tmp_path / "set", recorded, lambda number: {"consent": consents[number % 4]})
    for given in ((tmp_path / "set", []), (None, [tmp_path / "set"])):
        caplog.clear()
        own = recordings.load(*given, PHRASES)
        assert sources([*own.training, *own.held_out]) == {"clip0", "clip4"}
        assert "no clear yes: 6." in caplog.text


def test_a_set_is_refused_as_noise_which_would_stay_in_the_cache(recorded, tmp_path):
    stored(tmp_path / "set", recorded, lambda _: {})
    with pytest.raises(InputError, match="belongs to the data set"):
        Noise(tmp_path / "set")


def test_a_clip_whose_phrase_has_no_label_is_no_negative(recorded, tmp_path):
    unfound = {"labels": (), "said": ("garden window",), "automatic": True}
    notes = [{}, {"labels": None}, unfound, *[{}] * 5]
    own = recordings.load(stored(tmp_path / "set", recorded, notes.__getitem__), [], PHRASES)
    assert sources(own.training) == {f"clip{number}" for number in (0, 3, 4, 5, 6, 7)}


def test_the_threshold_is_set_on_speakers_who_are_not_trained_on(recorded, tmp_path):
    stored(tmp_path / "set", recorded, lambda number: {"speaker": f"person {number // 2}"})
    own = recordings.load(tmp_path / "set", [], PHRASES)
    trained, held = (
        {part.source.speaker for part in some} for some in (own.training, own.held_out)
    )
    assert (len(trained), len(held), trained & held) == (3, 1, set())


def test_fewer_recordings_are_some_of_the_more(recorded):
    none, two, five = (recordings.load(recorded, [], PHRASES, most=most) for most in (0, 2, 5))
    assert none == recordings.NONE
    assert sources(two.training) < sources(five.training)
    assert [own.figures["recorded_phrases_trained_on"] for own in (two, five)] == [6, 15]


def test_no_negative_is_thrown_away_and_no_copy_of_a_voice_is_left(recorded, cache):
    own = recordings.load(recorded, [], PHRASES, most=2)
    negatives = sum(len(one.clip) for some in examples(own.training).negatives for one in some)
    phrases = [len(part.clip) for part in own.training if part.phrase is not None]
    assert max(phrases) < 200
    assert negatives + sum(phrases) == pytest.approx(2 * 1300, abs=10)
    assert not [path for path in cache.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    "row",
    ["2\t{end}\tGarden window!", "0\t5\tgarden window", "{end}\t{end}\t", "2\t2\tgarden window"],
)
def test_a_tight_label_a_loose_one_and_a_point_give_the_same_phrase(said, tmp_path, row):
    words = said("garden window")
    audio.write(tmp_path / "take.wav", np.pad(words, 32000))
    (tmp_path / "take.txt").write_text(row.format(end=2 + len(words) / 16000))
    parts = recordings.load(tmp_path, [], PHRASES).training
    found = examples(parts)
    [example] = found.positives[0]
    level = example.clip.power().sum(axis=1)
    loud = np.flatnonzero(level > level.max() / 1e5)
    assert loud[-1] - loud[0] == pytest.approx(len(words) / 160, abs=12)
    assert loud[0] < 50
    assert example.end == pytest.approx(loud[-1], abs=25)
    assert not any(one.clip.power().any() for some in found.negatives for one in some)


def test_what_triggers_the_model_in_long_audio_is_fed_back(corpus, said, tmp_path, capsys):
    speech = np.concatenate([audio.read(path) for path in sorted(corpus.rglob("*.flac"))])
    trigger = np.pad(said("garden window", "rms"), 8000)
    (tmp_path / "tv").mkdir()
    audio.write(tmp_path / "tv/evening.wav", np.concatenate([speech[: 65 * 16000], trigger]))
    own, shipped = recordings.load(None, [tmp_path / "tv"], PHRASES), model.load()
    worst = recorded_examples.false_triggers(own.training, PHRASES, shipped)[0]
    assert worst.margin > 0
    assert "evening.wav' at 66." in capsys.readouterr().err
    scores = Engine(pack(shipped.network, PHRASES)).feed_power(worst.example.clip.power()).scores
    assert scores.max() > 0


def test_recordings_that_would_teach_the_wrong_thing_are_refused(recorded, tmp_path):
    def refused(folder, texts, message):
        with pytest.raises(InputError, match=message):
            recordings.load(folder, [], definition.wanted_phrases(Settings(), texts))

    refused(recorded, [], 'Most say "garden window": name the phrase with --phrase')
    shutil.copytree(recorded, tmp_path / "bare", ignore=shutil.ignore_patterns("*.txt"))
    refused(tmp_path / "bare", ["garden window"], "`wakelamp label`.*--negatives")
    (tmp_path / "bare/slt0.txt").write_text("1\t2\t\n")
    refused(tmp_path / "bare", [], "label at 1.0 s has no words")
    for end_s, message in ((2, "is silent at 0.8 s"), (40, "lasts 39 s")):
        notes = Notes(labels=(Label(1, end_s, "garden window"),))
        dataset.add(tmp_path / str(end_s), [np.zeros(50 * 16000, np.int16)], notes)
        refused(tmp_path / str(end_s), ["garden window"], message)
