"""Hands FFmpeg a pipe whose first bytes have been read already."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from tempfile import TemporaryFile
from typing import IO, Self


class Reader:
    """Gives the bytes as they come, so that a live stream is heard at once."""

    def __init__(self, header: bytes, rest: BufferedReader) -> None:
        self._header, self._rest = header, rest
        self._count = 0
        self._interrupted = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._interrupted:
            raise KeyboardInterrupt

    def read(self, size: int) -> bytes:
        try:
            data = b"" if self._interrupted else self._header[:size] or self._rest.read1(size)
        except KeyboardInterrupt:  # PyAV would print it and carry on
            self._interrupted, data = True, b""
        self._header = self._header[size:]
        self._count += len(data)
        return data

    def size(self) -> int:
        """Read to the end, and return the number of bytes in all."""
        while self.read(1 << 16):
            pass
        return self._count


@contextmanager
def spooled(header: bytes, rest: BufferedReader) -> Iterator[IO[bytes]]:
    """Copy it all to a temporary file, for a format that cannot be read in order."""
    with TemporaryFile() as copy:
        copy.write(header)
        shutil.copyfileobj(rest, copy)
        copy.seek(0)
        yield copy
