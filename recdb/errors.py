"""The failures that a user can put right."""


class RecdbError(Exception):
    """An expected failure. Its message names the cause and the remedy."""


class BadFileError(RecdbError):
    """An input file that cannot be used."""

    def __init__(self, name: str, cause: str, remedy: str = "Get a fresh copy of the file, or leave it out.") -> None:
        super().__init__(f"{name}: {cause.rstrip('.')}. {remedy}")


class BusyError(RecdbError):
    """Another process has the database open."""
