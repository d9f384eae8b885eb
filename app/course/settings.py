"""What a step's `settings` may hold on each page, as docs/reference/app.md lists it."""

import re

from attn_core.assets import BUNDLED
from attn_core.tables.charsets import ENCODINGS
from attn_core.training.toy.tasks import TASKS

from .facts import CHOICES

SWITCH, NUMBER, ANY = "0|1", r"\d+", ""  # else a value's pattern is its choices, with bars between
_HEAD = rf"{NUMBER}|mean"
_DECIMAL = r"-?\d*\.?\d+"
_TEMPERATURE = "0.1|0.25|0.5|0.75|1|1.5|2|4|10"


def _models(task: str = "") -> str:
    return "|".join([*(name for name in BUNDLED if task in ("", BUNDLED[name])), "own", "other"])


def _all(names: str, values: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), values)


def _places(*prefixes: str) -> dict[str, str]:
    return {f"{each}layer": NUMBER for each in prefixes} | {
        f"{each}head": _HEAD for each in prefixes
    }


_OF_A_PANEL = {
    **_all("mask painted boost boosted hide layers heads single", ANY),
    "model": _models(),
    "strength": "0.01|0.1|0.25|0.5|2|4|8|16|100",
    **_all("confine unpool positions keys queries pooling", SWITCH),
    "hard": "even|soft|sparsemax|top_k|argmax|draw",
    **_all("seed top", NUMBER),
    "temperature": _TEMPERATURE,
    "mode": "global|local-m|local-p",
}
_EVERYWHERE = {
    **_all("own tokenizer labels other other_tokenizer other_labels pair picture", ANY),
    **_all("file file_separator file_sheet file_text file_label file_pair", ANY),
    **_all("file_header file_sentence", NUMBER),
    "file_encoding": "|".join(ENCODINGS),
    "example": SWITCH,
    "lang": "en|zh",
}
_OF_A_SENTENCE = {
    **_EVERYWHERE,
    **_all("text target", ANY),
    **_all("new from to", NUMBER),
    "unit": "pieces|words",
    "neutral": SWITCH,
    "direction": "auto|zh-en|en-zh",
}
_HARDNESS = {"hard": "argmax|draw", "seed": NUMBER, "temperature": _TEMPERATURE}
_EXPERIMENT = {"experiment": "fact|names|sinks"}
_CALCULATOR = _all(
    "cache_layers cache_heads cache_key_heads cache_head_width cache_tokens cache_number_bytes",
    NUMBER,
)
_WITH_HEADS = "transformer-classifier|transformer-translator|rotary-decoder|own|other"

SETTINGS: dict[str, dict[str, str]] = {
    "overview": {
        **_OF_A_SENTENCE,
        **_places("encoder_", "decoder_", "cross_"),
        "model": _models("classification"),
    },
    "compare": {
        **_OF_A_SENTENCE,
        **_EXPERIMENT,
        **_places(""),
        **_all("difference fixed", SWITCH),
        **_all("pad links sweep window", NUMBER),
        "lesson": "masks|paint|hide|padding|future|hard|models",
        "brush": "cut|boost",
        "model": _models(),
        "map": "encoder|decoder|cross|pooling",
        "panels": "2|3|4",
        **{f"{name}{at}": values for name, values in _OF_A_PANEL.items() for at in "1234"},
    },
    "steps": {
        **_OF_A_SENTENCE,
        **_all("layer head row column", NUMBER),
        "path": "|".join([*CHOICES["steps"]["path"], "own-encoder", "own-decoder", "own-cross"]),
        "stage": "|".join([*CHOICES["steps"]["stage"], "own_qkv", "own_scores", "own_mask"]),
        "follow": ANY,
        "positions": SWITCH,
    },
    "hand": {
        **_EVERYWHERE,
        **{f"{name}{row}{at}": _DECIMAL for name in "qkv" for row in "123" for at in "12"},
        **_CALCULATOR,
        **_all("scale cached", SWITCH),
        **_all("query_at key_at both step tile top", NUMBER),
        "cut": ANY,
        "topic": "|".join(["basics", *CHOICES["hand"]["topic"]]),
        "key_heads": "4|2|1",
        "tile_size": "1|2|4|8",
        "hard": "|".join(CHOICES["hand"]["rule"]),
        "temperature": _TEMPERATURE,
        "slope": "0|0.125|0.25|0.5|1|2",
    },
    "decoder": {
        **_OF_A_SENTENCE,
        **_CALCULATOR,
        **_all("layer head shift row step budget", NUMBER),
        "view": "|".join(CHOICES["decoder"]["view"]),
        "model": "rotary-decoder|own|other",
        "stretch": "0|0.25|0.5|0.75|1|1.5|2|3|4|8",
    },
    "train": {
        **_EVERYWHERE,
        **_all("seed steps at", NUMBER),
        **_all("digits head runs", ANY),
        "task": "|".join(TASKS),
        "twin": SWITCH,
    },
    "classify": {
        **_OF_A_SENTENCE,
        **_HARDNESS,
        **_places("", "edit_"),
        **_all("explain positions", SWITCH),
        **_all("class edit", ANY),
        "model": _models("classification"),
    },
    "translate": {
        **_OF_A_SENTENCE,
        **_HARDNESS,
        **_places("decoder_", "cross_"),
        "view": "|".join(CHOICES["translate"]["view"]),
        "step": NUMBER,
        "model": _models("translation"),
    },
    "pictures": {
        **_EVERYWHERE,
        **_places(""),
        **_all("hide boost mask class", ANY),
        **_all("patch radius", NUMBER),
        **_all("explain grey", SWITCH),
        "model": "own|other",
        "brush": "hide|boost",
        "size": "1|3",
        "strength": _OF_A_PANEL["strength"],
    },
    "heads": {
        **_OF_A_SENTENCE,
        **_EXPERIMENT,
        **_places(""),
        **_all("hide_special vectors effects average", SWITCH),
        **_all("mute method against metric", ANY),
        **_all("row column", NUMBER),
        "model": _WITH_HEADS,
        "versus": f"{_WITH_HEADS}|none",
        "map": "encoder|decoder|cross",
        "click": "open|mute",
        "summary": "weights|rollout|norms",
        "form": "map|lines",
        "at": "all|last",
    },
}


def takes(values: str, value: str) -> bool:
    return values == ANY or re.fullmatch(values, value) is not None


def choices(values: str) -> str:
    """For a message."""
    return values.replace(_DECIMAL, "1|-0.5|…").replace(NUMBER, "0|1|2|…").replace("|", ", ")
