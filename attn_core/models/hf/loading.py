"""Open a Hugging Face model, and check that we run it as transformers does."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image
from torch import nn

from ...errors import InputError, RunWarning
from ...trace.future import warn_once
from .. import foreign
from . import hub, vision, vision_language
from .bridge import Live
from .classifier import SequenceClassifier
from .cutting import check_seen_box, processed
from .files import from_files, refuse_other_input, wrapped
from .labels import Labels, has_fresh_head, is_named, labels_of
from .language_model import LanguageModel
from .markers import AnswerFinder, Tagger
from .preprocessors import processor_at, processors_template, tokenizer_at
from .readers import Encoder, MaskFiller, Published, needs_decoder_ids
from .stock import Stock, Unfit, twin
from .text_to_text import TextToText
from .tokens import HubTokenizer

Parts = dict[str, Any]  # of a model, as keywords of its class

_KINDS: dict[str, type[Encoder]] = {
    "ForSequenceClassification": SequenceClassifier,
    "ForTokenClassification|ElectraForPreTraining": Tagger,
    "ForQuestionAnswering|ForQuestionAnsweringSimple": AnswerFinder,
    "ForMaskedLM": MaskFiller,
    "ForCausalLM|LMHeadModel": LanguageModel,
    "ForConditionalGeneration|MarianMTModel|EncoderDecoderModel": TextToText,
}
_SAMPLE = "The cat sat on the mat, 好吗?"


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
            network, missing = from_files(source, folder, progress)
        elif isinstance(source, transformers.PreTrainedModel):
            network, missing, folder = source, False, None
        else:
            is_adapter = hasattr(source, "merge_and_unload") or hasattr(source, "peft_config")
            raise wrapped(name) if is_adapter else foreign.plain_module(name)
        refuse_other_input(name, network, network.config)
        home = source if isinstance(source, str) else network.name_or_path
        reader = (home, folder) if tokenizer in (None, home) else (tokenizer, None)
        kind: Any
        if network.config.model_type in vision.FAMILIES:
            sample: Any = Image.radial_gradient("L")
            kind, parts = _for_pictures(name, network, processor_at(*reader), sample)
        else:
            sample, (kind, parts) = _SAMPLE, _for_text(name, network, *reader)
            parts["limit"] = max_tokens
        has_labels = kind in (SequenceClassifier, Tagger, vision.PictureClassifier)
        if has_labels:
            parts["labels"] = labels_of(network, labels)
        elif labels is not None:
            raise InputError(
                f"{name} is no classifier, so it takes no labels.",
                f"{name} 不是分类器，不能指定标签。",
            )
        has_head = not kind.task.endswith("encoding")
        untrained = has_head and (missing or (has_labels and has_fresh_head(network)))
        model = kind(name=name, untrained_head=untrained, **parts)
        model.run(sample, **({"target": "a"} if kind is TextToText else {}))
        return model


def _for_text(name: str, network: Any, reader: Any, folder: Path | None) -> tuple[type, Parts]:
    is_both = isinstance(reader, transformers.ProcessorMixin)
    tokens = HubTokenizer(tokenizer_at(reader.tokenizer if is_both else reader, folder))
    runner = _runner(name, network, _text_sample(name, network, tokens))
    kind = _kind(network, runner, tokens)
    parts: Parts = {"runner": runner, "tokenizer": tokens}
    if kind is LanguageModel and network.config.model_type in vision_language.FAMILIES:
        try:
            parts["processor"] = processor_at(reader, folder)
        except InputError as error:  # it still reads text
            parts["why_blind"] = error.detached()
        if template := processors_template(reader, folder):
            tokens.stock.chat_template = template
        return vision_language.VisionLanguageModel, parts | {"tower": twin(network, "sdpa")}
    return kind, parts


def _for_pictures(name: str, network: Any, processor: Any, sample: Any) -> tuple[type, Parts]:
    check_seen_box(processor)
    pixels = processed(processor, sample.convert("RGB")).to(network.device)
    if is_named(network, "ForMaskedImageModeling|Backbone"):
        raise Unfit("its head neither classifies nor encodes", "它的输出层既不分类，也不编码")
    classifies = is_named(network, "ForImageClassification|ForImageClassificationWithTeacher")
    return vision.PictureClassifier if classifies else vision.PictureEncoder, {
        "runner": _runner(name, network, {"pixel_values": pixels}),
        "processor": processor,
        "pixel_size": tuple(pixels.shape[2:]),
    }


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
    kind = next((kind for ending, kind in _KINDS.items() if is_named(network, ending)), Encoder)
    if kind in (LanguageModel, TextToText) and "cross" not in runner.maps:
        if "decoder" in runner.maps:  # Gemma 3, with a vision tower, has an encoder-decoder's name
            return LanguageModel
        # XLM sees ahead and fills in blanks. XLNet predicts only with inputs that we do not make.
        fills_blanks = tokens.stock.mask_token and is_named(network, "WithLMHeadModel")
        return MaskFiller if fills_blanks else Encoder
    if kind is AnswerFinder and runner.sample_output.shape[2:] != (2,):
        return Encoder
    return kind


def _text_sample(name: str, network: Any, tokens: HubTokenizer) -> dict[str, torch.Tensor]:
    if max(tokens.stock.get_vocab().values()) >= network.get_input_embeddings().num_embeddings:
        raise InputError(
            f"The tokenizer has more tokens than {name} knows. Give its own.",
            f"分词器的词元比 {name} 认识的多。请使用训练它时所用的分词器。",
        )
    ids = torch.tensor([tokens.encode(_SAMPLE, 12).ids], device=network.device)
    sample = {"input_ids": ids}
    if needs_decoder_ids(network):  # a head on the decoder expects a row for each token
        has_head = is_named(network, "ForSequenceClassification|ForQuestionAnswering")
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
