"""Measure the shipped weights on the test splits, freely and under each restriction."""

import hashlib
import logging
from pathlib import Path
from typing import Any

from ..assets import model_folder
from ..models.bundled.classifier import Classifier
from ..models.bundled.folder import WEIGHTS, load_folder
from ..models.bundled.translator import Translator
from ..text.language import DIRECTIONS
from ..training import baselines
from ..training.metrics import accuracy, scored
from . import corpora
from .metrics import bleu, calibration_error, chrf, nearest_sentence_bleu
from .translators.aligned_words import peaks
from .translators.transformer import ALIGNING_HEAD, ALIGNING_LAYER

log = logging.getLogger(__name__)


def _softness(map_name: str) -> dict[str, dict[str, Any]]:
    return {"soft": {}, "hard": {"hard": [map_name]}, "draw": {"hard": [map_name], "seed": 0}}


_ENCODER_MASKS = {
    "causal": {"mask": {"encoder": "own & causal"}},
    "window": {"mask": {"encoder": "own & window(2)"}},
}
# Spelled as the pages spell them, since a page quotes the row whose options equal its own.
RESTRICTIONS = {
    "transformer-classifier": _softness("encoder") | _ENCODER_MASKS,
    "bilstm-classifier": _softness("pooling"),
    "transformer-translator": _softness("cross") | _ENCODER_MASKS,
    "luong-translator": _softness("cross")
    | {mode: {"mode": mode} for mode in ("local-m", "local-p")},
}
TAUGHT_TO_ALIGN = {"transformer-translator": (ALIGNING_LAYER, ALIGNING_HEAD)}


def weights_digest(name: str) -> str:
    return hashlib.sha256((model_folder(name) / WEIGHTS).read_bytes()).hexdigest()


def measure(name: str, data: Path) -> dict[str, Any]:
    """One model's entry in measurements.json."""
    model = load_folder(model_folder(name))
    entry: dict[str, Any] = {"weights_sha256": weights_digest(name), "costs": {}}
    if isinstance(model, Classifier):
        sentiment = corpora.sentiment(data)
        entry["baseline"] = {
            language: baselines.BagOfWords(splits["train"]).accuracy(splits["test"])
            for language, splits in sentiment.items()
        }
        if model.neutral_form:
            entry["neutral"] = _three_classes(model.neutral_form, data)
    else:
        pairs, unfamiliar = corpora.translation(data), corpora.stsb(data, "test")
        entry["chrf"] = _rounded({way: chrf(model, unfamiliar, way) for way in DIRECTIONS})
        opinions = corpora.opinions("test")
        entry["opinions"] = _rounded({way: chrf(model, opinions, way) for way in DIRECTIONS})
        entry["alignment"] = _alignment(model, TAUGHT_TO_ALIGN.get(name))
        entry["baseline"] = {
            way: nearest_sentence_bleu(pairs["train"], pairs["test"], way) for way in DIRECTIONS
        }
    for restriction, options in RESTRICTIONS[name].items():
        if isinstance(model, Classifier):
            runs = {
                language: scored(model, splits["test"], **options)
                for language, splits in sentiment.items()
            }
            scores = {language: accuracy(*run) for language, run in runs.items()}
            if not options:
                entry["calibration_error"] = _rounded(
                    {language: calibration_error(*run) for language, run in runs.items()}
                )
        else:
            scores = {way: bleu(model, pairs["test"], way, **options) for way in DIRECTIONS}
        entry["costs"][restriction] = {"options": options, "scores": _rounded(scores)}
        log.info("%s, %s: %s", name, restriction, _rounded(scores))
    return entry | {"baseline": _rounded(entry["baseline"])}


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


def _three_classes(model: Classifier, data: Path) -> dict[str, dict[str, float]]:
    sets = corpora.three_classes(data)
    runs = {name: scored(model, splits["test"]) for name, splits in sets.items()}
    found = {
        "scores": {name: accuracy(*run) for name, run in runs.items()},
        "baseline": {
            name: baselines.BagOfWords(splits["train"]).accuracy(splits["test"])
            for name, splits in sets.items()
        },
        "calibration_error": {name: calibration_error(*run) for name, run in runs.items()},
    }
    return {name: _rounded(scores) for name, scores in found.items()}


def _rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(score, 2) for name, score in scores.items()}
