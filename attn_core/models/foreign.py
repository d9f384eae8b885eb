"""What people hand to `load` that is not a whole model of text, and what to do with it instead."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from torch import Tensor

from ..errors import InputError, quoted

_WEIGHTS = (".pt", ".pth", ".bin", ".ckpt", ".safetensors")
_CURE = (
    "run it in Python inside `with ac.record(module) as run:`, and draw run.trace(labels). "
    "ac.check_masks tests its masks.",
    "在 Python 的 `with ac.record(module) as run:` 中运行它，再绘制 run.trace(labels)。"
    "ac.check_masks 可以检验它的掩码。",
)


def plain_module(name: str) -> InputError:
    return InputError(
        f"{name} is a plain PyTorch module, with no tokenizer. To see its attention, {_CURE[0]}",
        f"{name} 是普通的 PyTorch 模块，没有分词器。要查看它的注意力，请{_CURE[1]}",
    )


def untyped_config(name: str) -> InputError:
    return InputError(
        f"The config.json of {name} has no model_type, so transformers did not save it, and only "
        f"its own code can build it. Build the module with that code, {_CURE[0]}",
        f"{name} 的 config.json 中没有 model_type，说明它不是 transformers 保存的，"
        "只能由它自己的代码构建。"
        f"请先用那份代码构建模块，再{_CURE[1]}",
    )


def refuse_weights_alone(given: object) -> None:
    """By its name alone: opening such a file could run code."""
    if isinstance(given, Mapping) and any(
        isinstance(each, Tensor | Mapping) for each in given.values()
    ):
        name = "This state dict"
    elif isinstance(given, str | Path) and _is_weights_file(Path(given)):
        name = quoted(str(given))
    else:
        return
    raise InputError(
        f"{name} holds only weights. If they are a Hugging Face model's, give its folder. If they "
        f"are your own module's, build that, call load_state_dict, {_CURE[0]}",
        f"{name} 只是权重。若属于 Hugging Face 模型，请给出它所在的文件夹；"
        f"若属于你自己的模块，请先构建模块并调用 load_state_dict，再{_CURE[1]}",
    )


def _is_weights_file(path: Path) -> bool:
    with suppress(OSError, ValueError):  # not even a possible path
        return path.suffix in _WEIGHTS and path.is_file()
    return False
