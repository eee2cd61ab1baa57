"""Errors that a user reads. Each message names the cause and, where there is one, the remedy."""


class EdgeError(Exception):
    """The job failed."""

    exit_code = 1


class InputError(EdgeError):
    """Bad usage, or a file that cannot be used."""

    exit_code = 2


class NotDeliveredError(EdgeError):
    """The results are stored, but the broker has not accepted them all."""

    exit_code = 3


class GateError(EdgeError):
    """A training gate refused the bundle."""

    exit_code = 4
