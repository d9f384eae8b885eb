"""Measure the shipped weights on the test splits, freely and under each restriction."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..assets import BUNDLED, model_folder
from ..intervention.edits import KEEPS
from ..models.bundled.classifier import Classifier
from ..models.bundled.folder import load_folder
from ..models.bundled.translator import Translator
from ..text.language import DIRECTIONS
from ..training.baselines import BagOfWords
from ..training.metrics import accuracy, scored
from . import corpora, decoder
from .metrics import bleu, calibration_error, chrf, nearest_sentence_bleu
from .translators.aligned_words import peaks
from .translators.transformer import ALIGNING_HEAD, ALIGNING_LAYER

log = logging.getLogger(__name__)

Scores = dict[str, float]  # by data set or by direction


def _softness(map_name: str) -> dict[str, dict[str, Any]]:
    return {"soft": {}, "hard": {"hard": [map_name]}, "draw": {"hard": [map_name], "seed": 0}}


_ENCODER_MASKS = {
    "causal": {"mask": {"encoder": "own & causal"}},
    "window": {"mask": {"encoder": "own & window(2)"}},
}
# Spelled as the pages spell them, since a page quotes the row whose options equal its own.
RESTRICTIONS: dict[str, dict[str, dict[str, Any]]] = {
    "transformer-classifier": _softness("encoder") | _ENCODER_MASKS,
    "bilstm-classifier": _softness("pooling"),
    "transformer-translator": _softness("cross") | _ENCODER_MASKS,
    "luong-translator": _softness("cross")
    | {mode: {"mode": mode} for mode in ("local-m", "local-p")},
    "rotary-decoder": {
        "soft": {},
        "shifted": {"shift": 1000},
        "stretched": {"stretch": 2},
        "unturned": {"stretch": 0},
        **{keep: {"budget": 16, "keep": keep} for keep in KEEPS},
    },
}
TAUGHT_TO_ALIGN = {"transformer-translator": (ALIGNING_LAYER, ALIGNING_HEAD)}


def weights_digest(name: str) -> str:
    (weights,) = model_folder(name).glob("*.safetensors")
    return hashlib.sha256(weights.read_bytes()).hexdigest()


def measure(name: str, data: Path) -> dict[str, Any]:
    """One model's entry in measurements.json."""
    entry: dict[str, Any] = {"weights_sha256": weights_digest(name), "costs": {}}
    if BUNDLED[name] == "language-model":
        return entry | decoder.figures(name, data, RESTRICTIONS[name])
    model = load_folder(model_folder(name))
    if isinstance(model, Classifier):
        sentiment = corpora.sentiment(data)
        entry["baseline"] = _baselines(sentiment)
        if model.neutral_form:
            sets = corpora.three_classes(data)
            scores, errors = _tested(model.neutral_form, sets)
            entry["neutral"] = {
                "scores": scores,
                "baseline": _baselines(sets),
                "calibration_error": errors,
            }
    else:
        pairs = corpora.translation(data)
        entry["chrf"] = _both_ways(chrf, model, corpora.stsb(data, "test"))
        entry["opinions"] = _both_ways(chrf, model, corpora.opinions("test"))
        entry["alignment"] = _alignment(model, TAUGHT_TO_ALIGN.get(name))
        entry["baseline"] = _both_ways(nearest_sentence_bleu, pairs["train"], pairs["test"])
    for restriction, options in RESTRICTIONS[name].items():
        if isinstance(model, Classifier):
            scores, errors = _tested(model, sentiment, **options)
            if not options:
                entry["calibration_error"] = errors
        else:
            scores = _both_ways(bleu, model, pairs["test"], **options)
        entry["costs"][restriction] = {"options": options, "scores": scores}
        log.info("%s, %s: %s", name, restriction, scores)
    return entry


def _alignment(model: Translator, taught: tuple[int, int] | None) -> dict[str, Any]:
    """For each layer and head of the cross map, the % of rows that peak on the right word."""
    right, first = peaks(model, "test")
    return {
        "taught": taught,
        "words": len(right),
        "first_words": int(first.sum()),
        "shares": (100 * right.mean(axis=0)).round(1).tolist(),
        "first_shares": (100 * right[first].mean(axis=0)).round(1).tolist(),
    }


def _tested(model: Classifier, sets: corpora.Sets, **options: Any) -> tuple[Scores, Scores]:
    """The accuracies, and the calibration errors."""
    scores, errors = {}, {}
    for name, splits in sets.items():
        run = scored(model, splits["test"], **options)
        scores[name], errors[name] = round(accuracy(*run), 2), round(calibration_error(*run), 2)
    return scores, errors


def _baselines(sets: corpora.Sets) -> Scores:
    return {
        name: round(BagOfWords(splits["train"]).accuracy(splits["test"]), 2)
        for name, splits in sets.items()
    }


def _both_ways(metric: Callable[..., float], *arguments: Any, **options: Any) -> Scores:
    return {way: round(metric(*arguments, way, **options), 2) for way in DIRECTIONS}
