"""A trained model on disk: config.json, tokenizer.json and weights.safetensors. No pickle."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import tokenizers
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ...errors import InputError
from ...text.tokenizer import Tokenizer
from ..networks.bert_translator import BertTranslator, BertTranslatorSizes
from ..networks.bilstm_classifier import BiLstmClassifier, BiLstmSizes
from ..networks.layers import TransformerSizes
from ..networks.luong_translator import LuongSizes, LuongTranslator
from ..networks.transformer_classifier import TransformerClassifier
from ..networks.transformer_translator import TransformerTranslator
from .base import N
from .classifier import THREE_LABELS, Classifier
from .translator import Translator

FORMAT = "attn-lab-model"
VERSION = 2
CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "weights.safetensors"
CARD = "README.md"  # for people; loading does not need it
FILES = (CONFIG, TOKENIZER, WEIGHTS, CARD)

_NETWORKS: dict[str, tuple[Any, Any]] = {
    TransformerClassifier.kind: (TransformerClassifier, TransformerSizes),
    TransformerTranslator.kind: (TransformerTranslator, TransformerSizes),
    BertTranslator.kind: (BertTranslator, BertTranslatorSizes),
    BiLstmClassifier.kind: (BiLstmClassifier, BiLstmSizes),
    LuongTranslator.kind: (LuongTranslator, LuongSizes),
}
_EMBEDDING, _SCALE = "embedding.weight", "embedding.scale"


def save_model(model: Classifier | Translator, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    whole = getattr(model, "neutral_form", None) or model
    save_file(_compact(whole.network.state_dict()), folder / WEIGHTS)
    model.tokenizer.pieces.save(str(folder / TOKENIZER), pretty=False)
    save_config(model, folder)


def save_config(model: Classifier | Translator, folder: Path) -> None:
    config = {
        "format": FORMAT,
        "version": VERSION,
        "network": model.network.kind,
        "sizes": asdict(model.network.sizes),
        "focus": model.focus,
        "copying": model.tokenizer.copying,
    }
    if isinstance(model, Classifier):
        config |= {"labels": model.labels, "calibration": model.calibration}
        if model.neutral_form:
            config["neutral_calibration"] = model.neutral_form.calibration
    else:
        config["unsure_below"] = model.unsure_below
    text = json.dumps(config, indent=2, ensure_ascii=False)
    (folder / CONFIG).write_text(text + "\n", encoding="utf-8")


def is_bundled_format(folder: Path) -> bool:
    """Ours, even if damaged, as opposed to one that transformers wrote."""
    config = folder / CONFIG
    return (folder / WEIGHTS).is_file() or (
        config.is_file() and FORMAT.encode() in config.read_bytes()
    )


def load_folder(folder: Path) -> Classifier | Translator:
    for name in (CONFIG, TOKENIZER, WEIGHTS):
        if not (folder / name).is_file():
            raise InputError(
                f"{folder} is not a model folder: it has no {name}.",
                f"{folder} 不是模型文件夹：其中没有 {name}。",
            )
    try:
        return _build(folder, _read_config(folder))
    except InputError:
        raise
    except Exception as error:  # tokenizers raises a bare Exception
        raise InputError(
            f"The model in {folder} is damaged ({error!r:.200}). Copy or train it again.",
            f"{folder} 中的模型已损坏（{error!r:.200}）。请重新复制或训练。",
        ) from error


def _read_config(folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = json.loads((folder / CONFIG).read_text(encoding="utf-8-sig"))
    if config.get("format") != FORMAT:
        raise InputError(
            f"{folder} is not an Attention Lab model: its {CONFIG} is of another format.",
            f"{folder} 不是 Attention Lab 的模型：它的 {CONFIG} 是别的格式。",
        )
    if (version := config["version"]) > VERSION:
        raise InputError(
            f"The model in {folder} has format version {version}, and this Attention Lab reads "
            f"up to {VERSION}. Upgrade Attention Lab.",
            f"{folder} 中模型的格式版本是 {version}，只能读到 {VERSION}。请升级 Attention Lab。",
        )
    return config


def _build(folder: Path, config: dict[str, Any]) -> Classifier | Translator:
    network_type, sizes_type = _NETWORKS[config["network"]]
    sizes = sizes_type(**config["sizes"])
    pieces = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))
    shared: dict[str, Any] = {
        "name": folder.resolve().name,
        "tokenizer": Tokenizer(pieces, config.get("copying", False)),
        "focus": {name: tuple(place) for name, place in config["focus"].items()},
    }
    if "labels" not in config:
        network = _filled(network_type(sizes), folder)
        _store_by_column(network)
        return Translator(network=network, unsure_below=config.get("unsure_below"), **shared)
    has_neutral = "neutral_calibration" in config  # then the weights have all three classes
    labels = THREE_LABELS if has_neutral else tuple(config["labels"])
    model = Classifier(
        network=_filled(network_type(sizes, len(labels)), folder),
        labels=labels,
        calibration=config["neutral_calibration" if has_neutral else "calibration"],
        **shared,
    )
    return model.without_neutral(config["calibration"]) if has_neutral else model


def _filled(network: N, folder: Path) -> N:
    network.load_state_dict(_expand(load_file(folder / WEIGHTS)))
    return network.eval().requires_grad_(False)


def _store_by_column(network: nn.Module) -> None:
    """Writing multiplies one vector by each matrix, which a CPU does faster in this order."""
    for module in network.modules():
        if isinstance(module, nn.Linear | nn.Embedding):
            module.weight.data = module.weight.data.T.contiguous().T


def _compact(state: dict[str, Tensor]) -> dict[str, Tensor]:
    """Half precision, and the embeddings in 8 bits with a scale for each row."""
    embedding = state[_EMBEDDING].contiguous()
    scale = embedding.abs().amax(dim=1, keepdim=True).clamp(min=1e-8) / 127
    halves = {name: tensor.half().contiguous() for name, tensor in state.items()}
    return halves | {_EMBEDDING: (embedding / scale).round().to(torch.int8), _SCALE: scale}


def _expand(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    state = {name: tensor.float() for name, tensor in stored.items()}
    state[_EMBEDDING] *= state.pop(_SCALE)
    return state
