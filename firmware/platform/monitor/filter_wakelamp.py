"""Puts the lamp's log into words for `pio device monitor`."""

from importlib.util import find_spec

from platformio.public import DeviceMonitorFilterBase

# A PlatformIO that was installed apart from Wakelamp shows the log as it is.
if HAS_WAKELAMP := bool(find_spec("wakelamp")):
    from wakelamp.device.monitoring.events import Reader, describe
    from wakelamp.support.text import one_line


class Wakelamp(DeviceMonitorFilterBase):
    NAME = "wakelamp"

    def __init__(self, options: dict[str, object] | None = None) -> None:
        super().__init__(options)
        self._reader, self._held = HAS_WAKELAMP and Reader(), ""

    def rx(self, text: str) -> str:
        if not HAS_WAKELAMP:
            return text
        *texts, self._held = (self._held + text).split("\n")
        shown = []
        for event in (event for one in texts for event in self._reader.events(one.encode())):
            stamp = f"{event['ms'] / 1000:9.2f} s" if "ms" in event else ""
            shown.append(f"{stamp:11}  {one_line(describe(event))}\n")
        return "".join(shown)
