"""The machines that train one model together, as `TF_CONFIG` lists them. Without it, there is one.

Each keeps the whole model, and `tf.distribute` averages their gradients. No variable is mirrored,
so the networks and the optimiser need know nothing of it.
"""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import accumulate
from typing import Annotated, Any, Literal, Self

import keras
from keras import ops
from pydantic import BaseModel, Field, ValidationError, model_validator

from wakelamp.errors import InputError
from wakelamp_training.progress import say
from wakelamp_training.tensors import Tensor

_Job = Literal["chief", "worker"]
_EXAMPLE = '{"cluster": {"worker": ["a:2222", "b:2222"]}, "task": {"type": "worker", "index": 0}}'


class _Task(BaseModel):
    type: _Job
    index: int = Field(ge=0)


class _Config(BaseModel):
    cluster: dict[_Job, list[Annotated[str, Field(pattern=r"^\S+:\d{1,5}$")]]]
    task: _Task

    @model_validator(mode="after")
    def _listed(self) -> Self:
        if self.task.index >= len(self.cluster.get(self.task.type, [])):
            raise ValueError("the task is not in the cluster")
        return self


def place() -> tuple[int, int]:
    """Return this machine's number, and how many there are. Number 0 leads."""
    text = os.environ.get("TF_CONFIG")
    if not text:
        return 0, 1
    try:
        config = _Config.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        raise InputError(f"TF_CONFIG is wrong ({cause}). Unset it, or write {_EXAMPLE}") from error
    ahead = len(config.cluster.get("chief", [])) if config.task.type == "worker" else 0
    return ahead + config.task.index, sum(map(len, config.cluster.values()))


def leads() -> bool:
    """Whether this is the machine that keeps the checkpoint and writes the model."""
    return place()[0] == 0


@cache
def _join() -> Any:
    """Wait for the other machines, if any. Call this before TensorFlow has computed anything."""
    number, count = place()
    if count == 1:
        return None
    if keras.backend.backend() != "tensorflow":
        raise InputError("Several machines train on TensorFlow. Unset KERAS_BACKEND or TF_CONFIG.")
    import tensorflow as tf

    tf.config.set_visible_devices(tf.config.list_physical_devices("GPU")[:1], "GPU")
    say(f"This is worker {number} of the {count} in TF_CONFIG. Waiting for the others.")
    return tf.distribute.MultiWorkerMirroredStrategy()


def _add_up(tensors: Sequence[Tensor]) -> list[Tensor]:
    """Sum each tensor over the machines, in one exchange."""
    flat = ops.concatenate([ops.cast(ops.ravel(one), "float32") for one in tensors])
    ends = [*accumulate(math.prod(one.shape) for one in tensors)]
    pairs = zip(ops.split(_join().reduce("SUM", flat, axis=None), ends[:-1]), tensors, strict=True)
    return [ops.cast(ops.reshape(part, one.shape), one.dtype) for part, one in pairs]


def mean(tensors: Sequence[Tensor]) -> list[Tensor]:
    """Average each tensor over the machines. All of them must call this."""
    count = place()[1]
    return list(tensors) if count == 1 else [one / count for one in _add_up(tensors)]


def leaders(tensors: Sequence[Tensor]) -> list[Tensor]:
    """Return the tensors that the leader gave. All the machines must call this."""
    if place()[1] == 1:
        return list(tensors)
    return _add_up([one if leads() else ops.zeros_like(one) for one in tensors])


class NotLeadingError(Exception):
    """This machine's part is done, since what follows training is the leader's."""


def only_the_leader() -> None:
    """Any other machine leaves `together` here."""
    if not leads():
        raise NotLeadingError


@contextmanager
def alone() -> Iterator[None]:
    """What is inside this is the leader's alone, even a `loop.fit`."""
    only_the_leader()
    config = os.environ.pop("TF_CONFIG", "")
    try:
        yield
    finally:
        os.environ["TF_CONFIG"] = config


@contextmanager
def together() -> Iterator[None]:
    """Train inside this."""
    lost: tuple[type[Exception], ...] = ()
    if _join():
        from tensorflow import errors

        lost = errors.UnavailableError, errors.AbortedError
    try:
        yield
    except NotLeadingError:
        say("Done. Worker 0 writes the model.")
    except lost as error:
        raise InputError(
            "A worker in TF_CONFIG has stopped or cannot be reached. Start them all again, and "
            "training goes on from where it was."
        ) from error
