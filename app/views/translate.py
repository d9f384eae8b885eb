"""A translation, token by token."""

from ..components.mount import slot
from .sentence import sentence_row


def view() -> None:
    sentence_row()
    slot("settings", "translation")
