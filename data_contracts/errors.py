"""Failures that a user can act on. Each message gives the place, the cause and the remedy."""


class KnockonError(Exception):
    """Some work or check failed."""

    exit_status = 1


class InputError(KnockonError):
    """The command, the experiment file or an input file is wrong."""

    exit_status = 2
