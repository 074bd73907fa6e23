"""The one error that a user can mend."""


class InputError(Exception):
    """Bad input or a missing tool. Its one line names the thing, the cause and the next step."""
