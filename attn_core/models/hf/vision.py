"""Vision Transformers. A picture's patches are their tokens, after a class token."""

import difflib
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from ...attention import RunState
from ...errors import InputError, listed, quoted
from ...intervention import Intervention
from ...picture import open_picture
from ...text.chat import Input, is_chat
from ...text.patches import CLASS, Patches
from ...text.tokenizer import Encoded
from ...text.tokens import Axis, Box, Token
from ...trace import Prediction, Trace
from ..base import RunInput, axes_of
from ..capabilities import Task
from ..explainable import Seeing
from ..onednn import FastLinear
from ..per_picture import PerPicture
from .bridge import Live, tokens_that_fit
from .classifier import Classifying
from .cutting import processed, seen_box
from .readers import Published
from .stock import Unfit, main_output

# By their model_type. In these, the patches are one grid, and follow the special tokens.
FAMILIES = ("vit", "deit", "dinov2", "dinov2_with_registers")

_running: ContextVar[RunState] = ContextVar("running")


@dataclass(eq=False, repr=False, kw_only=True)
class PictureEncoder(Published):
    """A picture's maps without a prediction."""

    task: ClassVar[Task] = "picture-encoding"

    processor: Any
    pixel_size: tuple[int, int]  # the height and width of what the processor makes

    def __post_init__(self) -> None:
        super().__post_init__()
        patch = self.config.patch_size
        self._patch = (patch, patch) if isinstance(patch, int) else tuple(patch)
        self.grid = self.pixel_size[0] // self._patch[0], self.pixel_size[1] // self._patch[1]
        registers = range(getattr(self.config, "num_register_tokens", 0))
        names = ["[distillation]"] * (self.config.model_type == "deit")
        names += [f"[register {number}]" for number in registers]
        self._specials = CLASS, *(Token(name, "special") for name in names)
        self.max_tokens = len(self._specials) + self.grid[0] * self.grid[1]
        if self.max_tokens > (most := tokens_that_fit(self.maps)):
            raise Unfit(
                f"it makes {self.max_tokens:,} tokens of a picture, and its maps fit {most:,}",
                f"它把图片切成 {self.max_tokens:,} 个词元，而它的注意力图最多容纳 {most:,} 个",
            )
        self._is_dino = self.config.model_type.startswith("dinov2")
        # DINOv2 finds the subject in its last layer. ViT's later ones look mostly at blank patches.
        layers = self.maps["encoder"].layers
        self.focus = {"encoder": (layers - 1 if self._is_dino else layers // 3, None)}
        self._pixels = PerPicture(partial(processed, self.processor))
        if isinstance(self.runner, Live):
            self.runner.short_tokens = self.max_tokens

    def read(self, text: Input, pair: str | None = None) -> Encoded:
        self.check(pair=pair)
        if is_chat(text):
            return self._encode_chat(text)
        picture = open_picture(text)
        left, top, right, bottom = seen_box(self.processor, *picture.preview.size)
        # Pixels that are left over at the right and the bottom belong to no patch.
        down, across = (self.grid[at] * self._patch[at] / self.pixel_size[at] for at in (0, 1))
        seen = Box(left, top, left + across * (right - left), top + down * (bottom - top))
        tokens = self._specials + Patches(len(self._specials), *self.grid, seen).tokens()
        return Encoded(tuple(range(len(tokens))), Axis("", tokens), picture=picture)

    def encode(self, text: str) -> Encoded:
        raise InputError(
            f"{self.name} reads pictures, not text. Use a model of text here.",
            f"{self.name} 读的是图片而不是文本。这里请改用文本模型。",
        )

    def last_logits(self, given: RunInput, state: RunState, rows: int) -> Tensor:
        return self._output(self._pixels_of(given.source), state)[:, None]

    def _padded(self, source: Encoded, length: int) -> Encoded:
        raise self._not_taken("pad_to")

    def _run(self, given: RunInput, state: RunState) -> Iterator[Trace]:
        logits, axis = self._quickly(given.source, state), given.source.axis
        state.note("output", 0, logits=logits)
        for row, each in enumerate(logits):
            prediction = self._interpret(each, given.source) if self.can_predict else Prediction()
            yield self._trace(given, state, row, prediction, axes_of(axis, axis))

    def _interpret(self, logits: Tensor, source: Encoded) -> Prediction:
        return Prediction()

    def _pixels_of(self, source: Encoded) -> Tensor:
        assert source.picture
        return self._pixels(source.picture).to(self.runner.network.device)

    def _quickly(self, source: Encoded, state: RunState) -> Tensor:
        pixels = self._pixels_of(source)
        with FastLinear():
            return self._output(pixels, state)

    def _output(self, pixels: Tensor, state: RunState) -> Tensor:
        pixels = pixels.expand(len(state.interventions), -1, -1, -1)
        real = pixels.new_ones(len(pixels), self.max_tokens, dtype=torch.bool)
        token = _running.set(state)
        try:
            return main_output(self.runner(state, {"encoder": (real, real)}, pixel_values=pixels))
        finally:
            _running.reset(token)


@dataclass(eq=False, repr=False, kw_only=True)
class PictureClassifier(Classifying, PictureEncoder, Seeing):
    task = "picture-classification"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.reads_first_token = True
        self.pools_patches = self._is_dino
        if self.pools_patches and not self.read_only:
            hook = partial(_without_hidden_patches, len(self._specials))
            self.runner.network.base_model.register_forward_hook(hook)

    def choice(self, name: str) -> int:
        """A label, or one of the names in it: ImageNet's "tabby, tabby cat" has two."""
        if name in self.labels:
            return self.labels.index(name)
        names = [label.casefold().split(", ") for label in self.labels]
        wanted = str(name).strip().casefold()
        found = [at for at, each in enumerate(names) if wanted in (*each, ", ".join(each))]
        if len(found) == 1:
            return found[0]
        close = difflib.get_close_matches(wanted, [part for each in names for part in each])
        found += [at for at, each in enumerate(names) if wanted in " ".join(each).split()]
        found += [at for part in close for at, each in enumerate(names) if part in each]
        offered = listed([self.labels[at] for at in dict.fromkeys(found)] or self.labels, 6)
        raise InputError(
            f"{quoted(name)} does not name one class of {self.name}. Use one such as: {offered}.",
            f"{quoted(name)} 不是 {self.name} 的某一个类别。请使用类别名，例如：{offered}。",
        )

    @torch.inference_mode()
    def outputs_under(self, source: Encoded, changes: Sequence[Intervention]) -> Tensor:
        return self.shares(self._quickly(source, RunState(*changes))).cpu()

    @torch.enable_grad()
    def weight_gradients(
        self, source: Encoded, change: Intervention, output: int
    ) -> list[tuple[Tensor, Tensor]]:
        state = RunState(change)
        logit = self._output(self._pixels_of(source).clone().requires_grad_(), state)[0, output]
        weights = list(state.weights.values())
        found = torch.autograd.grad(logit, weights, allow_unused=True, materialize_grads=True)
        return [(each[0].detach(), slope[0]) for each, slope in zip(weights, found, strict=True)]


def _without_hidden_patches(first: int, _: nn.Module, __: object, output: Any) -> None:
    """DINOv2's head also reads the mean of the patches. Those that nobody sees leave it."""
    states = output.last_hidden_state
    layers = [each.any(dim=(1, 2)) for each in _running.get().allowed.values()]
    seen = torch.stack(layers).any(dim=0)[:, first:, None]  # (B, patches, 1)
    if not seen.all():
        patches = states[:, first:]
        mean = (patches * seen).sum(1, keepdim=True) / seen.sum(1, keepdim=True).clamp(min=1)
        output.last_hidden_state = torch.cat([states[:, :first], patches.where(seen, mean)], 1)
