"""From a recipe to a finished model folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from ...models.bundled.classifier import Classifier
from ...models.bundled.folder import load_folder, save_config, save_model
from ...models.bundled.translator import Translator
from .. import corpora, focus
from ..metrics import best_calibration, scored
from . import classifiers, translators

RECIPES: dict[str, Callable[..., Classifier | Translator]] = {
    "transformer-classifier": classifiers.transformer_classifier,
    "bilstm-classifier": classifiers.bilstm_classifier,
    "transformer-translator": translators.transformer_translator,
    "luong-translator": translators.luong_translator,
}
FOCUS_SENTENCES = 150  # in each language
FOCUS_CHARACTERS = {"en": 100, "zh": 30}  # as long as what people type


def build(name: str, data: Path, work: Path, **options: Any) -> Path:
    """Train, or go on from the checkpoint in `work`. Returns the model's folder, inside `work`."""
    work.mkdir(parents=True, exist_ok=True)
    folder = work / name
    torch.manual_seed(0)  # for the starting weights
    save_model(RECIPES[name](data, work, **options), folder)
    finish(folder, data)
    return folder


def finish(folder: Path, data: Path) -> None:
    """Fit the calibration and the focus on dev, to the weights as they are stored."""
    model = load_folder(folder)
    if isinstance(model, Classifier):
        dev = {language: splits["dev"] for language, splits in corpora.sentiment(data).items()}
        model.calibration = 1.0
        model.calibration = best_calibration(*(scored(model, rows) for rows in dev.values()))
        texts = []
        for language, rows in dev.items():
            short = [row.text for row in rows if len(row.text) <= FOCUS_CHARACTERS[language]]
            texts += _spread(short)
    else:
        pairs = corpora.translation(data)
        texts = [text for pair in _spread(pairs["dev"]) for text in pair]
        if model.maps["cross"] != (1, 1):
            model.focus["cross"] = focus.aligning_head(model, pairs["train"], pairs["dev"])
    for name in ("encoder", "decoder"):
        if name in model.maps:
            model.focus[name] = focus.telling_head(model, name, texts)
    save_config(model, folder)


def _spread(rows: list[Any]) -> list[Any]:
    return rows[:: max(1, len(rows) // FOCUS_SENTENCES)]
