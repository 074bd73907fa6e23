"""The engine's front end on whole arrays, and the tables that it runs from."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from wakelamp._engine import ffi, lib

SAMPLE_RATE: int = lib.WL_SAMPLE_RATE_HZ
HOP: int = lib.WL_HOP_SAMPLES
BANDS: int = lib.WL_BANDS
STEP_FRAMES: int = lib.WL_STEP_FRAMES
INPUT_FRAMES: int = lib.WL_INPUT_FRAMES
FRAME_S = HOP / SAMPLE_RATE
STEP_S = STEP_FRAMES * HOP / SAMPLE_RATE
LOWEST_HZ, HIGHEST_HZ = 60, 7600

# One int8 step of each coefficient, in nats. Speech varies less in the higher ones.
MFCC_STEPS = 0.5 * np.arange(1, BANDS + 1) ** -0.7

Samples = NDArray[np.int16]
Power = NDArray[np.float32]


def band_corners_hz() -> NDArray[np.float64]:
    """Corners of the triangular bands, evenly spaced on HTK's mel scale."""
    return np.geomspace(700 + LOWEST_HZ, 700 + HIGHEST_HZ, BANDS + 2) - 700


@cache
def tables() -> bytes:
    """Return a `wl_frontend_tables`."""
    length, size = lib.WL_WINDOW_SAMPLES, lib.WL_FFT_SIZE
    bins = np.arange(size // 2)
    # The C code leaves samples scaled by the window's length, and amplitudes doubled.
    window = np.hanning(length + 1)[:-1] / (32768 * length * 2)
    angles = -2 * np.pi * np.arange(size * 3 // 4) / size
    twiddle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    corners = band_corners_hz() * size / SAMPLE_RATE
    rising = np.interp(bins, corners, np.arange(BANDS + 2)) % 1
    dct = np.cos(np.pi / BANDS * np.outer(np.arange(BANDS) + 0.5, np.arange(BANDS)))
    dct *= np.log(2) / np.linalg.norm(dct, axis=0) / MFCC_STEPS
    order = bins.reshape(4, 4, 4, 4).transpose().ravel()
    # Rounding hides the last-bit differences between machines' cosines.
    floats = np.concatenate(
        [window, twiddle.round(9).ravel(), rising.round(9), dct.round(9).ravel()]
    )
    parts = [floats.astype("<f4"), np.ceil(corners).astype("<u2"), order.astype("u1")]
    return b"".join(part.tobytes() for part in parts)


def mel_power(samples: Samples) -> Power:
    """Return a row of band powers for each whole hop."""
    power = np.empty((len(samples) // HOP, BANDS), np.float32)
    source = ffi.from_buffer("int16_t[]", np.ascontiguousarray(samples, np.int16))
    lib.batch_power(tables(), source, len(power), ffi.from_buffer("float[]", power))
    return power


def mfcc(power: Power) -> NDArray[np.int8]:
    """Return a row of coefficients for each row of band powers."""
    result = np.empty((len(power), BANDS), np.int8)
    source = ffi.from_buffer("float[]", np.ascontiguousarray(power, np.float32))
    lib.batch_mfcc(tables(), source, len(power), ffi.from_buffer("int8_t[]", result))
    return result


def network_inputs(power: Power) -> NDArray[np.int8]:
    """Return what the network is given at each step: the latest frames' MFCCs, side by side."""
    padded = np.pad(mfcc(power), ((INPUT_FRAMES - STEP_FRAMES, 0), (0, 0)))
    rows = STEP_FRAMES * np.arange(len(power) // STEP_FRAMES)[:, None] + np.arange(INPUT_FRAMES)
    stacked: NDArray[np.int8] = padded[rows]
    return stacked.reshape(len(rows), INPUT_FRAMES * BANDS)


def levels(inputs: NDArray[np.int8]) -> NDArray[np.int8]:
    """Of each step's `network_inputs`, the one that tells the verifier how loud it is."""
    column: NDArray[np.int8] = inputs[:, lib.WL_LEVEL_INPUT]
    return column
