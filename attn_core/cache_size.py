"""How much a decoder keeps while it writes."""

from typing import NamedTuple


class CacheSize(NamedTuple):
    layers: int
    heads: int
    key_heads: int  # each has a key and a value for every token
    head_width: int
    number_bytes: int = 4

    @property
    def group(self) -> int:
        """How many query heads share a key head. Head h reads key head h // group."""
        return self.heads // self.key_heads

    def bytes(self, tokens: int) -> int:
        return 2 * self.layers * self.key_heads * self.head_width * tokens * self.number_bytes
