"""The kinds of attention that a model can have. Each gives one map."""

from collections.abc import Collection

from ..errors import InputError, quoted
from ..text.language import Language

MAP_NAMES = ("encoder", "decoder", "pooling", "cross")
_CHINESE = {"encoder": "编码器", "decoder": "解码器", "pooling": "池化", "cross": "交叉注意力"}


def map_name_in(language: Language, name: str) -> str:
    return _CHINESE[name] if language == "zh" else name


def main_map(names: Collection[str]) -> str:
    """The map that `mask`, `hard` and `temperature` mean when they name none."""
    return next(name for name in MAP_NAMES if name in names)


def known_map(name: object, names: Collection[str]) -> str:
    if not isinstance(name, str) or name not in names:
        raise InputError(
            f"This model has no map {quoted(name)}. Its maps are: {', '.join(names)}.",
            f"这个模型没有名为 {quoted(name)} 的注意力图。它有：{'、'.join(names)}。",
        )
    return name
