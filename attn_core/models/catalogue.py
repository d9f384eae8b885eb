"""Find a model by name."""

from contextlib import suppress
from pathlib import Path

from ..assets import BUNDLED, model_folder
from ..errors import InputError, quoted
from .classifier import Classifier
from .folder import load_folder
from .translator import Translator


def load(name: str | Path) -> Classifier | Translator:
    """Open a bundled model by its name, or a model folder by its path."""
    if isinstance(name, str) and name in BUNDLED:
        return load_folder(model_folder(name))
    found = False
    with suppress(OSError, RuntimeError, TypeError, ValueError):  # not even a possible path
        folder = Path(name).expanduser()
        found = bool(name) and folder.is_dir()
    if found:
        return load_folder(folder)
    names = ", ".join(BUNDLED)
    raise InputError(
        f"There is no model {quoted(str(name))}. Give a model folder or one of: {names}.",
        f"找不到模型 {quoted(str(name))}。请给出模型文件夹，或以下名称之一：{names}。",
    )
