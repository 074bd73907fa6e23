"""Recognises the sources that earlier versions exported, in a folder that has no stamps.

Version 0.1 wrote no stamps, and a folder that is copied may lose them.
"""

from pathlib import Path

from wakelamp.support.storage import file_hash

# The first twelve digits of each source's SHA-256.
_HASHES = {
    "05e3c7a505b9", "5016ced87224", "12e6a3d42650", "ece1b93f55ab", "8dd61a01c9a0", "3937547dd17f",
    "00a5e29f8a74", "2febdb1254ed", "191541481e73", "1521de01d01b", "189e5b8ba157", "ca669b8ffb51",
    "9260e40797ee", "7f7235d0d66d", "f13354598630", "d5c35e3591ba", "6638df95ee5e", "1ea759e07ac3",
    "d11220d3f4e9", "6288d2638279", "1dabdb3a8bfe", "ae2c17ceceb5", "8e8eefe9678f", "119531af91ea",
    "8e94eb6f9597", "5f6ac8d6ab02", "916e1b8645dc", "b5a566fe2515", "10407ccac3c6", "83b706dc35ed",
    "ebb1eff175d7", "7fb5e60ffb63", "324a784fc9df", "a88e1561e86f", "75e6fffd3371", "b10c269a8270",
    "6355ba9bf216", "fbaca01f21d2", "43bc2de4d13e", "6d475b2dd160", "b8b23ff6d280", "39361552a20e",
    "aa39d36b9e94", "ed08c18a8aac", "8ad91806dec5", "d505e69fdd77", "0a3bd3d41ebe", "6da280bc6301",
    "551ab201ee1d",
}  # fmt: skip


def is_unchanged(path: Path) -> bool:
    return file_hash(path)[:12] in _HASHES
