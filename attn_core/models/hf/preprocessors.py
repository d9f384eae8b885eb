"""What turns a model's input into numbers: its tokenizer, or its image processor."""

import json
import logging
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import transformers

from ...errors import InputError, quoted
from . import hub

# It advises installing torchvision, though we ask for the processor that needs none.
logging.getLogger("transformers.utils.import_utils").addFilter(
    lambda record: "ImageProcessorPil" not in record.getMessage()
)


def tokenizer_at(source: Any, folder: Path | None = None) -> Any:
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


def processors_template(source: Any, folder: Path | None) -> str | None:
    """Its tokenizer may have another, which knows nothing of pictures."""
    if folder and (path := folder / hub.PROCESSOR_TEMPLATE).is_file():
        return json.loads(path.read_text(encoding="utf-8"))["chat_template"]
    return getattr(source, "chat_template", None)


def processor_at(source: Any, folder: Path | None = None) -> Any:
    if isinstance(
        own := getattr(source, "image_processor", source), transformers.BaseImageProcessor
    ):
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
