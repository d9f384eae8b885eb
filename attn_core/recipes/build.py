"""From a recipe to a finished model folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from ..models.bundled.classifier import Classifier
from ..models.bundled.folder import load_folder, save_config, save_model
from ..models.bundled.translator import Translator
from ..training import focus
from ..training.metrics import best_calibration, scored
from . import corpora
from .classifiers import stages
from .decoder import rotary_decoder
from .translators.aligned_words import aligning_head
from .translators.confidence import unsure_below
from .translators.luong import luong_translator
from .translators.transformer import transformer_translator

RECIPES: dict[str, Callable[..., Classifier | Translator]] = {
    "transformer-classifier": stages.transformer_classifier,
    "bilstm-classifier": stages.bilstm_classifier,
    "transformer-translator": transformer_translator,
    "luong-translator": luong_translator,
}
FOCUS_SENTENCES = 150  # in each language
FOCUS_CHARACTERS = {"en": 100, "zh": 30}  # as long as what people type


def build(name: str, data: Path, work: Path, **options: Any) -> Path:
    """Train, or go on from the checkpoints in `work`. Returns the model's folder, inside `work`."""
    work.mkdir(parents=True, exist_ok=True)
    folder = work / name
    torch.manual_seed(0)  # for the starting weights
    if name == "rotary-decoder":  # it is stored as a Llama is, and has nothing to fit on dev
        rotary_decoder(data, work, folder, **options)
        return folder
    save_model(RECIPES[name](data, work, **options), folder)
    finish(folder, data)
    return folder


def finish(folder: Path, data: Path) -> None:
    """Fit what the config holds on dev, to the weights as they are stored."""
    model = load_folder(folder)
    if isinstance(model, Classifier):
        reviews = corpora.sentiment(data)
        _calibrate(model, reviews)
        if model.neutral_form:
            _calibrate(model.neutral_form, corpora.three_classes(data))
        texts: list[str] = []
        for language, splits in reviews.items():
            short = [r.text for r in splits["dev"] if len(r.text) <= FOCUS_CHARACTERS[language]]
            texts += corpora.spread(short, FOCUS_SENTENCES)
    else:
        pairs = corpora.translation(data)
        some = corpora.spread(pairs["dev"], FOCUS_SENTENCES)
        harder = corpora.spread(corpora.stsb(data, "dev"), FOCUS_SENTENCES)
        model.unsure_below = unsure_below(model, [*some, *harder])
        texts = [text for pair in some for text in pair]
        if model.maps["cross"] != (1, 1):
            model.focus["cross"] = aligning_head(model)
    for name in ("encoder", "decoder"):
        if name in model.maps:
            model.focus[name] = focus.telling_head(model, name, texts)
    save_config(model, folder)


def _calibrate(model: Classifier, sets: corpora.Sets) -> None:
    model.calibration = 1.0
    model.calibration = best_calibration(*(scored(model, each["dev"]) for each in sets.values()))
