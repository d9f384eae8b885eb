"""The page of a saved trace."""

from ..components.mount import slot


def view() -> None:
    slot("about", "problem", "heads")
