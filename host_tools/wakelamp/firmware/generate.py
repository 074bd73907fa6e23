"""Writes a model as a C array."""

import numpy as np

SOURCE_FILE = "lamp_data.c"


def word_array(declaration: str, image: bytes) -> str:
    """Return a C array of 32-bit words, which gives a model the alignment that it needs."""
    words = [f"0x{word:08X}," for word in np.frombuffer(image, "<u4").tolist()]
    rows = (f"    {' '.join(words[first : first + 8])}" for first in range(0, len(words), 8))
    return "\n".join([f"{declaration}[] = {{", *rows, "};\n"])


def source(image: bytes) -> str:
    heading = (
        "/* The model with the phrases of lamp.toml, made by the build. Edits here are lost. */"
    )
    return "\n".join([heading, "#include <stdint.h>\n", word_array("const uint32_t MODEL", image)])
