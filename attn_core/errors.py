"""The one exception for whatever a user can get wrong."""


class InputError(ValueError):
    """Names the cause and the cure. `str(error)` is English; `zh` says the same in Chinese."""

    def __init__(self, message: str, zh: str | None = None) -> None:
        super().__init__(message)
        self.zh = zh or message


def quoted(value: object, limit: int = 60) -> str:
    """A user's value as it should appear inside a message: in quotes, and never overlong."""
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 1] + "…"
