"""A language model with a vision tower, which turns a picture into tokens of its prompt."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from ...errors import InputError
from ...picture import open_picture
from ...text.chat import Messages, checked_messages, split_pictures
from ...text.patches import Patches
from ...text.tokenizer import Encoded
from ..onednn import FastLinear
from ..per_picture import PerPicture
from .cutting import processed
from .language_model import LanguageModel

FAMILIES = ("idefics3", "smolvlm")  # by their model_type

_SLOT, _EDGE, _WHOLE = "<image>", "<fake_token_around_image>", "<global-img>"
_IMAGE = {"type": "image"}

Parts = list[str | None]  # of a message: its texts, and None where its picture stands


@dataclass(eq=False, repr=False, kw_only=True)
class VisionLanguageModel(LanguageModel):
    """Its maps and masks are those of the language model. The tower runs as it is, before them."""

    tower: Any  # the stock network
    processor: Any = None
    why_blind: InputError | None = None  # it has no processor, and so reads text alone

    def __post_init__(self) -> None:
        super().__post_init__()
        config = self.tower.config
        pixels = self.processor.max_image_size["longest_edge"] if self.processor else 0
        self.grid = (pixels // config.vision_config.patch_size // config.scale_factor,) * 2
        self._patches = Patches(0, *self.grid).tokens()
        self._numbers = {token.box: number for number, token in enumerate(self._patches)}
        self._features = PerPicture(self._looked_at)

    @property
    def can_see(self) -> bool:
        return not self.why_blind

    def _no_picture(self) -> InputError:
        if self.why_blind:
            return self.why_blind.detached()
        example = '[{"type": "image", "image": "dog.jpg"}, {"type": "text", "text": "What is it?"}]'
        return InputError(
            f"{self.name} reads one picture, in a chat. Give a message the content {example}.",
            f"{self.name} 只在对话中读取一张图片。请把某条消息的 content 写成 {example}。",
        )

    def _templated(self, messages: Any, most: int) -> Encoded:
        plain, pictures = split_pictures(messages)
        checked_messages(plain)
        if pictures and (self.why_blind or len(pictures) > 1):
            raise self._no_picture()
        if pictures and any(_SLOT in each["content"] for each in plain):
            raise InputError(
                f"A message holds {_SLOT}, which stands for the picture. Leave it out.",
                f"消息里有 {_SLOT}，它代表图片本身。请去掉它。",
            )
        chat = [(each["role"], _parts(each["content"])) for each in messages]
        texts = [{"content": part} for _, parts in chat for part in parts if part is not None]
        read = self.tokenizer.encode_chat(texts, most, partial(self._rendered, chat))
        if not pictures:
            return read
        patches, slot = iter(self._patches), self.tower.config.image_token_id
        tokens = tuple(
            replace(next(patches), start=token.start, end=token.end) if id_ == slot else token
            for id_, token in zip(read.ids, read.axis.tokens, strict=True)
        )
        picture = open_picture(pictures[0])
        return replace(read, axis=replace(read.axis, tokens=tokens), picture=picture)

    def _rendered(self, chat: list[tuple[str, Parts]], texts: Messages) -> str:
        """With these texts in place of its own, which is how their spans are found."""
        given = ({"type": "text", "text": each["content"]} for each in texts)
        text = self.tokenizer.rendered(
            [
                {"role": role, "content": [_IMAGE if it is None else next(given) for it in parts]}
                for role, parts in chat
            ]
        )
        if not any(None in parts for _, parts in chat):
            return text
        if text.count(_SLOT) != 1:
            raise InputError(
                f"The chat template leaves the picture out. Give {self.name} its own template, "
                "and put the picture into a message from the user.",
                f"对话模板没有放入图片。请用 {self.name} 自带的模板，并把图片放在用户的消息里。",
            )
        return text.replace(_SLOT, _EDGE + _WHOLE + _SLOT * len(self._patches) + _EDGE)

    @torch.no_grad()
    def _looked_at(self, image: Image.Image) -> Tensor:
        """(patches, width). In one piece: cut into tiles, the picture would be no one grid."""
        pixels = processed(self.processor, image, do_image_splitting=False).to(self.tower.device)
        with FastLinear():
            return self.tower.get_image_features(pixels, return_dict=True).pooler_output[0]

    def _input(self, source: Encoded, ids: Tensor, start: int) -> dict[str, Tensor]:
        tokens = enumerate(source.axis.tokens[start : start + ids.shape[1]])
        patches = {at: self._numbers[token.box] for at, token in tokens if token.box}
        if not (patches and source.picture):
            return super()._input(source, ids, start)
        embedded = self.runner.network.get_input_embeddings()(ids)
        embedded[:, list(patches)] = self._features(source.picture)[list(patches.values())]
        return {"inputs_embeds": embedded}


def _parts(content: Any) -> Parts:
    if isinstance(content, str):
        return [content]
    return [part["text"] if part["type"] == "text" else None for part in content]
