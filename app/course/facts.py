"""What a lesson can check or quote on each page. docs/lessons.md explains each name."""

import math
from typing import Any, Literal

from attn_core.intervention.edits import KEEPS
from attn_core.training.toy.tasks import STEPS

Kind = Literal["share", "points", "number", "flag", "word", "label"]  # a share is from 0 to 100


def _named(**names: str) -> dict[str, Any]:
    return {name: kind for kind, listed in names.items() for name in listed.split()}


FACTS: dict[str, dict[str, Kind]] = {
    "overview": _named(label="label", share="probability top_share row_sum", word="top_word"),
    "compare": _named(
        label="label first_label",
        share="probability first_probability largest_weight first_largest_weight "
        "padding_weight cut_share",
        points="change",
        number="hidden_words hidden_rank padding_tokens longest_link",
        flag="flipped hard translation_changed other_cuts unpooled window",
        word="hidden top_words translation first_translation",
    ),
    "steps": _named(word="path stage", number="rows columns"),
    "hand": _named(
        share=" ".join(f"weight_{row}{column}" for row in "123" for column in "123"),
        number=" ".join(f"output_{row}{column}" for row in "123" for column in "12"),
        flag="scaled masked sees_future sees_past q_changed k_changed v_changed",
        word="looks_ahead seen_ahead",
    )
    | _named(  # in its later topics
        share="top_share",
        number="query_position key_position distance score moved_by "
        "step step_keys step_scores keys_with keys_without "
        "key_heads group bytes different_maps calculator_bytes calculator_mib "
        "tile tiles tile_size maximum output plain_output "
        "temperature slope zeros kept top_distance",
        flag="both_moved cached finished same rescaled",
        word="topic rule top_word",
    ),
    "decoder": _named(
        share="first_share even_share",
        number="shift stretch perplexity plain_perplexity perplexity_ratio "
        "step keys bytes token_bytes keys_with keys_without typed_bytes budget tokens dropped "
        "full_perplexity newest_perplexity first_perplexity attended_perplexity",
        flag="same_as_unchanged same_continuation finished same sink",
        word="view best_keep",
    ),
    "train": _named(
        number="steps loss twin_loss", share="accuracy best_accuracy twin_accuracy", flag="twin"
    ),
    "classify": _named(
        label="label",
        share="top_share",
        points="edit_change",
        number="words",
        flag="reordered explained",
        word="top_word attended_word needed_word",
    ),
    "translate": _named(
        word="view produced looks_at looked_at",
        number="jump layer head words",
        share="agreement",
        flag="local_differs one_head taught",
    ),
    "pictures": _named(
        share="near_share even_near_share first_probability first_class_left hidden_share",
        number="patches hidden_patches radius",
        flag="patch_looks flipped boosted window_flipped explained",
        word="first_class painted_class window_class",
    ),
    "heads": _named(
        number="layer head heads key_head key_heads group",
        share="previous next self",
        flag="one_head",
    ),
}

# What the facts can be with the bundled models, so that a check that can never pass is reported.
LABELS = ("negative", "neutral", "positive")
_STAGES = (
    "embeddings norm qkv scores key_mask softmax query_mask mix join add_norm feed_forward "
    "second_add pooled class causal_mask add two_inputs vocabulary states tanh alpha sum squash "
    "turn share second_norm last_norm"
)
CHOICES: dict[str, dict[str, tuple[str, ...]]] = {  # by the page and the fact
    "steps": {
        "path": ("encoder", "source", "decoder", "cross", "bilstm", "rotary"),
        "stage": tuple(_STAGES.split()),
    },
    "hand": {
        "topic": ("rotary", "cache", "groups", "tiles", "sharpness"),
        "rule": ("soft", "top_k", "sparsemax"),
    },
    "decoder": {"view": ("positions", "cache", "budget"), "best_keep": (*KEEPS, "none")},
    "translate": {"view": ("loop", "hard", "local")},
}
RANGES: dict[str, tuple[float, float]] = {  # by the fact's name, or else by its kind
    "share": (0, 100),
    "points": (0, 100),
    "number": (-math.inf, math.inf),
    "steps": (0, STEPS),
    "hidden_rank": (1, math.inf),
    **dict.fromkeys(
        ("hidden_words", "padding_tokens", "longest_link", "rows", "columns", "words"),
        (0, math.inf),
    ),
    **dict.fromkeys(("loss", "twin_loss", "layer", "head", "heads"), (0, math.inf)),
}
OF_A_TASK = {  # on Compare masks, only a model with this task gives the fact
    **dict.fromkeys(
        ("label", "first_label", "probability", "first_probability", "flipped", "change"),
        "classification",
    ),
    **dict.fromkeys(("translation", "first_translation", "translation_changed"), "translation"),
}
