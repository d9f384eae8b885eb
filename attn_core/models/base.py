"""What every model offers, whatever its network."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from inspect import Parameter, Signature
from typing import Any, TypeVar

import numpy as np
import torch
from PIL.Image import Image
from torch import Tensor

from ..assets import SMOLVLM, VIT
from ..attention import RunState
from ..attention.rotary import Rotary
from ..cache_size import CacheSize
from ..errors import InputError, RunWarning, listed, one_of, quoted, several, whole_number
from ..intervention import Intervention
from ..intervention.intervention import check_keywords
from ..intervention.option import Shape
from ..intervention.options import OPTIONS
from ..masks.extents import extent_of
from ..masks.positions import Extent
from ..picture import Picture
from ..text.chat import Input, is_chat
from ..text.language import DIRECTIONS
from ..text.tokenizer import Encoded
from ..text.tokens import SENTENCE, Axis
from ..trace import AttentionMap, LayerHead, Prediction, Trace, main_map
from ..trace.future import opened_in, warn_of, warn_once
from ..trace.maps import no_attention_in
from .capabilities import Capabilities
from .explainable import Explainable
from .networks.interfaces import Block, MapSize

# In one batch of `run_each`, so that it takes no more memory than one long text does.
TOKENS_AT_ONCE = 512

T = TypeVar("T")
Axes = dict[str, tuple[Axis, Axis]]  # for each map, its queries and its keys


@dataclass(frozen=True)
class RunInput:
    """What a run asks for, beyond its intervention."""

    source: Encoded
    target: str | None = None
    direction: str | None = None
    max_new_tokens: int | None = None
    draft: str | None = None
    detail: bool | frozenset[str] = False


@dataclass(eq=False, repr=False, kw_only=True)
class Model(Capabilities, ABC):
    """Runs keep their state in a RunState of their own, so threads can share one model."""

    name: str
    maps: Mapping[str, MapSize] = field(init=False)
    max_tokens: int = field(init=False)
    without_attention: frozenset[int] = frozenset()  # the layers of a hybrid model that have none
    modes: tuple[str, ...] = ("global",)
    focus: dict[str, LayerHead] = field(default_factory=dict)  # for each map, what shows the most
    radius: int | None = None  # of the window in local attention
    mask_token: str | None = None  # what a masked language model fills in
    read_only: bool = False  # its maps can be seen, but not changed
    why_read_only: RunWarning | None = None
    untrained_head: bool = False  # so it gives no prediction
    reads_first_token: bool = False  # a classifier that looks at nothing else
    unsure_below: float | None = None  # a Step less likely than this is more often wrong than right
    cache_size: CacheSize | None = None  # a language model's, where the usual formula holds

    def run(self, text: Input, **keywords: Any) -> Trace:
        """Run a text, a chat or a picture, changed as asked. See docs/reference/python.md"""
        return self.run_each(text, [keywords])[0]

    def run_each(self, text: Input, changes: Sequence[Mapping[str, Any]]) -> list[Trace]:
        """`[run(text, **each) for each in changes]`, but sooner.

        Runs that differ only in their intervention share a batch, and equal ones run once.
        A change may also hold `edits`, a list of those that no keyword stands for.
        """
        read = cache(partial(self.read, text))
        runs = [self._checked(read, **keywords) for keywords in _listed(changes)]
        groups: dict[tuple[RunInput, str], list[Intervention]] = {}
        for given, intervention in dict.fromkeys(runs):
            groups.setdefault((given, intervention.mode), []).append(intervention)
        traces: dict[tuple[RunInput, Intervention], Trace] = {}
        for (given, _), group in groups.items():
            size = self.rows_at_once(given, TOKENS_AT_ONCE) if len(group) > 1 else 1
            for start in range(0, len(group), size):
                state = RunState(*group[start : start + size], detail=given.detail)
                with torch.inference_mode():
                    found = map(_saying_what_is_missing, self._run(given, state))
                    traces |= {(given, each.intervention): each for each in found}
        for (given, _), trace in traces.items():
            writes = given.target is None and (self.can_rewrite or bool(given.max_new_tokens))
            warn_of(opened_in(trace), written=writes)
            for remark in trace.remarks:
                warn_once(remark)
        return [traces[run] for run in runs]

    def checked(self, text: Input, **keywords: Any) -> tuple[RunInput, Intervention]:
        """What `run` would do with these keywords."""
        return self._checked(partial(self.read, text), **_listed([keywords])[0])

    def extents(self, given: RunInput) -> dict[str, tuple[Extent, Extent]]:
        """Of each map's queries and keys, as far as they are known before the run."""
        read, pooled = extent_of(given.source.axis), extent_of(SENTENCE)
        return axes_of(read, self._decoder_extent(given, read)) | {"pooling": (pooled, read)}

    def state_for(self, sources: Sequence[Encoded], change: Intervention) -> RunState:
        """For a batch of different texts. Each has the intervention's words in other places."""
        if not change.needs_locating:
            return RunState(change)
        return RunState(*(change.located(self.extents(RunInput(each))) for each in sources))

    def tokens_read(self, given: RunInput) -> int:
        target = () if given.target is None else self.encode(given.target).ids
        return len(given.source.ids) + len(target) + (given.max_new_tokens or 0)

    def rows_at_once(self, given: RunInput, tokens: int) -> int:
        """How many interventions share a batch of about so many tokens."""
        return max(1, tokens // self.tokens_read(given))

    def intervention(self, **options: Any) -> Intervention:
        """The checked form of `run`'s arguments that change the forward pass."""
        shape = Shape(self.maps, self.modes, main_map(self.maps))
        if self.can_turn and options.get("positions") is False:
            options |= {"positions": True, "stretch": 0}
        intervention = Intervention.checked(shape, **options)
        if intervention.acts_on("places") and not self.can_turn and not self.read_only:
            raise InputError(
                f"{self.name} has no rotary positions that can be moved. Leave shift and stretch "
                "out, or use rotary-decoder or a model like Llama.",
                f"{self.name} 没有可以移动的旋转位置。"
                "请去掉 shift 和 stretch，或改用 rotary-decoder 或 Llama 一类的模型。",
            )
        if intervention.acts_on("kept") and not self.can_continue:
            raise InputError(
                f"A budget is for a language model's cache, and {self.name} is none. Leave it "
                "out, or use rotary-decoder.",
                f"缓存上限只适用于语言模型，而 {self.name} 不是。请去掉它，或改用 rotary-decoder。",
            )
        if not intervention.positions and not self.can_drop_positions:
            raise InputError(
                f"{self.name} has no position vectors that can be left out. Leave positions out, "
                "or use transformer-classifier or transformer-translator.",
                f"{self.name} 没有可以去掉的位置向量。"
                "请去掉 positions，或改用 transformer-classifier 或 transformer-translator。",
            )
        if (why := self.why_read_only) and intervention.edits:
            raise InputError(
                f"{self.name} is read-only: its attention can be seen, but not changed. {why} "
                "To change attention, use another model, such as BERT or GPT-2.",
                f"{self.name} 是只读的：它的注意力可以查看，但不能修改。{why.zh}"
                "若要修改注意力，请换一个模型，例如 BERT 或 GPT-2。",
            )
        for where, _ in intervention.edits:
            paired = {head[0] for head in where.heads or () if isinstance(head, tuple)}
            for layers in filter(None, [where.layers, *({layer} for layer in paired)]):
                if layers <= self.without_attention:
                    raise no_attention_in(min(layers), self.layers_of(main_map(self.maps)))
        return intervention

    def layers_of(self, name: str) -> list[int]:
        """Those that have that map."""
        return [at for at in range(self.maps[name].layers) if at not in self.without_attention]

    def rotary(self, name: str, layer: int) -> Rotary | None:
        """How that layer turns its q and k, if it does."""
        return None

    @property
    def trained_under(self) -> Intervention:
        """A mask or the like that is part of the model. It acts before a run's own edits."""
        return Intervention()

    def with_neutral(self) -> "Model":
        """The form with negative, neutral and positive, over the same weights in memory."""
        raise no_neutral_class(self.name)

    def check(self, **arguments: object) -> None:
        """Refuse those of `run`'s arguments that this model does not take."""
        for name, value in arguments.items():
            if value is not None and name not in self.takes:
                raise self._not_taken(name)

    def read(self, text: Input, pair: str | None = None) -> Encoded:
        """The tokens that the model would read. A text without any is refused."""
        if is_chat(text):
            return self._encode_chat(text)
        if isinstance(text, Picture | Image):
            raise self._no_picture()
        text = as_text("The text", text)
        encoded = (
            self.encode(text) if pair is None else self._encode_pair(text, as_text("pair", pair))
        )
        whole, tokens = encoded.axis.text, encoded.axis.tokens
        if not any(whole[token.start : token.end].strip() for token in tokens):
            raise InputError("The text is empty. Type a sentence.", "文本是空的，请输入一句话。")
        return encoded

    @abstractmethod
    def encode(self, text: str) -> Encoded: ...

    @abstractmethod
    def output_projection(self, name: str, layer: int) -> np.ndarray | None:
        """W_O as (heads · head width, model width), if that attention layer has one."""

    @abstractmethod
    def block(self, name: str) -> Block | None:
        """What stands around that map's attention, if it is known to be a Transformer's block."""

    @abstractmethod
    def last_logits(self, given: RunInput, state: RunState, rows: int) -> Tensor:
        """(interventions, rows, choices), from one pass that writes nothing and makes no trace.

        A decoder chooses at each row, and these are its last. Other models have one row.
        """

    def target_ids(self, given: RunInput) -> tuple[int | None, ...]:
        """The token that follows each of those rows in a given target. None where none does."""
        return ()

    def choice(self, name: str) -> int:
        """Which of the logits is that label's, or that token's."""
        labels: tuple[str, ...] = getattr(self, "labels", ())
        return labels.index(one_of("metric", name, labels))

    def explainable(self, prediction: Prediction, label: str | None) -> Explainable | None:
        """What traces that prediction to words, if it is of a kind that can be."""
        decides = prediction.label is not None or prediction.score is not None
        return self if decides and isinstance(self, Explainable) else None

    def shares(self, logits: Tensor) -> Tensor:
        """As probabilities, unless it gives a single score."""
        return logits.softmax(dim=-1)

    @abstractmethod
    def _run(self, given: RunInput, state: RunState) -> Iterator[Trace]:
        """A trace for each of the state's interventions, in any order."""

    def _checked(
        self,
        read: Callable[[str | None], Encoded],
        *,
        pad_to: Any = None,
        target: Any = None,
        pair: Any = None,
        direction: Any = None,
        max_new_tokens: Any = None,
        draft: Any = None,
        detail: Any = False,
        **options: Any,
    ) -> tuple[RunInput, Intervention]:
        intervention = self.intervention(**options)
        texts = {"target": target, "pair": pair, "draft": draft}
        self.check(**texts, direction=direction, max_new_tokens=max_new_tokens)
        for name, value in texts.items():
            if value is not None:
                as_text(name, value)
        source = read(pair)
        if pad_to is not None:
            source = self._padded(source, whole_number("pad_to", pad_to, 0, self.max_tokens))
        if direction is not None:
            one_of("direction", direction, DIRECTIONS)
        if max_new_tokens is not None and target is None:
            max_new_tokens = whole_number("max_new_tokens", max_new_tokens, 0, self.max_tokens)
        else:
            max_new_tokens = None
        stages = detail if isinstance(detail, bool) else frozenset(map(str, several(detail)))
        given = RunInput(source, target, direction, max_new_tokens, draft, stages)
        if not intervention.edits:
            return given, intervention
        intervention.check(extents := self.extents(given))
        return given, intervention.located(extents)

    def _decoder_extent(self, given: RunInput, read: Extent) -> Extent:
        return read

    def _trace(
        self, given: RunInput, state: RunState, row: int, prediction: Prediction, axes: Axes
    ) -> Trace:
        """One row of the batch. Its arrays are copies, so it does not keep the batch alive."""
        maps = {name: self._recorded(name, state, row, *axes[name]) for name in self.maps}
        # A value that is the same for all rows, such as the position vectors, has only one.
        values = {
            place: value[row % len(value)].cpu().numpy().copy()
            for place, value in state.values.items()
        }
        intervention = state.interventions[row]
        parts = self.name, given.source.axis, intervention, maps, prediction, values
        picture = given.source.picture.preview if given.source.picture else None
        return Trace(*parts, picture, trained_under=self.trained_under)

    def _encode_pair(self, text: str, pair: str) -> Encoded:
        raise self._not_taken("pair")

    def _encode_chat(self, messages: Any) -> Encoded:
        raise InputError(
            f"{self.name} has no chat template, so it cannot read messages. Give it one string, "
            "or use a chat model, such as HuggingFaceTB/SmolLM2-135M-Instruct.",
            f"{self.name} 没有对话模板，不能读取消息。"
            "请给它一个字符串，或改用对话模型，例如 HuggingFaceTB/SmolLM2-135M-Instruct。",
        )

    def _no_picture(self) -> InputError:
        return InputError(
            f"{self.name} reads no pictures. Use {VIT} to classify one, or "
            f"{SMOLVLM} to ask about one.",
            f"{self.name} 不能读图片。给图片分类请用 {VIT}，就图片提问请用 {SMOLVLM}。",
        )

    def _padded(self, source: Encoded, length: int) -> Encoded:
        return source.padded(length)

    def _not_taken(self, argument: str) -> InputError:
        return InputError(
            f"{self.name} takes no {argument}. Leave that argument out.",
            f"{self.name} 不接受 {argument} 参数，请去掉它。",
        )

    def _recorded(
        self, name: str, state: RunState, row: int, queries: Axis, keys: Axis
    ) -> AttentionMap:
        def of_layers(records: dict[tuple[str, int], Tensor]) -> list[Tensor]:
            found = {at: each[row] for (of, at), each in records.items() if of == name}
            found |= {at: torch.zeros_like(found[max(found)]) for at in self.without_attention}
            return [found[layer] for layer in range(self.maps[name].layers)]

        weights = torch.stack(of_layers(state.weights)).cpu().numpy()
        rules = torch.broadcast_tensors(*of_layers(state.allowed))
        centres = state.centres[name][row].numpy().copy() if name in state.centres else None
        by_head = state.interventions[row].masks_by_head(name)  # another row's may be
        allowed = torch.stack([rule if by_head else rule[:1] for rule in rules]).cpu().numpy()
        return AttentionMap(name, weights, allowed, queries, keys, centres, self.without_attention)

    def __repr__(self) -> str:
        return f"<{self.task} model {self.name}>"


def _keywords() -> dict[str, Any]:
    """Those of `run`, with their defaults: the options of an intervention, and of its input."""
    of_the_input = Model._checked.__kwdefaults__ or {}
    return {keyword: option.default for keyword, option in OPTIONS.items()} | of_the_input


Model.run.__signature__ = Signature(  # type: ignore[attr-defined]  # for help() and completion
    [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in ("self", "text")]
    + [Parameter(name, Parameter.KEYWORD_ONLY, default=it) for name, it in _keywords().items()]
)


def _listed(changes: Any) -> list[Mapping[str, Any]]:
    dicts = several(changes)
    if isinstance(changes, Mapping) or not all(isinstance(each, Mapping) for each in dicts):
        example = '[{}, {"mask": "causal"}]'
        raise InputError(
            f"changes takes a list of dicts, such as {example}; found {quoted(changes)}.",
            f"changes 应是字典的列表，例如 {example}；收到的是 {quoted(changes)}。",
        )
    check_keywords((name for each in dicts for name in each), _keywords())
    return dicts


def _saying_what_is_missing(trace: Trace) -> Trace:
    remarks = remarks_on_words(trace.intervention) + remarks_on_boxes(trace.intervention)
    return replace(trace, remarks=(*trace.remarks, *remarks)) if remarks else trace


def remarks_on_words(*located: Intervention) -> list[RunWarning]:
    """If none of these texts has any of the words."""
    if not all(missing := [each.missing_words() for each in located]):
        return []
    words = listed(missing[0])
    english = f"The model read no whole word {words}, so that matches no token."
    return [RunWarning(english, f"模型读到的文本中没有完整的词 {words}，所以它不对应任何词元。")]


def remarks_on_boxes(located: Intervention) -> list[RunWarning]:
    return [
        RunWarning(
            f"No patch has its centre in {box}, so that matches no token. The box may be too "
            "small, or lie in a part that the model crops off.",
            f"没有哪个图块的中心落在 {box} 里，所以它不对应任何词元。"
            "这个范围可能太小，或者位于被模型裁掉的部分。",
        )
        for box in located.empty_boxes()
    ]


def axes_of(read: T, written: T) -> dict[str, tuple[T, T]]:
    return {"encoder": (read, read), "decoder": (written, written), "cross": (written, read)}


def no_neutral_class(name: object) -> InputError:
    return InputError(
        f"{name} has no neutral class to switch on. Leave neutral out, or use "
        "transformer-classifier or bilstm-classifier.",
        f"{name} 没有可开启的中性类别。"
        "请去掉 neutral，或改用 transformer-classifier 或 bilstm-classifier。",
    )


def not_one_token(name: str, pieces: Sequence[str]) -> InputError:
    shown = " | ".join(pieces[:12])
    return InputError(
        f"The metric {quoted(name)} is {len(pieces)} tokens for this model, not one: {shown}. "
        "Use its first token, try it with a space in front, or give it as the target and use "
        "the metric 'target'.",
        f"指标 {quoted(name)} 在这个模型里是 {len(pieces)} 个词元，而不是一个：{shown}。"
        "请改用它的第一个词元，或在前面加一个空格；也可以把它作为 target，并用指标 'target'。",
    )


def as_text(what: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(
            f"{what} must be one string, not {quoted(value)}.",
            f"这里需要一个字符串，不能是 {quoted(value)}。",
        )
    return value
