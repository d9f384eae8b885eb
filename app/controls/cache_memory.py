"""A calculator of the memory that a decoder's cache takes."""

from attn_core.cache_size import CacheSize

from ..state import actions
from ..state.request import Request
from ..strings import t
from . import fields
from .layout import caption, line, notice, row, stack
from .nodes import Field, Node, el

# In the address, each has "cache_" before it.
_LARGEST = {
    "layers": 1024,
    "heads": 1024,
    "key_heads": 1024,
    "head_width": 4096,
    "tokens": 100_000_000,
    "number_bytes": 8,
}
_UNITS = ("B", "KiB", "MiB", "GiB", "TiB", "PiB")


def calculator(request: Request, start: CacheSize, tokens: int) -> Field[int]:
    """Typed sizes override `start` and `tokens`. The value is the bytes."""
    first = start._asdict() | {"tokens": tokens}
    boxes = {
        name: fields.whole_number_box(
            request, f"cache_{name}", t(f"memory.{name}"), range(1, most + 1), first[name]
        )
        for name, most in _LARGEST.items()
    }
    typed = {name: box.value for name, box in boxes.items()}
    count = typed.pop("tokens")
    size = CacheSize(**typed)
    total = size.bytes(count)

    factors = 2, size.layers, size.key_heads, size.head_width, count, size.number_bytes
    working = t("memory.bytes", product=" × ".join(map(str, factors)), total=total)
    changed = [f"cache_{name}" for name in boxes if f"cache_{name}" in request.values]
    shown = stack(
        el("div.sizes", list(boxes.values())),
        el("div.prose", working, el("b", in_units(total)), role="status"),
        caption(t("memory.formula")),
        _sharing(size, count),
        changed and row(fields.button(t("memory.reset"), actions.forget(*changed), "plain")),
        key="memory",
    )
    return Field(total, shown)


def in_units(count_of_bytes: int) -> str:
    """Such as 768 B or 22.5 MiB."""
    power = min(max(count_of_bytes.bit_length() - 1, 0) // 10, len(_UNITS) - 1)
    return f"{count_of_bytes / 1024**power:,.1f}".removesuffix(".0") + f" {_UNITS[power]}"


def _sharing(size: CacheSize, tokens: int) -> Node | None:
    if size.heads % size.key_heads:
        return notice(t("memory.uneven", heads=size.heads, key_heads=size.key_heads), "warning")
    unshared = in_units(size._replace(key_heads=size.heads).bytes(tokens))
    return line(t("memory.unshared", size=unshared, times=size.group)) if size.group > 1 else None
