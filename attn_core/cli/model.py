"""attn-lab model"""

from argparse import Namespace
from collections.abc import Iterator

from ..cache_size import CacheSize
from . import inputs, terminal


def run(options: Namespace) -> None:
    model = inputs.model(options)
    lines = [f"{model.name}: {model.task}, reads up to {model.max_tokens:,} tokens"]
    for name, size in model.maps.items():
        lines.append(f"{name} map: {size.layers} × {size.heads} (layers × heads)")
    # Only a model whose attention we can change is tested for the turn.
    lines.append(f"rotary positions: {'yes' if model.can_turn else 'none found'}")
    terminal.show(*lines, *(_cache(model.cache_size) if model.cache_size else ()))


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
