"""Find a model by name."""

import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from torch import nn

from ..assets import BUNDLED, model_folder
from ..errors import InputError, quoted, whole_number
from . import foreign
from .base import Model, no_neutral_class
from .bundled.folder import is_bundled_format, load_folder, seed_folders
from .hf import hub

FEWEST_TOKENS, MOST_TOKENS = 8, 16_384


def load(
    name: str | Path | nn.Module,
    *,
    neutral: bool = False,
    max_tokens: int | None = None,
    tokenizer: Any = None,
    labels: Sequence[str] | Mapping[Any, str] | None = None,
    progress: hub.Progress | None = None,
) -> Model:
    """Open a bundled model, a folder, a Hugging Face id, or a transformers model in memory.

    `neutral` gives a bundled classifier its third class, and `max_tokens` limits what is read.
    The other keywords are for Hugging Face models: a tokenizer or an image processor that lives
    elsewhere, names for the labels, and a function that is told of a download's progress.
    """
    if max_tokens is not None:
        whole_number("max_tokens", max_tokens, FEWEST_TOKENS, MOST_TOKENS)
    if neutral not in (True, False):
        raise InputError(
            f"neutral must be True or False, not {quoted(neutral)}.",
            f"neutral 必须是 True 或 False，不能是 {quoted(neutral)}。",
        )
    bundled = isinstance(name, str) and name in BUNDLED
    folder = model_folder(str(name)) if bundled else hub.as_folder(name)
    if folder and is_bundled_format(folder):
        if tokenizer is not None or labels is not None:
            raise InputError(
                f"{name} has its own tokenizer and labels. Leave those arguments out.",
                f"{name} 自带分词器和标签，请去掉这两项。",
            )
        model: Model = load_folder(folder)
        model = model.with_neutral() if neutral else model
        model.max_tokens = min(model.max_tokens, max_tokens or MOST_TOKENS)
        return model
    if folder and (seeds := seed_folders(folder)):
        raise InputError(
            f"{name} holds a model for each of several seeds. Open one, such as {seeds[0]}.",
            f"{name} 中每个随机种子各有一个模型。请打开其中之一，例如 {seeds[0]}。",
        )
    if not folder:
        foreign.refuse_weights_alone(name)
    if not (folder or hub.is_id(name) or isinstance(name, nn.Module)):
        raise hub.no_such_model(name)
    if (
        isinstance(name, str)
        and not folder
        and "/" not in name
        and difflib.get_close_matches(name, BUNDLED, cutoff=0.6)
    ):
        raise hub.no_such_model(name)  # a slip of the pen, not worth asking the Hub about
    if neutral:  # said before a download, not after
        raise no_neutral_class(type(name).__name__ if isinstance(name, nn.Module) else name)

    from .hf.loading import open_model  # imports transformers, which takes seconds

    source = name if isinstance(name, nn.Module) else str(folder or name)
    model = open_model(source, tokenizer, labels, progress, max_tokens)
    model.name = str(name) if bundled else model.name  # the decoder is stored as a Llama is
    return model
