"""A stored set of facts that can be looked up and not read: it holds only their salted hashes."""

import hmac
import json
import secrets
from pathlib import Path

from wakelamp.errors import InputError, unknown_format

FORMAT = 1

Fact = tuple[object, ...]  # of what JSON can hold


class Ledger:
    def __init__(self, path: Path) -> None:
        self._path, self._salt, self._changed = path, secrets.token_hex(16), False
        self._owners: dict[str, str | None] = {}
        if path.exists():
            try:
                stored = json.loads(path.read_bytes())
                version, self._salt, self._owners = (stored[x] for x in ("format", "salt", "facts"))
            except (ValueError, RecursionError, KeyError, TypeError) as error:
                raise InputError(f"{path}: is damaged. Put it back from a backup.") from error
            if version != FORMAT:
                raise unknown_format(path, version, FORMAT, "Update Wakelamp.")

    def _hash(self, fact: Fact) -> str:
        return hmac.digest(self._salt.encode(), json.dumps(fact).encode(), "sha256").hex()[:32]

    def __contains__(self, fact: Fact) -> bool:
        return bool(self._owners) and self._hash(fact) in self._owners

    def add(self, fact: Fact, owner: Fact | None = None) -> None:
        if fact not in self:
            self._owners[self._hash(fact)] = self._hash(owner) if owner else None
            self._changed = True

    def discard(self, fact: Fact) -> bool:
        """Forget a fact, and those that it owns. Returns whether there were any."""
        gone, before = self._hash(fact), len(self._owners)
        self._owners = {key: of for key, of in self._owners.items() if gone not in (key, of)}
        self._changed |= len(self._owners) < before
        return len(self._owners) < before

    def files(self) -> list[tuple[Path, bytes]]:
        """Return what `storage.write_all` must write to store the changes."""
        stored = {"format": FORMAT, "salt": self._salt, "facts": self._owners}
        return [(self._path, json.dumps(stored, indent=1).encode())] if self._changed else []
