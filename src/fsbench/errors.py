"""The error that commands print as one plain message."""


class InputError(ValueError):
    """Something the user can put right. The message names the cause and the remedy."""
