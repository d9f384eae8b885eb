"""The classifiers side by side."""

from ..components.mount import slot, title
from ..strings import t
from .sentence import sentence_row


def view() -> None:
    title(t("classify.title"), t("classify.subtitle"))
    sentence_row()
    slot("settings", "models", "why", "what-if")
