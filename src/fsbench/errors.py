"""The errors that commands print as one plain message."""


class InputError(ValueError):
    """Something the user can put right. The message names the cause and the remedy."""


class Incompatible(InputError):
    """Two choices that cannot work together. A grid skips the pair, and names it."""
