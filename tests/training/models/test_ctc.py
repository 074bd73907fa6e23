import numpy as np
import pytest
import tensorflow as tf

from wakelamp_training.models.ctc import competitor_loss, ctc_loss


@pytest.mark.parametrize("sureness", [1, 3])
def test_ctc_and_its_gradient_equal_tensorflows(sureness):
    logits = tf.constant(np.random.default_rng(0).normal(0, sureness, (400, 40)), tf.float32)
    spans = [(0, 30, [3, 5, 3, 9]), (35, 40, [1, 2, 3, 4, 5]), (40, 400, [7, 8, 9] * 30)]
    rows = np.array([(start, end, len(said)) for start, end, said in spans], np.int32)
    every = np.concatenate([said for _, _, said in spans]).astype(np.uint8)
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(logits)
        ours = ctc_loss(logits, tf.constant(rows), tf.constant(every))
        theirs = sum(
            tf.nn.ctc_loss(
                [said], logits[start:end, None], [len(said)], [end - start], blank_index=0
            )
            for start, end, said in spans
        )
    assert float(ours) == pytest.approx(float(theirs[0]), rel=1e-4)
    assert np.abs(tape.gradient(ours, logits) - tape.gradient(theirs, logits)).max() < 5e-3


def test_the_competitor_loss_and_its_gradient_equal_a_softmax_over_ctc_losses():
    logits = tf.constant(np.random.default_rng(0).normal(0, 0.5, (60, 40)), tf.float32)
    nbest = {(0, 20): [[3, 5], [3, 9], [4, 5]], (30, 60): [[7, 8, 9], [7, 8, 2]]}
    rows = [(*span, len(said), at) for span, own in nbest.items() for at, said in enumerate(own)]
    every = np.concatenate([said for own in nbest.values() for said in own]).astype(np.uint8)

    def cost(span, said):
        return ctc_loss(logits, tf.constant([[*span, len(said)]]), tf.constant(said, tf.uint8))

    with tf.GradientTape(persistent=True) as tape:
        tape.watch(logits)
        ours, plain = competitor_loss(logits, tf.constant(rows), tf.constant(every)), 0
        for span, (right, *competitors) in nbest.items():
            scores = [
                -0.7 * cost(span, right) - 1,
                *(-0.7 * cost(span, one) for one in competitors),
            ]
            plain -= tf.nn.log_softmax(scores)[0]
    assert float(ours) == pytest.approx(float(plain), rel=1e-4)
    assert np.abs(tape.gradient(ours, logits) - tape.gradient(plain, logits)).max() < 1e-4
    assert np.abs(tape.gradient(ours, logits)).max() > 0.01
