"""Starts TensorFlow quietly, with its threads laid out for `loop.fit`."""

import os


def start_tensorflow() -> None:
    """Call this before anything imports TensorFlow.

    These layers are too small to share well between cores, so each stream gets cores of its own.
    """
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    os.environ.setdefault("TF_NUM_INTEROP_THREADS", "2")
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(max((os.cpu_count() or 2) // 2, 1)))
    os.environ["KERAS_BACKEND"] = "tensorflow"
