"""The little that `keras.ops` leaves to TensorFlow or JAX. Both modules have the same functions."""

import sys
from importlib import import_module
from pathlib import Path

import keras

backend = import_module(f"{__name__}.on_{keras.backend.backend()}")

_CPU_HAS_BFLOAT16 = sys.platform == "linux" and b"avx512_bf16" in Path("/proc/cpuinfo").read_bytes()
# Training multiplies in 16 bits where that is faster. Weights are always kept in 32.
FAST_DTYPE = "bfloat16" if backend.has_gpu() or _CPU_HAS_BFLOAT16 else "float32"
