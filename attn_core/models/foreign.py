"""What people hand to `load` that is no whole model of text or pictures, and what to do instead."""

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


def other_input(name: str, reads: str) -> InputError:
    """`reads` is the main argument of its forward pass."""
    if reads == "pixel_values":
        return InputError(
            f"{name} reads pictures, but not as the one grid of patches of ViT, DeiT or DINOv2. "
            f"Use one of those, or {_CURE[0]}",
            f"{name} 读的是图片，但不像 ViT、DeiT、DINOv2 那样把图片切成一张固定的图块网格。"
            f"请改用这几类模型，或者{_CURE[1]}",
        )
    return InputError(
        f"{name} reads sound or another signal ({reads}), and only texts and pictures can be "
        f"given here. To see its attention, {_CURE[0]}",
        f"{name} 读的是声音或其他信号（{reads}），而这里只能输入文本和图片。"
        f"要查看它的注意力，请{_CURE[1]}",
    )
