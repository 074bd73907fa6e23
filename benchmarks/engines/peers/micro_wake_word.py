"""microWakeWord's score is a probability."""

from collections.abc import Iterator

from wakelamp.engine.frontend import Samples

_CHUNK = 160


def scores(samples: Samples) -> Iterator[tuple[int, str, float]]:
    from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures, Model

    front_end, engine = MicroWakeWordFeatures(), MicroWakeWord.from_builtin(Model.ALEXA)
    for end in range(_CHUNK, len(samples) + 1, _CHUNK):
        for features in front_end.process_streaming(samples[end - _CHUNK : end].tobytes()):
            if score := engine.process_streaming_prob(features):
                yield end, "alexa", score
