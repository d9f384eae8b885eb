"""Open a Hugging Face model, and check that we run it as transformers does."""

import json
import logging
import re
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import psutil
import torch
import transformers
from PIL import Image
from torch import nn
from transformers import BaseImageProcessor

from ...errors import InputError, RunWarning, quoted
from ...trace.future import warn_once
from .. import foreign
from . import hub, vision, vision_language
from .bridge import Live
from .classifier import SequenceClassifier
from .cutting import check_seen_box, processed
from .language_model import LanguageModel
from .markers import AnswerFinder, Tagger
from .readers import Encoder, MaskFiller, Published, needs_decoder_ids
from .stock import Stock, Unfit, twin
from .text_to_text import TextToText
from .tokens import HubTokenizer

Parts = dict[str, Any]  # of a model, as keywords of its class
Labels = Sequence[str] | Mapping[Any, str] | None

_KINDS: dict[str, type[Encoder]] = {
    "ForSequenceClassification": SequenceClassifier,
    "ForTokenClassification|ElectraForPreTraining": Tagger,
    "ForQuestionAnswering|ForQuestionAnsweringSimple": AnswerFinder,
    "ForMaskedLM": MaskFiller,
    "ForCausalLM|LMHeadModel": LanguageModel,
    "ForConditionalGeneration|MarianMTModel|EncoderDecoderModel": TextToText,
}
_SAMPLE = "The cat sat on the mat, 好吗?"
# It advises installing torchvision, though we ask for the processor that needs none.
logging.getLogger("transformers.utils.import_utils").addFilter(
    lambda record: "ImageProcessorPil" not in record.getMessage()
)
_loading = threading.Lock()  # transformers changes torch's global state while it builds a model


def open_model(
    source: str | nn.Module,
    tokenizer: Any = None,
    labels: Labels = None,
    progress: hub.Progress | None = None,
    max_tokens: int | None = None,
) -> Published:
    name = (
        source
        if isinstance(source, str)
        else getattr(source, "name_or_path", "") or type(source).__name__
    )
    with _explained(name):
        if isinstance(source, str):
            folder = hub.folder_of(source, weights=True, tokenizer=tokenizer in (None, source))
            network, missing = _from_files(source, folder, progress)
        elif isinstance(source, transformers.PreTrainedModel):
            network, missing, folder = source, False, None
        else:
            is_adapter = hasattr(source, "merge_and_unload") or hasattr(source, "peft_config")
            raise _wrapped(name) if is_adapter else foreign.plain_module(name)
        _refuse_other_input(name, network, network.config)
        home = source if isinstance(source, str) else network.name_or_path
        reader = (home, folder) if tokenizer in (None, home) else (tokenizer, None)
        kind: Any
        if network.config.model_type in vision.FAMILIES:
            sample: Any = Image.radial_gradient("L")
            kind, parts = _for_pictures(name, network, _processor(*reader), sample)
        else:
            sample, (kind, parts) = _SAMPLE, _for_text(name, network, *reader)
            parts["limit"] = max_tokens
        has_labels = kind in (SequenceClassifier, Tagger, vision.PictureClassifier)
        if has_labels:
            parts["labels"] = _labels(network, labels)
        elif labels is not None:
            raise InputError(
                f"{name} is no classifier, so it takes no labels.",
                f"{name} 不是分类器，不能指定标签。",
            )
        has_head = not kind.task.endswith("encoding")
        untrained = has_head and (missing or (has_labels and _has_fresh_head(network)))
        model = kind(name=name, untrained_head=untrained, **parts)
        model.run(sample, **({"target": "a"} if kind is TextToText else {}))
        return model


def _for_text(name: str, network: Any, reader: Any, folder: Path | None) -> tuple[type, Parts]:
    is_both = isinstance(reader, transformers.ProcessorMixin)
    tokens = HubTokenizer(_tokenizer(reader.tokenizer if is_both else reader, folder))
    if is_both and reader.chat_template:
        tokens.stock.chat_template = reader.chat_template
    runner = _runner(name, network, _text_sample(name, network, tokens))
    kind, parts = _kind(network, runner, tokens), {"runner": runner, "tokenizer": tokens}
    if kind is LanguageModel and network.config.model_type in vision_language.FAMILIES:
        with suppress(InputError):  # without its processor it still reads text
            seeing = {"processor": _processor(reader, folder), "tower": twin(network, "sdpa")}
            return vision_language.VisionLanguageModel, parts | seeing
    return kind, parts


def _for_pictures(name: str, network: Any, processor: Any, sample: Any) -> tuple[type, Parts]:
    check_seen_box(processor)
    pixels = processed(processor, sample.convert("RGB")).to(network.device)
    if _is(network, "ForMaskedImageModeling|Backbone"):
        raise Unfit("its head neither classifies nor encodes", "它的输出层既不分类，也不编码")
    classifies = _is(network, "ForImageClassification|ForImageClassificationWithTeacher")
    return vision.PictureClassifier if classifies else vision.PictureEncoder, {
        "runner": _runner(name, network, {"pixel_values": pixels}),
        "processor": processor,
        "pixel_size": tuple(pixels.shape[2:]),
    }


def _refuse_other_input(name: str, network: Any, config: Any) -> None:
    """`network` may be its class, so that nothing is downloaded in vain."""
    reads = network.main_input_name
    reads = reads if isinstance(reads, str) else reads[0]
    if reads != "input_ids" and config.model_type not in vision.FAMILIES:
        raise foreign.other_input(name, reads)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Unfit as error:
        raise _cannot_open(name, str(error), error.zh) from error
    except InputError:
        raise
    except Exception as error:  # transformers raises every kind
        raise _cannot_open(name, _cause(error), _cause(error)) from error


def _cannot_open(name: str, cause: str, zh: str) -> InputError:
    return InputError(
        f"{name} cannot be opened ({cause}). Use a complete Transformer model of text or pictures.",
        f"无法打开 {name}（{zh}）。Attention Lab 只支持完整的文本或图片 Transformer 模型。",
    )


def _cause(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]:.300}"


def _kind(network: Any, runner: Live | Stock, tokens: HubTokenizer) -> type[Encoder]:
    """By its class's name, where the maps bear that out."""
    kind = next((kind for ending, kind in _KINDS.items() if _is(network, ending)), Encoder)
    if kind in (LanguageModel, TextToText) and "cross" not in runner.maps:
        if "decoder" in runner.maps:  # Gemma 3, with a vision tower, has an encoder-decoder's name
            return LanguageModel
        # XLM sees ahead and fills in blanks. XLNet predicts only with inputs that we do not make.
        fills_blanks = tokens.stock.mask_token and _is(network, "WithLMHeadModel")
        return MaskFiller if fills_blanks else Encoder
    if kind is AnswerFinder and runner.sample_output.shape[2:] != (2,):
        return Encoder
    return kind


def _is(network: nn.Module, ending: str) -> bool:
    return any(re.search(f"({ending})$", each.__name__) for each in type(network).__mro__)


def _wrapped(name: str) -> InputError:
    return InputError(
        f"{name} is an adapter or a wrapper, not a whole transformers model. For LoRA, merge it "
        "first with peft: model.merge_and_unload().save_pretrained(folder).",
        f"{name} 是适配器或包装，不是完整的 transformers 模型。若是 LoRA，请先用 peft 合并："
        "model.merge_and_unload().save_pretrained(folder)。",
    )


def _from_files(name: str, folder: Path, progress: hub.Progress | None) -> tuple[Any, bool]:
    """The network, and whether the files lacked its head."""
    config = _config(name, folder)
    architecture = re.sub(
        "(?<!Electra)ForPreTraining", "ForMaskedLM", (config.architectures or [""])[0]
    )
    network_type: Any = (
        getattr(transformers, architecture, None) or transformers.MODEL_MAPPING[type(config)]
    )
    _refuse_other_input(name, network_type, config)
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


def _config(name: str, folder: Path) -> Any:
    if (folder / "adapter_config.json").is_file():  # its base alone would be silently wrong
        raise _wrapped(name)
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


def _tokenizer(source: Any, folder: Path | None = None) -> Any:
    if isinstance(source, transformers.PreTrainedTokenizerBase):
        return source
    name = str(hub.as_folder(source) or source)
    if hub.as_folder(name) or hub.is_id(name):
        folder = folder or hub.folder_of(name, weights=False, tokenizer=True)
        has_words = hub.has_vocabulary(folder)
        with nullcontext() if has_words else suppress(Exception):
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            # Without its files, one is built all the same, and knows no word. ByT5's needs none.
            if has_words or not tokenizer.vocab_files_names:
                return tokenizer
    raise InputError(
        f"There is no tokenizer at {quoted(name)}. Give tokenizer= the id or folder of the model "
        "that this one was fine-tuned from.",
        f"{quoted(name)} 中没有分词器。请用 tokenizer 指定微调所基于的模型的名称或文件夹。",
    )


def _processor(source: Any, folder: Path | None = None) -> Any:
    """A picture's tokenizer."""
    if isinstance(own := getattr(source, "image_processor", source), BaseImageProcessor):
        return own
    name = str(hub.as_folder(source) or source)
    if hub.as_folder(name) or hub.is_id(name):
        folder = folder or hub.folder_of(name, weights=False, tokenizer=True)
        hub.fetch_processor(name, folder)
        with suppress(OSError):
            # Pillow's, so that the result is the same with torchvision and without.
            options: Any = {"backend": "pil", "trust_remote_code": False}
            return transformers.AutoImageProcessor.from_pretrained(folder, **options)
    raise InputError(
        f"There is no image processor ({hub.PROCESSOR}) at {quoted(name)}. Give tokenizer= the id "
        "or folder of the model that this one was fine-tuned from.",
        f"{quoted(name)} 中没有图片处理器（{hub.PROCESSOR}）。"
        "请用 tokenizer 指定微调所基于的模型的名称或文件夹。",
    )


def _labels(network: Any, given: Labels) -> tuple[str, ...]:
    labels = [str(network.config.id2label[index]) for index in range(network.config.num_labels)]
    counts = Counter(labels)  # ImageNet has two classes called crane
    labels = [f"{each} ({at})" if counts[each] > 1 else each for at, each in enumerate(labels)]
    labels = ["original", "replaced"] if _is(network, "ElectraForPreTraining") else labels
    names: list[str] = []  # unless `given` has one of these forms
    if given is None or isinstance(given, list | tuple):
        names = labels if given is None else list(given)
    elif isinstance(given, Mapping) and all(k in labels or k in range(len(labels)) for k in given):
        names = [given.get(label, given.get(index, label)) for index, label in enumerate(labels)]
    if len(set(map(str, names))) != len(names) or len(names) != len(labels):
        raise InputError(
            f"labels needs {len(labels)} different names, for: {', '.join(labels):.200}.",
            f"需要 {len(labels)} 个不同的标签名，依次对应：{', '.join(labels):.200}。",
        )
    return tuple(map(str, names))


def _has_fresh_head(network: Any) -> bool:
    """Whether the head's biases, unlike the body's, are still exactly 0, as a new layer's are."""
    if network.config.num_labels == 1:  # a ranking loss never moves the bias of a single score
        return False
    body = {id(parameter) for parameter in network.base_model.parameters()}
    biases = [
        (id(p) in body, bool(p.any()))
        for key, p in network.named_parameters()
        if key.endswith("bias")
    ]
    return (True, True) in biases and (False, False) in biases and (False, True) not in biases


def _text_sample(name: str, network: Any, tokens: HubTokenizer) -> dict[str, torch.Tensor]:
    if max(tokens.stock.get_vocab().values()) >= network.get_input_embeddings().num_embeddings:
        raise InputError(
            f"The tokenizer has more tokens than {name} knows. Give its own.",
            f"分词器的词元比 {name} 认识的多。请使用训练它时所用的分词器。",
        )
    ids = torch.tensor([tokens.encode(_SAMPLE, 12).ids], device=network.device)
    sample = {"input_ids": ids}
    if needs_decoder_ids(network):  # a head on the decoder expects a row for each token
        has_head = _is(network, "ForSequenceClassification|ForQuestionAnswering")
        sample["decoder_input_ids"] = ids if has_head else ids[:, :3]
    return sample


@torch.no_grad()
def _runner(name: str, network: Any, sample: dict[str, torch.Tensor]) -> Live | Stock:
    stock = Stock(network, sample)
    try:
        return Live(stock, sample)
    except InputError as finding:
        stock.why = RunWarning(str(finding), finding.zh)
    except Exception as error:  # whatever went wrong, the stock weights are still right
        stock.why = RunWarning(
            f"Running {name} through our attention failed ({_cause(error)}), so it is read-only. "
            "That may be a fault of Attention Lab's: upgrade it, or report this message.",
            f"用我们的注意力函数运行 {name} 时出错（{_cause(error)}），所以它是只读的。"
            "这可能是 Attention Lab 的问题：请升级，或报告这条消息。",
        )
        warn_once(stock.why)
    stock.pause_at_layers()
    return stock
