"""The errors that a user can act on. The command prints them without a traceback."""


class TumordaskError(Exception):
    """A failure whose message names its cause. The command exits with 1."""


class InputError(TumordaskError, ValueError):
    """The data, the prior knowledge or a parameter is wrong. The command exits with 2."""


class TumordaskWarning(UserWarning):
    """A notice that may change a conclusion, as the Python API gives it."""
