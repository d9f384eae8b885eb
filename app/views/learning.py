"""The pages of the course that need no sentence."""

from ..components.mount import slot


def lessons() -> None:
    slot("problem", "contents")


def hand() -> None:
    slot("problem", "numbers", "working")


def train() -> None:
    slot("problem", "settings", "player", "curves", "example")
