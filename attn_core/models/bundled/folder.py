"""A trained model on disk: config.json, tokenizer.json and weights.safetensors. No pickle."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.torch
import tokenizers
import torch
from torch import Tensor, nn

from ...errors import InputError
from ...intervention import stored_edits
from ...saving import write_whole, writing
from ...text.tokenizer import Tokenizer
from ..networks.bilstm_classifier import BiLstmClassifier, BiLstmSizes
from ..networks.interfaces import ClassifierNetwork
from ..networks.layers import TransformerSizes
from ..networks.luong_translator import LuongSizes, LuongTranslator
from ..networks.sinusoidal_translator import SinusoidalTranslator
from ..networks.transformer_classifier import TransformerClassifier
from ..networks.transformer_translator import TransformerTranslator, TranslatorSizes
from . import soundness
from .base import N
from .classifier import THREE_LABELS, Classifier
from .translator import Translator

FORMAT = "attn-lab-model"
VERSION = 5
CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "weights.safetensors"
CARD = "README.md"  # for people; loading does not need it
SEED = "seed-{}"  # the folder of each model, in a training with several seeds
TRAINING = "Checksum of the data and settings: "  # in a card

_NETWORKS: dict[str, tuple[Any, Any]] = {
    TransformerClassifier.kind: (TransformerClassifier, TransformerSizes),
    SinusoidalTranslator.kind: (SinusoidalTranslator, TransformerSizes),
    TransformerTranslator.kind: (TransformerTranslator, TranslatorSizes),
    BiLstmClassifier.kind: (BiLstmClassifier, BiLstmSizes),
    LuongTranslator.kind: (LuongTranslator, LuongSizes),
}
_EMBEDDING, _SCALE = "embedding.weight", "embedding.scale"
_PIECES = "pieces"  # in the weights' metadata, from version 3: their tokenizer's fingerprint


def save_model(model: Classifier | Translator, folder: Path) -> None:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    whole = getattr(model, "neutral_form", None) or model
    pieces = model.tokenizer.pieces
    weights = _compact(whole.network.state_dict())
    metadata = {_PIECES: soundness.fingerprint(pieces)}
    write_whole(folder / WEIGHTS, safetensors.torch.save(weights, metadata))
    write_whole(folder / TOKENIZER, pieces.to_str().encode())
    save_config(model, folder)


def save_config(model: Classifier | Translator, folder: Path) -> None:
    config = {
        "format": FORMAT,
        "version": VERSION,
        "network": model.network.kind,
        "sizes": asdict(model.network.sizes),
        "focus": model.focus,
        "copying": model.tokenizer.copying,
        "weights_crc32": soundness.checksum(folder / WEIGHTS),
    }
    if isinstance(model, Classifier):
        config |= {"labels": model.labels, "calibration": model.calibration}
        config["trained_under"] = stored_edits.described(model.trained_under, _no_arrays)
        if model.neutral_form:
            config["neutral_calibration"] = model.neutral_form.calibration
    else:
        config["unsure_below"] = model.unsure_below
    text = json.dumps(config, indent=2, ensure_ascii=False)
    write_whole(folder / CONFIG, f"{text}\n".encode())


def _no_arrays(_: bytes) -> str:
    raise InputError(
        "A model's own mask cannot be an array. Write it as an expression.",
        "模型自带的掩码不能是数组。请把它写成表达式。",
    )


def seed_folders(folder: Path) -> list[Path]:
    """The models of one training with several seeds, if that is what the folder holds."""
    numbered = (each for each in folder.glob(SEED.format("*")) if our_files(each))
    return sorted(numbered, key=lambda each: (len(each.name), each.name))


def training_of(folder: Path) -> bytes | None:
    """What its card says of the data and settings, which the seeds of one training share."""
    lines = (folder / CARD).read_bytes().splitlines() if (folder / CARD).is_file() else []
    return next((line for line in lines if line.startswith(TRAINING.encode())), None)


def is_bundled_format(folder: Path) -> bool:
    """Ours, even if damaged, as opposed to one that transformers wrote."""
    return (folder / WEIGHTS).is_file() or bool(our_files(folder))


def our_files(folder: Path) -> tuple[str, ...]:
    """Others use these names too, so only the config tells whose the files are."""
    config = folder / CONFIG
    ours = config.is_file() and FORMAT.encode() in config.read_bytes()
    return (CONFIG, TOKENIZER, WEIGHTS, CARD) if ours else ()


def load_folder(folder: Path) -> Classifier | Translator:
    for name in (CONFIG, TOKENIZER, WEIGHTS):
        if not (folder / name).is_file():
            raise InputError(
                f"{folder} is not a model folder: it has no {name}.",
                f"{folder} 不是模型文件夹：其中没有 {name}。",
            )
    try:
        return _build(folder, _read_config(folder))
    except soundness.Fault as fault:
        raise InputError(
            f"The model in {folder} is damaged: {fault}. Copy or train it again.",
            f"{folder} 中的模型已损坏：{fault.zh}。请重新复制或训练。",
        ) from fault
    except InputError:
        raise
    except Exception as error:  # a fault that no check names
        raise InputError(
            f"The model in {folder} is damaged ({error!r:.200}). Copy or train it again.",
            f"{folder} 中的模型已损坏（{error!r:.200}）。请重新复制或训练。",
        ) from error


def _read_config(folder: Path) -> dict[str, Any]:
    with soundness.reading(CONFIG):
        config: dict[str, Any] = json.loads((folder / CONFIG).read_text(encoding="utf-8-sig"))
    if not isinstance(config, dict) or config.get("format") != FORMAT:
        raise InputError(
            f"{folder} is not an Attention Lab model: its {CONFIG} is of another format.",
            f"{folder} 不是 Attention Lab 的模型：它的 {CONFIG} 是别的格式。",
        )
    if (version := soundness.count(config, "version")) > VERSION:
        raise InputError(
            f"The model in {folder} has format version {version}, and this Attention Lab reads "
            f"up to {VERSION}. Upgrade Attention Lab.",
            f"{folder} 中模型的格式版本是 {version}，只能读到 {VERSION}。请升级 Attention Lab。",
        )
    return config


def _build(folder: Path, config: dict[str, Any]) -> Classifier | Translator:
    network_type, sizes_type = _NETWORKS[soundness.choice(config, "network", list(_NETWORKS))]
    sizes = soundness.sizes(config, sizes_type)
    with soundness.reading(TOKENIZER):
        pieces = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))
    with soundness.reading(WEIGHTS), safetensors.safe_open(folder / WEIGHTS, "pt") as file:
        metadata = file.metadata() or {}
        weights = _expand({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    if config["version"] >= 4:
        soundness.check_checksum(config, "weights_crc32", folder / WEIGHTS)
    soundness.check_tokenizer(pieces, len(weights[_EMBEDDING]), metadata.get(_PIECES))
    copying = soundness.choice({"copying": False} | config, "copying", [True, False])
    shared: dict[str, Any] = {
        "name": _name(folder.resolve()),
        "tokenizer": Tokenizer(pieces, copying),
    }

    if not issubclass(network_type, ClassifierNetwork):
        network = _filled(network_type(sizes), weights)
        _store_by_column(network)
        unsure_below, focus = soundness.unsure_below(config), soundness.focus(config, network.maps)
        return Translator(network=network, unsure_below=unsure_below, focus=focus, **shared)
    labels = soundness.labels(config, len(weights["classifier.weight"]))
    calibration = soundness.calibration(config, "calibration")
    has_neutral = "neutral_calibration" in config  # then the weights have all three classes
    network = _filled(network_type(sizes, len(labels) + has_neutral), weights)
    network.trained_under = soundness.trained_under(config, network.maps)
    shared |= {"network": network, "focus": soundness.focus(config, network.maps)}
    if not has_neutral:
        return Classifier(labels=labels, calibration=calibration, **shared)
    of_three = soundness.calibration(config, "neutral_calibration")
    whole = Classifier(labels=THREE_LABELS, calibration=of_three, **shared)
    return whole.without_neutral(calibration)


def _name(folder: Path) -> str:
    """Every training with several seeds has a seed-0."""
    return f"{folder.parent.name}/{folder.name}" if folder.match(SEED.format("*")) else folder.name


def _filled(network: N, weights: dict[str, Tensor]) -> N:
    soundness.check_weights(weights, network.state_dict())
    network.load_state_dict(weights)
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
