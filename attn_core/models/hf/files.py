"""From a model's folder to its network. What cannot work is refused before its weights come."""

import json
import re
import threading
from pathlib import Path
from typing import Any

import psutil
import torch
import transformers

from ...errors import InputError, quoted
from .. import foreign
from . import hub, vision
from .stock import Unfit

_loading = threading.Lock()  # transformers changes torch's global state while it builds a model


def from_files(name: str, folder: Path, progress: hub.Progress | None) -> tuple[Any, bool]:
    """The network, and whether the files lacked its head."""
    config = _config(name, folder)
    architecture = re.sub(
        "(?<!Electra)ForPreTraining", "ForMaskedLM", (config.architectures or [""])[0]
    )
    network_type: Any = (
        getattr(transformers, architecture, None) or transformers.MODEL_MAPPING[type(config)]
    )
    refuse_other_input(name, network_type, config)
    with _loading, torch.device("meta"):
        size = 4 * sum(parameter.numel() for parameter in network_type(config).parameters())
    if size > (free := psutil.virtual_memory().available):
        raise InputError(
            f"{name} needs {size / 1e9:.1f} GB of memory in float32, and {free / 1e9:.1f} GB are "
            "free. Choose a smaller model.",
            f"{name} 以 float32 运行需要 {size / 1e9:.1f} GB 内存，"
            f"而可用的只有 {free / 1e9:.1f} GB。请换一个更小的模型。",
        )
    hub.fetch_weights(name, folder, progress)
    # Given an id, transformers asks the Hub about .bin weights despite local_files_only.
    with _loading:
        network, report = network_type.from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True, trust_remote_code=False
        )
    body = "" if network.base_model is network else f"{network.base_model_prefix}."
    lost = [key for key in report["missing_keys"] if key.startswith(body) and "pooler" not in key]
    if lost:
        raise Unfit(
            f"its files lack {len(lost)} of its weights, such as {min(lost)}",
            f"它的文件缺少 {len(lost)} 个权重，例如 {min(lost)}",
        )
    if torch.cuda.is_available() and 2 * size < torch.cuda.mem_get_info()[0]:
        network.cuda()
    return network, bool(report["missing_keys"])


def refuse_other_input(name: str, network: Any, config: Any) -> None:
    """`network` may be its class, so that nothing is downloaded in vain."""
    reads = network.main_input_name
    reads = reads if isinstance(reads, str) else reads[0]
    if hasattr(network, "get_text_features") and hasattr(network, "get_image_features"):
        reads = "pixel_values"  # CLIP and its kin compare a text with a picture, and need both
    if reads != "input_ids" and config.model_type not in vision.FAMILIES:
        raise foreign.other_input(name, reads)


def wrapped(name: str) -> InputError:
    return InputError(
        f"{name} is an adapter or a wrapper, not a whole transformers model. For LoRA, merge it "
        "first with peft: model.merge_and_unload().save_pretrained(folder).",
        f"{name} 是适配器或包装，不是完整的 transformers 模型。若是 LoRA，请先用 peft 合并："
        "model.merge_and_unload().save_pretrained(folder)。",
    )


def _config(name: str, folder: Path) -> Any:
    if (folder / "adapter_config.json").is_file():  # its base alone would be silently wrong
        raise wrapped(name)
    if not (path := folder / "config.json").is_file():
        if not hub.as_folder(name):
            raise hub.no_such_model(name)
        raise InputError(
            f"{name} is not a model: it has no config.json.",
            f"{name} 不是模型：其中没有 config.json。",
        )
    stored = json.loads(path.read_text(encoding="utf-8"))
    if "model_type" not in stored:
        raise foreign.untyped_config(name)
    # Many models that transformers now knows still carry the code that they first came with.
    native = any(hasattr(transformers, each) for each in stored.get("architectures") or ())
    known = stored.get("model_type") in transformers.CONFIG_MAPPING
    if not known or ("auto_map" in stored and not native):
        raise InputError(
            f"{name} is of type {quoted(stored.get('model_type'))}, which needs code that is "
            "not in transformers. A model's own code is never run. Choose another model.",
            f"{name} 的类型是 {quoted(stored.get('model_type'))}，需要 transformers 之外的代码。"
            "Attention Lab 从不运行模型自带的代码，请换一个模型。",
        )
    return transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
