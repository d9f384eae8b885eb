"""A language model with a vision tower, which turns a picture into tokens of its prompt."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from ...errors import InputError
from ...picture import open_picture
from ...text.chat import Messages
from ...text.patches import Patches
from ...text.tokenizer import Encoded
from .cutting import PerPicture, processed
from .language_model import LanguageModel

FAMILIES = ("idefics3", "smolvlm")  # by their model_type

_SLOT, _EDGE, _WHOLE = "<image>", "<fake_token_around_image>", "<global-img>"


@dataclass(eq=False, repr=False, kw_only=True)
class VisionLanguageModel(LanguageModel):
    """Its maps and masks are those of the language model. The tower runs as it is, before them."""

    processor: Any
    tower: Any  # the stock network

    def __post_init__(self) -> None:
        super().__post_init__()
        config = self.tower.config
        side = self.processor.max_image_size["longest_edge"] // config.vision_config.patch_size
        self.grid = (side // config.scale_factor,) * 2
        self._patches = Patches(0, *self.grid).tokens()
        self._numbers = {token.box: number for number, token in enumerate(self._patches)}
        self._features = PerPicture(self._looked_at)

    @property
    def can_see(self) -> bool:
        return True

    def _no_picture(self) -> InputError:
        example = '[{"type": "image", "image": "dog.jpg"}, {"type": "text", "text": "What is it?"}]'
        return InputError(
            f"{self.name} reads one picture, in a chat. Give a message the content {example}.",
            f"{self.name} 只在对话中读取一张图片。请把某条消息的 content 写成 {example}。",
        )

    def _templated(self, messages: Messages, pictures: list[tuple[int, Any]], most: int) -> Encoded:
        if len(pictures) > 1:
            raise self._no_picture()
        if not pictures:
            return self.tokenizer.encode_chat(messages, most, partial(self._rendered, None))
        if any(_SLOT in each["content"] for each in messages):
            raise InputError(
                f"A message holds {_SLOT}, which stands for the picture. Leave it out.",
                f"消息里有 {_SLOT}，它代表图片本身。请去掉它。",
            )
        picture = open_picture(pictures[0][1])
        read = self.tokenizer.encode_chat(messages, most, partial(self._rendered, pictures[0][0]))
        patches, slot = iter(self._patches), self.tower.config.image_token_id
        tokens = tuple(
            replace(next(patches), start=token.start, end=token.end) if id_ == slot else token
            for id_, token in zip(read.ids, read.axis.tokens, strict=True)
        )
        return replace(read, axis=replace(read.axis, tokens=tokens), picture=picture)

    def _rendered(self, with_picture: int | None, messages: Messages) -> str:
        """Its template expects a list of parts. The picture comes before its message's text."""
        in_parts = [
            {
                "role": each["role"],
                "content": [{"type": "image"}] * (at == with_picture)
                + [{"type": "text", "text": each["content"]}],
            }
            for at, each in enumerate(messages)
        ]
        text, slots = self.tokenizer.rendered(in_parts), _SLOT * len(self._patches)
        return text if with_picture is None else text.replace(_SLOT, _EDGE + _WHOLE + slots + _EDGE)

    @torch.no_grad()
    def _looked_at(self, image: Image.Image) -> Tensor:
        """(patches, width). In one piece: cut into tiles, the picture would be no one grid."""
        pixels = processed(self.processor, image, do_image_splitting=False).to(self.tower.device)
        return self.tower.get_image_features(pixels, return_dict=True).pooler_output[0]

    def _input(self, source: Encoded, ids: Tensor, start: int) -> dict[str, Tensor]:
        tokens = enumerate(source.axis.tokens[start : start + ids.shape[1]])
        patches = {at: self._numbers[token.box] for at, token in tokens if token.box}
        if not (patches and source.picture):
            return super()._input(source, ids, start)
        embedded = self.runner.network.get_input_embeddings()(ids)
        embedded[:, list(patches)] = self._features(source.picture)[list(patches.values())]
        return {"inputs_embeds": embedded}
