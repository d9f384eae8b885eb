"""attn-lab model"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..cache_size import CacheSize
from ..text.chat import chat_of
from ..text.patches import WHOLE, patches_of
from . import inputs, picture_files, terminal

if TYPE_CHECKING:
    from ..models.base import Model


def run(options: Namespace) -> None:
    model = inputs.model(options)
    most = "up to " * model.can_read_text
    lines = [f"{model.name}: {model.task}, reads {most}{model.max_tokens:,} tokens"]
    lines += _picture(model) if model.can_see else ()
    for name, size in model.maps.items():
        lines.append(f"{name} map: {size.layers} × {size.heads} (layers × heads)")
    # Only a model whose attention we can change is tested for the turn.
    lines.append(f"rotary positions: {'yes' if model.can_turn else 'none found'}")
    terminal.show(*lines, *(_cache(model.cache_size) if model.cache_size else ()))


def _picture(model: Model) -> Iterator[str]:
    photo = picture_files.blank()
    axis = model.read(chat_of("?", picture=photo) if model.can_read_text else photo).axis
    patches = patches_of(axis)
    assert patches
    yield f"patches: {patches.rows} × {patches.columns} (rows × columns)"
    if not model.can_read_text:
        yield f"tokens before the patches: {', '.join(axis.labels[: patches.first])}"
    if patches.seen == WHOLE:
        yield "picture: squeezed to fit, so all of it is seen"
    else:
        left, top, right, bottom = patches.seen
        yield (
            f"picture: cropped, so of a 4:3 photo {right - left:.0%} of the width and "
            f"{bottom - top:.0%} of the height are seen"
        )


def _cache(size: CacheSize) -> Iterator[str]:
    if size.group == 1:
        yield f"key heads: {size.key_heads}, one for each query head"
    else:
        yield f"key heads: {size.key_heads}, each read by {size.group} query heads"
        for key, first in enumerate(range(0, size.heads, size.group)):
            yield f"  key head {key}: query heads {first}-{first + size.group - 1}"
    yield (
        f"cache: {size.bytes(1):,} bytes for each token (2 × {size.layers} layers × "
        f"{size.key_heads} key heads × {size.head_width} numbers × {size.number_bytes} bytes)"
    )
