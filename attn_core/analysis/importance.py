"""Which words a prediction rests on, by four methods that need not agree."""

import warnings
from collections.abc import Callable, Collection, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
import torch

from ..errors import InputError, one_of
from ..models.base import Model
from ..text.chat import Input, Prompt, split_pictures
from ..trace import main_map
from .answers import UNITS, Answer, typed_units
from .patches import PatchDecision, patch_table
from .summaries import read_rows, rollout
from .sweep import about_run

METHODS = ("attention", "rollout", "leave-one-out", "integrated-gradients")
# Integrated gradients must add up to the change in output within this, in probability or score.
TOLERANCE = 0.01
_STEPS = (16, 48, 144, 432)  # tried in turn until they do
_GRADIENT_TOKENS = 1024  # in one batch


def importance(
    model: Model,
    text: Input,
    method: str | None = None,
    *,
    label: str | None = None,
    pair: str | None = None,
    unit: str = "word",
    target: str | None = None,
    max_new_tokens: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """A row for each word or sentence: word, start, end, score. See docs/explanations.md

    For a picture it has a row for each patch: token, score, and where the patch lies.

    Signed scores are positive where it supports `label`, by default the predicted one. A model
    that writes is asked about its answer instead: `target`, or else its own. `options` are the
    interventions of `run`, and hold in every pass.
    """
    one_of("unit", unit, tuple(UNITS))
    model.check(target=target, max_new_tokens=max_new_tokens)
    if not model.can_read_text:
        model.check(pair=pair)
        decision = PatchDecision(model, text, label, **options)
        method = method or "relevance"
        return as_table(decision, method, decision.scores(method))
    text = cast(Prompt, text)
    subject: Answer | Decision
    next_token = model.can_continue and (unit, target, max_new_tokens) == ("word", None, None)
    next_token = next_token and not split_pictures(text)[1]
    if model.can_answer and not next_token:
        if label is not None:
            raise InputError(
                "label is for a class or a next token. Give the answer as target.",
                "label 用于类别或下一个词元。请用 target 给出回答。",
            )
        subject = Answer(model, text, target, max_new_tokens, unit, pair, **options)
    else:
        subject = Decision(model, text, label, pair, unit, **options)
    if (source := subject.trace.source).cut:
        warnings.warn(
            f"Only the first {source.characters_read:,} characters were read. "
            "Open the model with a higher max_tokens, if it has the positions.",
            stacklevel=2,
        )
    method = method or ("attention" if isinstance(subject, Answer) else "leave-one-out")
    if method == "leave-one-out" and subject.change.needs_picture:
        raise InputError(
            "leave-one-out deletes each patch in turn, which leaves box and near no whole grid. "
            "Leave them out, or use another method.",
            "逐个删除图块之后，box 和 near 就没有完整的网格可用了。请去掉它们，或改用别的方法。",
        )
    if method == "leave-one-out" and subject.change.names_positions:
        raise InputError(
            "leave-one-out deletes each word in turn, so numbered positions would slide onto other "
            'words. Name the word, as in hide("not"), or use another method.',
            "逐词删除会依次去掉每个词，按编号指定的位置就会落到别的词上。"
            '请直接写出这个词，例如 hide("不")，或改用别的方法。',
        )
    return as_table(subject, method, subject.scores(method))


def as_table(
    subject: "Answer | Decision | PatchDecision", method: str, scores: np.ndarray
) -> pd.DataFrame:
    """With what its figure needs to know."""
    if subject.trace.picture:
        frame = patch_table(subject.trace, scores)
    else:
        rows = [(word.label, word.start, word.end) for word in subject.words]
        frame = pd.DataFrame(rows, columns=["word", "start", "end"]).assign(score=scores)
    frame.attrs |= about_run(subject.trace) | {"method": method, "text": subject.source.axis.text}
    if isinstance(subject, Answer):
        frame.attrs["answer"] = subject.text
    else:
        frame.attrs |= {"label": subject.label, "output": subject.output}
    return frame


class Decision:
    """One output for one text and label, and what it becomes without some words."""

    def __init__(
        self,
        model: Model,
        text: Prompt,
        label: str | None = None,
        pair: str | None = None,
        unit: str = "word",
        **options: Any,
    ) -> None:
        self.change = model.intervention(**options)
        self.trace = model.run(text, pair=pair, **options)
        prediction = self.trace.prediction
        if (classifier := model.explainable(prediction, label)) is None:
            raise InputError(
                f"{model.name} gives no class, score or next token to explain. "
                "Use a trained classifier or language model.",
                f"{model.name} 不给出可供解释的类别、得分或下一个词元。"
                "请使用训练过的分类器或语言模型。",
            )
        self.model, self.classifier, labels = model, classifier, classifier.labels
        label = labels[0] if model.can_continue else label
        self.label = prediction.label if label is None else one_of("label", label, labels)
        self.column = 0 if self.label is None else labels.index(self.label)
        self.source = model.read(text, pair)
        self.words, self.pieces = typed_units(self.source.axis, unit)
        self._known: dict[frozenset[int], float] = {}
        self.output = float(self.without([()])[0])

    @property
    def methods(self) -> tuple[str, ...]:
        """Those that this model allows."""
        maps = self.model.maps
        unfit = {"rollout": main_map(maps) == "pooling", "integrated-gradients": "cross" in maps}
        return tuple(method for method in METHODS if not unfit.get(method))

    def scores(self, method: str) -> np.ndarray:
        if one_of("method", method, self.methods) == "leave-one-out":
            return self.output - self.without([[word] for word in range(len(self.words))])
        per_token = (
            self._integrated_gradients()
            if method == "integrated-gradients"
            else self._attention(method == "rollout")
        )
        return np.array([per_token[pieces].sum() for pieces in self.pieces], dtype=float)

    def without(
        self, removals: Sequence[Collection[int]], progress: Callable[[float], object] | None = None
    ) -> np.ndarray:
        """The output with each set of words deleted. Each set runs only once."""
        wanted = [frozenset(map(int, words)) for words in removals]
        new = list(dict.fromkeys(words for words in wanted if words not in self._known))
        sources, positions = [], range(len(self.source.ids))
        for words in new:
            gone = {position for word in words for position in self.pieces[word]}
            sources.append(self.source.only([i for i in positions if i not in gone]))
        outputs = self.classifier.outputs(sources, self.change)[:, self.column]
        self._known.update(zip(new, outputs.tolist(), strict=True))
        if progress:
            progress(1.0)
        return np.array([self._known[words] for words in wanted])

    def _integrated_gradients(self) -> np.ndarray:
        """A score for each token, from a baseline where the words' embeddings are 0."""
        from captum.attr import IntegratedGradients  # slow to import, and seldom needed

        embedded = self.classifier.embed(self.source).detach()[None]
        special = torch.tensor([not token.typed for token in self.source.axis.tokens])
        baseline = embedded * special.to(embedded)[:, None]

        def forward(points: torch.Tensor) -> torch.Tensor:
            return self.classifier.outputs_from(points, self.source, self.change)[:, self.column]

        start = forward(baseline).item()
        batch = max(1, _GRADIENT_TOKENS // len(special))
        for steps in _STEPS:
            found = IntegratedGradients(forward).attribute(
                embedded, baseline, n_steps=steps, internal_batch_size=batch
            )
            scores = found[0].sum(dim=-1).detach().cpu().numpy()
            if abs(scores.sum() - (self.output - start)) <= TOLERANCE:
                return scores
        raise InputError(
            f"Integrated gradients did not converge on this text in {_STEPS[-1]} steps. "
            "Use leave-one-out.",
            f"积分梯度在这段文本上经过 {_STEPS[-1]} 步仍未收敛。请改用逐词删除。",
        )

    def _attention(self, rolled: bool) -> np.ndarray:
        """What each token gets, in the last layer, from the rows that the classifier reads."""
        name = main_map(self.model.maps)
        weights, layers = self.trace[name].weights, self.trace[name].layers
        table = rollout(weights[layers]) if rolled else weights[layers[-1]].mean(axis=0)
        return read_rows(table, name, self.model.reads_first_token)
