"""The protocol for one client: which events answer each event. It does no I/O."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event
from wyoming.info import Attribution, Describe, Info, WakeModel, WakeProgram
from wyoming.ping import Ping, Pong
from wyoming.wake import Detect, Detection, NotDetected

from wakelamp import detector
from wakelamp.errors import InputError
from wakelamp.lamp.definition import Lamp
from wakelamp.support.text import plain
from wakelamp.wyoming.stream import Format, Stream

_LATEST_MS = 2**63  # a timestamp may count from any moment, such as 1970


class Service:
    """What every client shares. Each phrase is a model, whose name is its text."""

    def __init__(self, lamp: Lamp) -> None:
        self.lamp = lamp
        self.phrases = list(detector.Detector(lamp).thresholds)
        maker, release = Attribution("Wakelamp", url=""), version("wakelamp")
        common: dict[str, Any] = {"attribution": maker, "installed": True, "version": release}
        models = [
            WakeModel(name=text, description=text, phrase=text, languages=["en"], **common)
            for text in self.phrases
        ]
        summary = "Wake words that are typed, and need no training"
        self.info = Info(
            wake=[WakeProgram("wakelamp", description=summary, models=models, **common)]
        )


def _spelling(name: str) -> str:
    """A satellite's options often spell a model's name as in `hey_jarvis`."""
    return plain(name.replace("_", " "))


def _timestamp(data: dict[str, Any]) -> float | None:
    value = data.get("timestamp")
    if value is None or (type(value) in (int, float) and abs(value) < _LATEST_MS):
        return value
    raise InputError("A timestamp is not valid. Give it in milliseconds, or leave it out.")


class Session:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._names = {text: text for text in service.phrases}  # the client's, for each phrase
        self._context: dict[str, Any] | None = None
        self._stream: Stream | None = None
        self._format: tuple[Any, Any, Any] | None = None  # as the client last gave it
        self._has_detected = False

    def answer(self, event: Event) -> list[Event]:
        """Raises InputError if the event is not valid. The protocol ignores unknown types."""
        if not isinstance(event.data, dict):
            raise InputError("An event's data is not valid. Give a JSON object.")
        if AudioChunk.is_type(event.type):
            return self._hear(event.data, event.payload or b"")
        if AudioStart.is_type(event.type):
            self._has_detected = False
            self._start(event.data, _timestamp(event.data) or 0)
        elif AudioStop.is_type(event.type):
            return self._stop()
        elif Detect.is_type(event.type):
            return self._choose(Detect.from_event(event))
        elif Describe.is_type(event.type):
            return [self._service.info.event()]
        elif Ping.is_type(event.type):
            return [Pong(Ping.from_event(event).text).event()]
        return []

    def _choose(self, request: Detect) -> list[Event]:
        """The other phrases still compete, so that a like one does not wake this client."""
        phrases = self._service.phrases
        names = request.names or phrases
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            raise InputError("The names to detect are not valid. Give a list of texts.")
        asked = {_spelling(name): name for name in names}
        self._names = {text: asked[_spelling(text)] for text in phrases if _spelling(text) in asked}
        self._context = request.context
        if self._names:
            return []
        # Home Assistant keeps a pipeline's wake word after the server has stopped offering it.
        known = ", ".join(f'"{text}"' for text in phrases)
        text = f'This server does not listen for "{names[0][:80]}". Choose from {known}.'
        return [Error(text, "unknown-wake-word").event()]

    def _start(self, data: dict[str, Any], start_ms: float) -> Stream:
        self._format = data.get("rate"), data.get("width"), data.get("channels")
        self._stream = Stream(self._service.lamp, Format(*self._format), start_ms)
        return self._stream

    def _detections(self, stream: Stream, heard: Iterable[detector.Event]) -> list[Event]:
        found = [
            Detection(self._names[one.phrase], stream.timestamp(one), context=self._context).event()
            for one in heard
            if one.phrase in self._names
        ]
        self._has_detected |= bool(found)
        return found

    def _hear(self, data: dict[str, Any], chunk: bytes) -> list[Event]:
        """Each chunk states its format, so it needs no `audio-start`, and may change the format."""
        stream, earlier = self._stream, []
        if stream is None:
            stream = self._start(data, 0)
        elif (data.get("rate"), data.get("width"), data.get("channels")) != self._format:
            earlier = self._detections(stream, stream.finish())
            stream = self._start(data, stream.end_ms)
        heard = stream.feed(chunk, _timestamp(data))
        return earlier + self._detections(stream, heard) if heard else earlier

    def _stop(self) -> list[Event]:
        last = self._detections(self._stream, self._stream.finish()) if self._stream else []
        events = last if self._has_detected else [NotDetected(self._context).event()]
        self._stream, self._has_detected = None, False
        return events
