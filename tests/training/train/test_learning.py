import keras
import numpy as np
import pytest
import tensorflow as tf

from wakelamp_training.train import loop, tuning


def test_a_head_must_fire_once_near_the_end_and_nowhere_else():
    quiet = np.ones((96, 2), bool)
    quiet[15:36, 1] = False

    def losses(*firing):
        logits = np.full((96, 2), -20, np.float32)
        for place in firing:
            logits[place] = 20
        found = tuning.trigger_loss(tf.constant(logits), tf.constant([[20, 1]]), tf.constant(quiet))
        return [name for name, loss in found.items() if loss > 0.01]

    assert losses((21, 1)) == []
    assert losses((30, 1)) == ["confusions", "misses"]
    assert losses((21, 1), (21, 0)) == ["confusions", "false alarms"]
    assert losses((21, 1), (69, 1)) == ["false alarms"]


def test_a_run_that_is_killed_and_resumed_ends_with_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SAVE_EVERY_S", 0)

    def run(checkpoint, killed_at=None):
        keras.utils.set_random_seed(0)
        layer, asked = keras.layers.Dense(4), []
        layer.build((None, 4))

        def batch(step, stream):
            if step == killed_at:
                raise RuntimeError("killed")
            asked.append(step)
            return (np.random.default_rng([step, stream]).normal(size=(9, 4)).astype(np.float32),)

        def losses(inputs):
            return {"error": tf.reduce_mean((layer(inputs) - inputs) ** 2)}

        loop.fit(layer, losses, batch, loop.Schedule(8, 4, 2), checkpoint, rate=0.1)
        return layer.kernel.numpy(), min(asked)

    whole, _ = run(tmp_path / "whole")
    with pytest.raises(RuntimeError, match="killed"):
        run(tmp_path / "killed", killed_at=5)
    resumed, first_step = run(tmp_path / "killed")
    assert first_step == 5
    assert np.array_equal(resumed, whole)
