"""wav2vec 2.0's view of the speech, which the encoder learns to predict beside the phonemes.

    python teacher.py PACK

This adds the teacher's lower layers to a pack, rounded so that they take 50 MB.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import Wav2Vec2Config, Wav2Vec2Model

MODEL, LAYERS = "facebook/wav2vec2-base-960h", 8
FILE = "teacher.npz"
COMPONENTS = 64
HOP, WINDOW, CHUNK = 320, 400, 160_000  # in samples
STEPS_A_DEVIATION = 11


def pack(out: Path) -> None:
    arrays = {}
    for name, tensor in (
        Wav2Vec2Model.from_pretrained(MODEL, num_hidden_layers=LAYERS).state_dict().items()
    ):
        array = tensor.numpy()
        if array.size > 100_000:
            rows = array.reshape(len(array), -1)
            step = np.maximum(rows.std(axis=1) / STEPS_A_DEVIATION, np.abs(rows).max(axis=1) / 127)
            arrays[f"{name}/step"] = step = step.reshape(-1, *[1] * (array.ndim - 1)) + 1e-12
            array = np.round(array / step).astype(np.int8)
        arrays[name] = array
    np.savez_compressed(out / FILE, **arrays)


class Teacher:
    """Gives the principal components of its last layer, as found in the first speech it hears."""

    def __init__(self, folder: Path) -> None:
        stored = dict(np.load(folder / FILE))
        model = Wav2Vec2Model(Wav2Vec2Config(num_hidden_layers=LAYERS))
        state = {
            name: torch.tensor(array * stored.get(f"{name}/step", 1))
            for name, array in stored.items()
            if "/" not in name
        }
        model.load_state_dict(state, strict=False)  # it has no vector for masked frames
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self._model = model.eval().to(self._device)
        self._projection: tuple[torch.Tensor, torch.Tensor] | None = None

    @torch.inference_mode()
    def hear(self, samples: NDArray[np.int16]) -> NDArray[np.float16]:
        """Return a row for each `HOP` samples."""
        signal = torch.tensor(samples, device=self._device).float()
        signal = torch.nn.functional.pad(signal, (0, -len(samples) % CHUNK + WINDOW - HOP))
        chunks = signal.unfold(0, CHUNK + WINDOW - HOP, CHUNK)
        chunks = chunks / (chunks.std(dim=1, keepdim=True) + 1)
        with torch.autocast(self._device):
            hidden = torch.cat([self._model(part).last_hidden_state for part in chunks.split(32)])
        rows = hidden.float().flatten(0, 1)[: len(samples) // HOP]
        if self._projection is None:
            variances, axes = (
                part[..., -COMPONENTS:] for part in torch.linalg.eigh(rows.T.cov().cpu())
            )
            # Half whitened, or the few largest would be all that is learnt.
            axes = axes / (variances.sqrt() * variances.sqrt().mean()).sqrt()
            self._projection = rows.mean(dim=0), axes.to(self._device)
        mean, axes = self._projection
        return ((rows - mean) @ axes).half().cpu().numpy()


if __name__ == "__main__":
    pack(Path(sys.argv[1]))
