"""The errors that a user can mend."""

import errno

_FOLDER_IS_FILE = "A file stands where a folder is needed. Choose another name."
_DISK_IS_FULL = "Free some space, and run the command again."
_NEXT_STEPS = {
    errno.ENOENT: "Check the path.",
    errno.ENOTDIR: _FOLDER_IS_FILE,
    errno.EEXIST: _FOLDER_IS_FILE,
    errno.EISDIR: "Name a file.",
    errno.EACCES: "Check its permissions, and that no other program has it open.",
    errno.EROFS: "Choose a place that can be written to.",
    errno.ENOSPC: _DISK_IS_FULL,
    errno.EDQUOT: _DISK_IS_FULL,
    errno.EFBIG: _DISK_IS_FULL,
}


class InputError(Exception):
    """Bad input or a missing tool. Its one line names the thing, the cause and the next step."""


def unknown_format(what: object, found: object, known: int, fix: str) -> InputError:
    return InputError(f"{what}: has format {found}, and this Wakelamp reads format {known}. {fix}")


def explained(error: OSError) -> str:
    """Word what the system refused as an InputError is worded."""
    cause = f"{error.strerror or error}. {_NEXT_STEPS.get(error.errno or 0, '')}".strip()
    return f"{error.filename}: {cause}" if error.filename else cause
