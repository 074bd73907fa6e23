"""`wakelamp train` and `wakelamp pretrain`. TensorFlow loads only once the input is checked."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from wakelamp.commands import emit, options
from wakelamp.engine.frontend import FRAME_S
from wakelamp.errors import InputError
from wakelamp.lamp import definition, model, settings
from wakelamp.lamp.model import Description
from wakelamp.recordings.folders import background_under
from wakelamp.recordings.training_runs import STAGES_FOLDER
from wakelamp_training import downloads
from wakelamp_training.augment.noise import Noise
from wakelamp_training.corpora import recordings, speech
from wakelamp_training.examples.training_set import by_name
from wakelamp_training.features import clips
from wakelamp_training.models import weights
from wakelamp_training.models.shapes import ENCODER
from wakelamp_training.runtime import start_keras
from wakelamp_training.train import stages
from wakelamp_training.train.stages import Stage

# About 50 hours of FLAC. More would take too long to read.
_MOST_CORPUS_BYTES = 3e9
_STEPS = 1250  # for one name. Several share sounds, so steps grow as their examples do.
_ENCODER_STEPS = 2000
_MOST_CHANNELS = 4000  # in all of an encoder's blocks, whose tensors must fit in 64 KB


def _folder(name: str, text: str) -> Any:
    return typer.Option(name, metavar="DIR", exists=True, file_okay=False, help=text)


Out = Annotated[Path, typer.Option(metavar="DIR", help="The model folder to write.")]
Corpus = Annotated[
    Path | None,
    _folder("--corpus", "Real speech in LibriSpeech's layout, in place of the 1 GB download."),
]
NoiseFolder = Annotated[
    Path | None, _folder("--noise", "Recordings of noise, to use beside the synthetic noise.")
]
Rooms = Annotated[
    Path | None, _folder("--rooms", "Impulse responses of rooms, to use beside the simulated ones.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**31, metavar="N", help="Of every random choice.")]
Force = Annotated[bool, typer.Option("--force", help="Write into a folder that is not empty.")]


def _check_base(base: Path) -> None:
    model.load(base)
    weights.load(base, "encoder")


def _check_out(out: Path, *, force: bool) -> None:
    """Fail now, not after half an hour."""
    if out.is_file():
        raise InputError(f"--out {out} is a file. Give a folder.")
    out.mkdir(parents=True, exist_ok=True)
    if not force and any(path.name != STAGES_FOLDER for path in out.iterdir()):
        raise InputError(f"--out {out} is not empty. Give a new folder, or add --force.")
    tempfile.TemporaryFile(dir=out).close()


def _report(out: Path, description: Description, *, as_json: bool) -> None:
    thresholds = {phrase.text: phrase.threshold for phrase in description.phrases}
    record = {
        "event": "model",
        "folder": str(out),
        "thresholds": thresholds,
        **description.training,
    }
    emit(record, f"Wrote {out}. Try it with: wakelamp detect --model {out} AUDIO", as_json=as_json)


def train(
    *,
    out: Out,
    phrase: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Tune for this, not lamp.toml's own. May be repeated."),
    ] = None,
    recorded: Annotated[
        Path | None,
        typer.Option(
            "--recordings",
            metavar="DIR",
            help="A data set, or audio with Audacity label files. Of a split set, only train.",
        ),
    ] = None,
    max_recordings: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Use only N of the recordings that hold a phrase."),
    ] = None,
    negatives: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR",
            help="Audio with no phrase, such as television. Whatever in it triggers the --base "
            "model is fed back. May be repeated.",
        ),
    ] = None,
    corpus: Corpus = None,
    noise: NoiseFolder = None,
    rooms: Rooms = None,
    base: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The model whose encoder to start from, if not ours."),
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Of the head. Each has 90 to 110 s of audio. "
            f"The default is {_STEPS} times the square root of the number of names.",
        ),
    ] = None,
    encoder_steps: Annotated[
        int | None,
        typer.Option(
            min=0,
            metavar="N",
            help=f"The default is {_ENCODER_STEPS}, or 0 for a lamp with the default wordings.",
        ),
    ] = None,
    seed: Seed = 0,
    force: Force = False,
    as_json: options.Json = False,
) -> None:
    """Tune a model for the lamp's names and wordings, from their text and any recordings.

    If it is stopped, the same command goes on from where it was.
    """
    chosen = settings.load_for_synthesis()
    phrases = definition.wanted_phrases(chosen, phrase or [])
    names = [replace(one, wordings=()) for one in by_name(phrases)]
    if encoder_steps is None:  # the shipped encoder has been tuned for the default wordings already
        has_own_words = bool(phrase or chosen.intents or chosen.commands.model_fields_set)
        encoder_steps = _ENCODER_STEPS * has_own_words
    if not names and not encoder_steps:
        raise InputError(
            f"{settings.FILE} has no names, so --encoder-steps 0 leaves nothing to tune."
        )
    if negatives and not names:
        raise InputError(f"--negatives trains a name, and {settings.FILE} has none. Leave it out.")
    base = base or model.SHIPPED
    _check_base(base)
    if max_recordings is not None and not recorded:
        raise InputError("--max-recordings has none to choose from. Add --recordings DIR.")
    _check_out(out, force=force)
    own = recordings.load(
        recorded, negatives or [], names or phrases, most=max_recordings, seed=seed
    )
    start_keras()
    real_speech = speech.load(corpus or downloads.speech(), _MOST_CORPUS_BYTES, rooms)
    from wakelamp_training.train import cluster
    from wakelamp_training.train.recipe import TuningConfig, tune

    with cluster.together():
        description = tune(
            out,
            phrases,
            real_speech,
            Noise(noise),
            TuningConfig(steps or round(_STEPS * len(names) ** 0.5), encoder_steps=encoder_steps),
            lexicon=chosen.lexicon,
            base=base,
            own=own,
            seed=seed,
        )
        _report(out, description, as_json=as_json)


def pretrain(
    *,
    out: Out,
    corpus: Corpus = None,
    noise: NoiseFolder = None,
    rooms: Rooms = None,
    base: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The model whose encoder to go on from, if any."),
    ] = None,
    steps: Annotated[
        int,
        typer.Option(
            min=0, metavar="N", help="Of the encoder. With 0, only the verifier is trained."
        ),
    ] = 20000,
    decay_steps: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The rate falls over the last N steps, or all."),
    ] = None,
    for_commands: Annotated[
        bool,
        typer.Option("--for-commands", help="The steps tune --base for the default commands."),
    ] = False,
    background: Annotated[
        Path | None,
        _folder("--background", "Music, dialogue and other languages, for calibration alone."),
    ] = None,
    pinned: Annotated[
        bool, typer.Option(help="Use only the speech that the shipped model has heard.")
    ] = False,
    channels: Annotated[
        int | None,
        typer.Option(min=8, max=1024, metavar="N", help="A new encoder's width. Ours has 160."),
    ] = None,
    blocks: Annotated[
        int | None,
        typer.Option(min=1, max=32, metavar="N", help="A new encoder's depth. Ours has 10."),
    ] = None,
    batch_seconds: Annotated[
        int, typer.Option(min=10, max=10_000, metavar="N", help="Of audio in each step.")
    ] = 108,
    last_stage: Annotated[
        int, typer.Option(min=1, max=len(Stage), metavar="N", help="Stop after this stage.")
    ] = len(Stage),
    seed: Seed = 0,
    force: Force = False,
    as_json: options.Json = False,
) -> None:
    """Train the phoneme encoder and its verifier on real speech, which takes hours.

    A lamp maker does not need this. If it is stopped, the same command goes on from where it was.
    """
    if base and (channels or blocks):
        raise InputError("--base has a size already. Leave it out, or --channels and --blocks.")
    shape = ENCODER.resized(channels, blocks)
    if shape.channels * shape.blocks > _MOST_CHANNELS:
        raise InputError(
            f"--channels times --blocks is over {_MOST_CHANNELS}. The engine has no room."
        )
    if base:
        _check_base(base)
    elif for_commands:
        raise InputError("--for-commands tunes an encoder that is trained. Add --base DIR.")
    elif not steps:
        raise InputError("--steps 0 leaves no encoder to verify. Add --base DIR.")
    _check_out(out, force=force)
    unrelated = (
        clips.load(background_under(background), "Background", own=True) if background else []
    )
    start_keras()
    stages.announce(Stage.FEATURES)
    folder = corpus or downloads.speech(pinned=pinned)
    real_speech = speech.load(folder, rooms_folder=rooms, pinned=pinned)
    from wakelamp_training.train import cluster, loop, pretraining

    config = pretraining.PretrainingConfig(
        loop.Schedule(steps, decay_steps or steps or 1),
        for_commands=for_commands,
        stream_frames=round(batch_seconds / FRAME_S / loop.STREAMS),
        seed=seed,
        pinned=pinned,
    )
    with cluster.together(), suppress(stages.StoppedError):
        description = pretraining.pretrain(
            out,
            real_speech,
            Noise(noise),
            config,
            start=base or shape,
            background=unrelated,
            last_stage=last_stage,
        )
        _report(out, description, as_json=as_json)
