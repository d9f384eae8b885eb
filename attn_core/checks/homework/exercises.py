"""The exercises: what each asks for, and the mistakes that it can name."""

from collections.abc import Callable
from typing import NamedTuple

from ..formula import reference
from ..formula.judging import Formula
from ..formula.observing import Trial
from ..formula.reference import (
    HEAD_MISTAKES,
    MASK_MISTAKES,
    PRODUCT_MISTAKES,
    SOFTMAX_MISTAKES,
    TRIANGLE_MISTAKES,
)
from . import answers
from .trials import Drawing


class Exercise(NamedTuple):
    name: str  # of its starter file
    function: str
    lesson: str
    trials: Callable[[Drawing], list[Trial]]
    formula: Formula
    nearest_lesson: bool = False  # no lesson teaches the topic itself


_EMPTY = ("empty_row", "empty_row_even")
_ANY = (*SOFTMAX_MISTAKES, *PRODUCT_MISTAKES)
_SOFTMAX = (*MASK_MISTAKES, *SOFTMAX_MISTAKES, *_EMPTY)
_POOLING = (*_SOFTMAX, "scores_without_tanh", "plain_mean", "pools_tanh", "no_last_tanh")
_HEADS = (
    *HEAD_MISTAKES,
    *SOFTMAX_MISTAKES,
    "k_for_v",
    "q_k_swapped",
    "matrices_transposed",
    "one_head",
    "no_w_o",
)
_CAUSAL = (*TRIANGLE_MISTAKES, "missing_padding", "queries_masked", *MASK_MISTAKES, *_ANY, *_EMPTY)
_ROTARY = (
    "not_turned",
    "start_ignored",
    "exponent_halved",
    "turned_backwards",
    "pairs_of_halves",
    "pairs_not_rejoined",
)
_CACHE = (
    *TRIANGLE_MISTAKES,
    *MASK_MISTAKES,
    *_ANY,
    "triangle_top_left",
    "group_order",
    "past_put_last",
    "past_unread",
    "past_dropped",
    "cache_repeated",
)
_TILED = (
    "maximum_of_tile",
    "rescaled_upwards",
    "total_not_rescaled",
    "mixed_not_rescaled",
    "neither_rescaled",
    "divided_early",
)

EXERCISES = (
    Exercise(
        "softmax",
        "masked_softmax",
        "padding.1",
        Drawing.softmax,
        Formula(reference.softmax, _SOFTMAX),
    ),
    Exercise(
        "dot_product",
        "dot_product_attention",
        "qkv.1",
        Drawing.dot_product,
        Formula(reference.attention, _ANY, reference.sizes),
    ),
    Exercise(
        "pooling",
        "attention_pooling",
        "bilstm.1",
        Drawing.pooling,
        Formula(answers.pooling, _POOLING),
    ),
    Exercise(
        "heads",
        "multi_head_attention",
        "positions.2",
        Drawing.heads,
        Formula(answers.multi_head, _HEADS, answers.multi_head_sizes),
        nearest_lesson=True,
    ),
    Exercise(
        "causal",
        "causal_attention",
        "causal.1",
        Drawing.causal,
        Formula(answers.causal, _CAUSAL, reference.sizes),
    ),
    Exercise(
        "rotary",
        "rotary_positions",
        "rotary.1",
        Drawing.rotary,
        Formula(answers.rotary, _ROTARY),
    ),
    Exercise(
        "cache",
        "cached_attention",
        "cache.1",
        Drawing.cache,
        Formula(answers.cached, _CACHE, answers.cached_sizes),
    ),
    Exercise(
        "tiled",
        "add_tile",
        "flash.1",
        Drawing.tiled,
        Formula(answers.tiled, _TILED),
    ),
)
