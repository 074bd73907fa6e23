"""The sizes of the networks."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Shape:
    channels: int
    blocks: int
    taps: int
    hidden: int = 0  # between a block's two dense layers; with none, a block has one layer
    front: tuple[int, int] | None = None  # the channels of its convolutions

    def resized(self, channels: int | None, blocks: int | None) -> "Shape":
        """The hidden layers keep their proportion, in multiples of 8."""
        width = channels or self.channels
        hidden = max(round(self.hidden * width / self.channels / 8), 1) * 8
        return replace(self, channels=width, blocks=blocks or self.blocks, hidden=hidden)


ENCODER = Shape(channels=160, blocks=10, taps=7, hidden=144, front=(16, 32))
# It sees 1.3 s, which holds a slow name.
HEAD = Shape(channels=48, blocks=3, taps=15)
