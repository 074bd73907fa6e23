"""What a lamp's events say of it so far."""

from dataclasses import dataclass, field

from wakelamp.log import Line


@dataclass
class State:
    is_on: bool | None = None  # None until the lamp has said
    position: int = 0
    microphone: str = "ok"
    is_connected: bool = False
    phrases: dict[int, Line] = field(default_factory=dict)  # by their place in a trace's scores

    def update(self, line: Line) -> None:
        match line["event"]:
            case "boot" | "status":
                self.is_on, self.position = line["on"], line["position"]
                self.microphone = line["microphone"]
            case "relay" | "light":
                self.is_on = line["on"]
            case "name":
                self.position = line["position"]
            case "microphone":
                self.microphone = line["state"]
            case "phrase":
                if line["index"] == 0:  # it may have been flashed since the last list
                    self.phrases.clear()
                self.phrases[line["index"]] = line
            case "connected" | "disconnected":
                self.is_connected, self.is_on = line["event"] == "connected", None

    @property
    def thresholds(self) -> dict[str, float]:
        """Those of the phrases that it listens for now."""
        chosen = (line for line in self.phrases.values() if line["position"] == self.position)
        return {line["phrase"]: line["threshold"] for line in chosen}

    def command(self, line: Line) -> str:
        """Return the first wording of what was heard, which stands for all, if it is known."""
        for phrase in self.phrases.values():
            is_same = "action" in line and phrase.get("action") == line["action"]
            if is_same and phrase["position"] == self.position:
                return str(phrase["phrase"])
        return str(line["phrase"])

    def scores(self, trace: Line) -> dict[str, float]:
        """Return the scores of the phrases that it listens for now."""
        return {
            phrase["phrase"]: score
            for index, score in enumerate(trace["scores"])
            if (phrase := self.phrases.get(index)) and phrase["position"] == self.position
        }
