"""Which patches a picture's class rests on. A patch is taken away by hiding it in every layer."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from .. import masks
from ..assets import VIT
from ..errors import InputError, one_of
from ..intervention import Intervention
from ..models.base import Model
from ..models.explainable import Seeing
from ..picture import open_picture
from ..text.chat import Input
from ..text.tokens import Box
from ..trace import Trace
from ..trace.overlays import patches_in
from .summaries import rollout

METHODS = ("attention", "rollout", "relevance")
_AT_ONCE = 2  # runs in a batch. Each holds all its weights


def relevance(layers: Sequence[tuple[Tensor, Tensor]]) -> Tensor:
    """R ← R + mean over heads((∇α ⊙ α)⁺) · R, from R = I (Chefer et al. 2021).

    Each layer gives its weights α (H, T, T), and the gradient of one class's logit by them.
    """
    relevant = torch.eye(layers[0][0].shape[-1], device=layers[0][0].device)
    for weights, gradient in layers:
        relevant = relevant + (gradient * weights).clamp(min=0).mean(dim=0) @ relevant
    return relevant


def patch_table(trace: Trace, scores: np.ndarray) -> pd.DataFrame:
    """`token` is a patch's position, as masks count it."""
    _, picture, patches = patches_in(trace)
    rows, columns = np.divmod(np.arange(len(scores)), patches.columns)
    frame = pd.DataFrame(
        {"token": patches.positions, "score": scores, "row": rows, "column": columns}
    )
    frame[list(Box._fields)] = [token.box for token in patches.tokens()]
    frame.attrs = {"picture": picture, "patches": patches}
    return frame


class PatchDecision:
    """One output for one picture and label, and what it becomes with some patches hidden."""

    methods = METHODS

    def __init__(
        self, model: Model, picture: Input, label: str | None = None, **options: Any
    ) -> None:
        if not (isinstance(model, Seeing) and model.can_predict):
            raise InputError(
                f"{model.name} gives no class to explain. Use a trained classifier, such as "
                f"{VIT}, or draw its attention with ac.plot.overlay.",
                f"{model.name} 不给出可供解释的类别。请使用训练过的分类器，"
                f"例如 {VIT}；或用 ac.plot.overlay 画出它的注意力。",
            )
        self.model, self.classifier = model, model
        self.trace = model.run(picture := open_picture(picture), **options)
        self.source, self.change = model.read(picture), self.trace.intervention
        prediction, self.patches = self.trace.prediction, patches_in(self.trace)[2]
        label = prediction.label if label is None else label
        self.column = 0 if label is None else model.choice(label)
        self.label = None if label is None else model.labels[self.column]
        self.words = list(self.patches.tokens())  # as a text's decision calls its parts
        self._known: dict[frozenset[int], float] = {}
        self.output = float(self.without([()])[0])

    def scores(self, method: str) -> np.ndarray:
        """From the class token's row."""
        weights = self.trace["encoder"].weights
        if one_of("method", method, METHODS) == "relevance":
            layers = self.classifier.weight_gradients(self.source, self.change, self.column)
            table = relevance(layers).cpu().numpy()
        else:
            table = rollout(weights) if method == "rollout" else weights[-1].mean(axis=0)
        return table[0, self.patches.first :].astype(float)

    def without(
        self, removals: Sequence[Collection[int]], progress: Callable[[float], object] | None = None
    ) -> np.ndarray:
        """The output with each set of patches hidden. Each set runs only once."""
        wanted = [frozenset(map(int, patches)) for patches in removals]
        new = list(dict.fromkeys(patches for patches in wanted if patches not in self._known))
        for start in range(0, len(new), _AT_ONCE):
            batch = new[start : start + _AT_ONCE]
            outputs = self.classifier.outputs_under(self.source, list(map(self._hiding, batch)))
            self._known.update(zip(batch, outputs[:, self.column].tolist(), strict=True))
            if progress:
                progress((start + len(batch)) / len(new))
        return np.array([self._known[patches] for patches in wanted])

    def _hiding(self, patches: Collection[int]) -> Intervention:
        if not patches:
            return self.change
        mask = masks.own & masks.hide(sorted(self.patches.first + at for at in patches))
        return Intervention(edits=self.change.edits + self.model.intervention(mask=mask).edits)
