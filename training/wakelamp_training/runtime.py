"""Chooses the backend of Keras, and lays out its threads for `loop.fit`."""

import os
import sys


def cores() -> int:
    """Those that this process may use, which a container or `taskset` may limit."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def start_keras() -> None:
    """Call this before anything imports Keras. It runs on TensorFlow, unless JAX is asked for.

    These layers are too small to share well between cores, so each stream gets cores of its own.
    """
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    os.environ.setdefault("TF_NUM_INTEROP_THREADS", str(min(cores(), 2)))
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(max(cores() // 2, 1)))
    # In JAX, each loss on the host holds a thread while another thread copies its arrays. With
    # none to spare, a step would wait for ever.
    os.environ.setdefault("PJRT_NPROC", str(max(cores(), 4)))
    if os.environ.get("KERAS_BACKEND") != "jax":
        os.environ["KERAS_BACKEND"] = "tensorflow"
