"""What a model can do, by name, so that no caller works it out from flags."""

from collections.abc import Mapping
from typing import ClassVar, Literal

from .networks.interfaces import MapSize

Task = Literal[
    "classification",
    "translation",
    "text-to-text",
    "language-model",
    "fill-mask",
    "question-answering",
    "tagging",
    "encoding",
    "picture-classification",
    "picture-encoding",
]


class Capabilities:
    task: ClassVar[Task]
    takes: ClassVar[tuple[str, ...]] = ()  # of target, pair, direction, max_new_tokens and draft
    maps: Mapping[str, MapSize]
    read_only: bool
    untrained_head: bool

    @property
    def can_intervene(self) -> bool:
        """Masks and the other edits reach its attention."""
        return not self.read_only

    @property
    def can_drop_positions(self) -> bool:
        """Its encoder takes `positions=False`."""
        return False

    @property
    def can_turn(self) -> bool:
        """It has rotary positions, which `shift`, `stretch` and `positions=False` change."""
        return False

    @property
    def can_predict(self) -> bool:
        """It gives an answer beside its maps."""
        return not self.task.endswith("encoding") and not self.untrained_head

    @property
    def can_read_text(self) -> bool:
        return not self.task.startswith("picture")

    @property
    def can_see(self) -> bool:
        """It reads a picture: alone, or in a chat if it reads text too."""
        return not self.can_read_text

    @property
    def can_explain(self) -> bool:
        """It gives a class or a score, which can be traced to words."""
        return self.task == "classification" and self.can_predict

    @property
    def can_classify(self) -> bool:
        """It gives one of several labels."""
        return self.can_explain and len(getattr(self, "labels", ())) > 1

    @property
    def offers_neutral(self) -> bool:
        """`with_neutral` gives its form with negative, neutral and positive."""
        return False

    @property
    def can_rewrite(self) -> bool:
        """It writes a second text from the first, such as a translation, or reads a `target`."""
        return self.task in ("translation", "text-to-text")

    @property
    def can_continue(self) -> bool:
        """It writes on after the text, for `max_new_tokens`."""
        return self.task == "language-model"

    @property
    def can_chat(self) -> bool:
        """It has a chat template, and so reads messages."""
        return False

    @property
    def can_answer(self) -> bool:
        """It writes an answer to a prompt, which can be traced to the prompt's sentences."""
        return self.task in ("language-model", "text-to-text") and self.can_predict

    @property
    def needs_passage(self) -> bool:
        """Its text is a question, and `pair` the passage in which it finds the answer."""
        return self.task == "question-answering"

    @property
    def can_show_decoding(self) -> bool:
        """It chooses a token at each row of a decoder's map."""
        return "decoder" in self.maps and "target" in self.takes and self.can_predict

    @property
    def can_choose_direction(self) -> bool:
        return "direction" in self.takes

    @property
    def can_judge_pairs(self) -> bool:
        """A second text, `pair`, is an ordinary input for it."""
        return "pair" in self.takes and self.task in (
            "classification",
            "question-answering",
            "encoding",
        )
