"""Run as a program, this file is one worker."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf

from wakelamp.errors import InputError
from wakelamp_training.train import cluster, loop


def stream(step, number):
    return np.random.default_rng([step, number]).normal(size=(9, 4)).astype(np.float32)


def train(layer, batch_of, steps, checkpoint):
    def losses(inputs):
        return {"error": tf.reduce_mean((layer(inputs) - inputs) ** 2)}

    loop.fit(layer, losses, batch_of, loop.Schedule(steps, 1, 2), checkpoint, rate=0.1)


def new_layer(seed):
    keras.utils.set_random_seed(seed)
    layer = keras.layers.Dense(4)
    layer.build((None, 4))
    return layer


def test_two_workers_train_the_model_that_one_would_on_the_data_of_both(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "FAST_DTYPE", "float32")  # as several machines use

    def both(step, number):
        return (np.concatenate([stream(step, number), stream(step, number + loop.STREAMS)]),)

    # The workers take over a run that was stopped, of which only the first has the checkpoint.
    alone = new_layer(0)
    train(alone, both, 3, tmp_path / "alone")
    (tmp_path / "checkpoint0").write_bytes((tmp_path / "alone").read_bytes())
    train(alone, both, 8, tmp_path / "alone")

    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        addresses = [f"127.0.0.1:{free.getsockname()[1]}" for free in (a, b)]
    with ExitStack() as stack:
        workers = []
        for index in range(2):
            config = {"cluster": {"worker": addresses}, "task": {"type": "worker", "index": index}}
            environment = os.environ | {"TF_CONFIG": json.dumps(config)}
            worker = subprocess.Popen([sys.executable, __file__], cwd=tmp_path, env=environment)
            stack.enter_context(worker)
            stack.callback(worker.kill)
            workers.append(worker)
        assert [worker.wait(300) for worker in workers] == [0, 0]

    first, second = (np.load(tmp_path / f"kernel{index}.npy") for index in range(2))
    assert np.array_equal(first, second)
    assert first == pytest.approx(alone.kernel.numpy(), abs=1e-4)
    assert [path.name for path in tmp_path.glob("model*")] == ["model0"]
    assert not (tmp_path / "checkpoint1").exists()


@pytest.mark.parametrize(
    "config",
    [
        "{cluster: []}",
        '{"cluster": {"worker": ["a:1", "b"]}, "task": {"type": "worker", "index": 0}}',
        '{"cluster": {"worker": ["a:1", "b:1"]}, "task": {"type": "worker", "index": 2}}',
        '{"cluster": {"worker": ["a:1"], "ps": ["b:1"]}, "task": {"type": "worker", "index": 0}}',
    ],
)
def test_a_wrong_tf_config_is_refused(config, monkeypatch):
    monkeypatch.setenv("TF_CONFIG", config)
    with pytest.raises(InputError, match="TF_CONFIG is wrong"):
        cluster.place()


if __name__ == "__main__":
    own = cluster.place()[0]
    with cluster.together():
        dense = new_layer(seed=own + 1)
        train(dense, lambda *place: (stream(*place),), 8, Path(f"checkpoint{own}"))
        cluster.only_the_leader()
        Path(f"model{own}").touch()
    np.save(f"kernel{own}", dense.kernel.numpy())
