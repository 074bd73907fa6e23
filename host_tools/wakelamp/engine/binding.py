"""The chip's engine, running on the host."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wakelamp._engine import ffi, lib
from wakelamp.engine.frontend import HOP, STEP_FRAMES, STEP_S, Power, Samples
from wakelamp.errors import InputError

SCORE_ONE: int = lib.WL_SCORE_ONE
CACHE_LINE_BYTES = 64  # a vector that straddles two is slower to load
LEAST_SCORE: float = lib.WL_SCORE_MIN / SCORE_ONE  # a phrase has it at a step with no candidate
_EVENT = np.dtype([("kind", np.intc), ("phrase", "u4"), ("score", "i4"), ("is_correction", "u4")])
_SENTENCE = [
    *(("phrase", "u4"), ("is_group", "u1"), ("is_unlisted", "u1"), ("slot_count", "u2")),
    ("slots", [("name_at", "u2"), ("text_at", "u2"), ("number", "i4")], lib.WL_MAX_SLOTS),
    ("text", f"S{lib.WL_SENTENCE_BYTES}"),
]
_CANDIDATE = np.dtype(
    [
        *_SENTENCE,
        *(("score", "i4"), ("name_score", "i4"), ("other_score", "i4")),
        *(("path_score", "i4"), ("start_age", "u4"), ("end_age", "u4")),
        *(("is_name_alone", "u4"), ("alternative", "u4"), ("quiet_steps", "u4")),
    ]
)
_ALIGNMENT = np.dtype(
    [
        *_SENTENCE,
        *(("ending", "u4"), ("count", "u4"), ("path_score", "i4")),
        *(("filler_lead", "i4"), ("rival_lead", "i4"), ("peak_level", "i4")),
        ("steps", "u4", lib.WL_MAX_PHONEMES),
        *(("labels", "u1", lib.WL_MAX_PHONEMES), ("parts", "u1", lib.WL_MAX_PHONEMES)),
    ]
)
# Of the events that are no commands, those that a product may want to answer.
FEEDBACK = {lib.WL_EVENT_NAME: "heard_name", lib.WL_EVENT_NOT_UNDERSTOOD: "not_understood"}

Outputs = NDArray[np.int8]  # for each step: its logits, its heads, its evidence and its level
Candidates = NDArray[np.void]  # a `wl_candidate` for each step


@dataclass(frozen=True)
class Detection:
    time_s: float
    phrase: int  # index among the phrases that the image was packed with
    score: float
    text: str = ""  # the name, and the wording that was heard
    slots: dict[str, str | int] = field(default_factory=dict, hash=False)
    is_correction: bool = False  # the detection before it was only the start of this sentence
    kind: str = "detection"  # or one of FEEDBACK


class Scored(NamedTuple):
    """A candidate. Its steps count from the start of its piece of audio."""

    step: int  # at which the verifier scored it
    last: int  # at which its last phoneme came, but for extra words
    phrase: int
    text: str
    score: float


@dataclass(frozen=True)
class Heard:
    """The result of one piece of audio. Step n of a stream ends at (n + 1) * STEP_S."""

    detections: list[Detection]
    candidates: Candidates
    phrase_count: int
    events: NDArray[np.void]  # a `wl_event` for each step
    with_feedback: list[Detection] = field(default_factory=list)  # the detections among it

    @cached_property
    def scores(self) -> NDArray[np.float32]:
        """[step, phrase]"""
        scores = np.full((len(self.candidates), self.phrase_count), LEAST_SCORE, np.float32)
        for one in self.scored:
            scores[one.step, one.phrase] = one.score
        return scores

    @cached_property
    def scored(self) -> list[Scored]:
        """Its candidates, whatever their scores."""
        own = self.candidates
        steps = np.flatnonzero(own["phrase"] != lib.WL_NO_PHRASE)
        steps = steps[(own["is_name_alone"][steps] | own["is_unlisted"][steps]) == 0]
        rows = own[steps][["end_age", "phrase", "text", "score"]].tolist()
        return [
            Scored(step, step - end_age, phrase, text.decode(), score / SCORE_ONE)
            for step, (end_age, phrase, text, score) in zip(steps.tolist(), rows, strict=True)
        ]


@dataclass(frozen=True)
class Aligned:
    """Candidates as the verifier is told of them: see `engine/verifier_features.h`."""

    alignments: NDArray[np.void]  # `wl_alignment`s, whose first step is number 1
    rows: NDArray[np.int8]  # of all their phonemes, end to end
    contexts: NDArray[np.int8]


def _pointer(kind: str, array: NDArray[Any]) -> Any:
    return ffi.from_buffer(f"{kind}[]", array)


@lru_cache(4)
def checked(image: bytes) -> Any:
    """Return an aligned copy, which engines share: checking one takes as long as a short clip."""
    room = np.empty(len(image) + CACHE_LINE_BYTES, np.uint8)
    copy = room[-room.ctypes.data % CACHE_LINE_BYTES :][: len(image)]
    copy[:] = np.frombuffer(image, np.uint8)
    pointer = _pointer("uint8_t", copy)
    if lib.wl_model_check(pointer, len(image)) != lib.WL_MODEL_OK:
        raise InputError("The model is damaged, or is not one that this engine can run.")
    return pointer


class Learning:
    """What `Engine.decode_with` has learnt, which is nothing at first."""

    def __init__(self) -> None:
        self.pointer = ffi.new("wl_learning *")

    @property
    def template_count(self) -> int:
        count: int = lib.batch_template_count(self.pointer)
        return count


class Engine:
    """One stream of audio. Where the stream is cut into pieces changes nothing."""

    def __init__(self, image: bytes, position: int = 0) -> None:
        self._image = checked(bytes(image))
        self._model = ffi.cast("wl_model *", self._image)
        self.memory_bytes: int = lib.wl_engine_memory_bytes(self._model)
        self.node_count: int = max(grammar.node_count for grammar in self._model.grammars)
        self.history_steps: int = self._model.history_steps
        self._memory = ffi.new("int8_t[]", self.memory_bytes)
        self._engine = ffi.new("wl_engine *")
        lib.wl_engine_init(self._engine, self._model, self._memory, self.memory_bytes)
        lib.wl_engine_select(self._engine, position)
        self._unused = np.empty(0, np.int16)
        self._steps = 0
        self._decisions: dict[float, tuple[Any, int]] = {}  # by shift: its state, and its steps

    def feed(self, samples: Samples) -> Heard:
        """Take any number of 16 kHz samples."""
        joined = np.concatenate([self._unused, samples], dtype=np.int16, casting="safe")
        hops = len(joined) // HOP
        self._unused = joined[hops * HOP :].copy()
        return self._run(_pointer("int16_t", joined), ffi.NULL, hops)

    def feed_power(self, power: Power) -> Heard:
        """Take rows of mel power, as training keeps its audio."""
        rows = np.ascontiguousarray(power, np.float32)
        return self._run(ffi.NULL, _pointer("float", rows), len(rows))

    def _run(self, samples: Any, power: Any, frames: int) -> Heard:
        candidates = np.empty(frames // STEP_FRAMES + 1, _CANDIDATE)
        events = np.empty(len(candidates), _EVENT)
        results = _pointer("wl_candidate", candidates), _pointer("wl_event", events)
        steps = lib.batch_feed(self._engine, samples, power, frames, *results)
        self._steps += steps
        return self._heard(candidates[:steps], events[:steps], self._steps - steps)

    def _text(self, offset: int) -> str:
        text: str = ffi.string(
            ffi.cast("char *", self._image) + self._model.texts_at + offset
        ).decode()
        return text

    def slots(self, sentence: np.void) -> dict[str, str | int]:
        """Read those of a candidate, or of an alignment."""
        return {
            self._text(name_at): self._text(text_at) if text_at else number
            for name_at, text_at, number in sentence["slots"][: sentence["slot_count"]].tolist()
        }

    def _heard(self, candidates: Candidates, events: NDArray[np.void], first: int) -> Heard:
        found = []
        for step in events["kind"].nonzero()[0].tolist():
            kind, phrase, score, is_correction = events[step].item()
            if kind != lib.WL_EVENT_NEAR_MISS:
                said = candidates[step]
                text = said["text"].decode() if said["phrase"] != lib.WL_NO_PHRASE else ""
                own = round((first + step + 1) * STEP_S, 2), phrase, score / SCORE_ONE, text
                found.append(
                    Detection(*own, kind=FEEDBACK[kind])
                    if kind in FEEDBACK
                    else Detection(*own, self.slots(said), bool(is_correction))
                )
        detections = [one for one in found if one.kind == "detection"]
        return Heard(detections, candidates, self._model.phrase_count, events, found)

    def _width(self) -> int:
        width: int = self._model.label_count + self._model.head_count + self._model.evidence_count
        return width + 1

    def _given(self, outputs: Outputs) -> tuple[Any, Any, int]:
        """The search needs only the logits, so what is missing after them counts as 0."""
        rows = np.zeros((len(outputs), self._width()), np.int8)
        rows[:, : outputs.shape[1]] = outputs
        return self._engine, _pointer("int8_t", rows), len(rows)

    def network_outputs(self, inputs: NDArray[np.int8]) -> Outputs:
        """Run the network alone, from a reset."""
        source = _pointer("int8_t", np.ascontiguousarray(inputs, np.int8))
        outputs = np.empty((len(inputs), self._width()), np.int8)
        lib.batch_network(self._engine, source, len(inputs), _pointer("int8_t", outputs))
        return outputs

    def fits(self, outputs: Outputs) -> NDArray[np.float32]:
        """Run the search alone, from a reset. Returns [step, phrase]: the score of a free
        phrase's best path whose last phoneme comes at that step, in nats."""
        fits = np.empty((len(outputs), self._model.phrase_count), np.int32)
        lib.batch_fit(*self._given(outputs), _pointer("int32_t", fits))
        return np.divide(fits, SCORE_ONE, dtype=np.float32)

    def align(self, outputs: Outputs) -> Aligned:
        """Run the search alone, from a reset, and return its candidates but for lone names."""
        most = len(outputs) // lib.WL_PAUSE_STEPS + 1
        alignments = np.empty(most, _ALIGNMENT)
        rows = np.empty((most * lib.WL_MAX_PHONEMES, lib.WL_ROW_SIZE), np.int8)
        contexts = np.empty((most, lib.WL_CONTEXT_SIZE), np.int8)
        pointers = _pointer("wl_alignment", alignments), _pointer("int8_t", rows)
        count = lib.batch_align(
            *self._given(outputs), most, *pointers, _pointer("int8_t", contexts)
        )
        phonemes = alignments["count"][:count].sum()
        return Aligned(alignments[:count], rows[:phonemes], contexts[:count])

    def decode(self, outputs: Outputs) -> Heard:
        """Run all that comes after the network, from a reset."""
        candidates = np.empty(len(outputs), _CANDIDATE)
        lib.batch_verify(*self._given(outputs), _pointer("wl_candidate", candidates))
        self._decisions.clear()
        return self.decide(candidates)

    def decode_with(self, learning: Learning, outputs: Outputs, *, learns: bool) -> Heard:
        """The same with the templates of `learning`, to which it adds if it `learns`."""
        candidates, events = np.empty(len(outputs), _CANDIDATE), np.empty(len(outputs), _EVENT)
        engine, *given = self._given(outputs)
        results = _pointer("wl_candidate", candidates), _pointer("wl_event", events)
        lib.wl_learning_attach(learning.pointer, engine, learns)
        lib.batch_learn(engine, learning.pointer, *given, *results)
        lib.wl_engine_attach(engine, ffi.NULL, ffi.NULL)
        return self._heard(candidates, events, 0)

    def decide(self, candidates: Candidates, shift: float = 0) -> Heard:
        """Run the decision alone on a stream's next candidates, with thresholds `shift` higher.

        Each shift has a decision of its own, apart from the one that `feed` runs.
        """
        decision, steps = self._decisions.get(shift) or (ffi.new("wl_decision *"), 0)
        self._decisions[shift] = decision, steps + len(candidates)
        events = np.empty(len(candidates), _EVENT)
        given = _pointer("wl_candidate", np.ascontiguousarray(candidates)), len(candidates)
        raised = round(shift * SCORE_ONE)
        lib.batch_decide(decision, self._model, *given, raised, _pointer("wl_event", events))
        return self._heard(candidates, events, steps)

    def sweep(self, candidates: Candidates, shifts: NDArray[Any]) -> list[list[int]]:
        """Return the phrases that a whole stream's candidates give, with thresholds higher by each
        of `shifts`, which are in the engine's units."""
        given = _pointer("wl_candidate", candidates), len(candidates)
        events = np.empty(len(candidates), _EVENT)
        written, kinds, phrases = _pointer("wl_event", events), events["kind"], events["phrase"]
        scores = candidates["score"][candidates["phrase"] != lib.WL_NO_PHRASE]
        highest = scores.max(initial=lib.WL_SCORE_MIN) + lib.WL_NEAR_MISS_RANGE

        def detected(shift: int) -> list[int]:
            lib.batch_decide(ffi.new("wl_decision *"), self._model, *given, shift, written)
            found: list[int] = phrases[kinds == lib.WL_EVENT_DETECTION].tolist()
            return found

        return [detected(int(shift)) if shift <= highest else [] for shift in shifts]
