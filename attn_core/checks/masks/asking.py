"""The arguments of `check_masks`. A refusal shows the call that would work."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ...errors import InputError, quoted
from .causes import Evidence
from .subject import Key, Subject


class Asked(NamedTuple):
    first: Key | None  # the input that holds the tokens, if any can
    causal: Key | None
    real: Mapping[Key, Tensor]
    documents: Tensor | None
    guessed: bool  # `causal` was True, and named no input


def asked_of(subject: Subject, causal: Any, real: Any, documents: Any) -> Asked:
    first = next(iter(subject.given), 0)
    if not isinstance(real, Mapping):
        real = {} if real is None or real is False else {first: real}
    unasked = causal is False or causal is None
    ordered = None if unasked else _input(subject, first if causal is True else causal)
    keys = {name: _input(subject, name) for name in real}
    masks = {key: _real(subject, key, real[name]) for name, key in keys.items()}
    if masks and all(each.all() for each in masks.values()):
        raise InputError(
            "real is True everywhere, so there is no padding to check. Pad an item, or leave "
            "real out.",
            "real 全为 True，没有可检查的填充。请给某个样本加上填充，或去掉 real。",
        )
    main = ordered if ordered is not None else next(iter(masks), None)
    if main is None:
        main = next((key for key, each in subject.inputs.items() if _is_batch(each)), None)
    if documents is not None:
        main = _input(subject, first) if main is None else main
        documents = _documents(subject.size(main), documents)
    return Asked(main, ordered, masks, documents, causal is True)


def check_axes(subject: Subject, asked: Asked, calls: Sequence[Evidence]) -> None:
    """With other axes than (batch, time, …), correct code would seem to leak."""
    if asked.first is None or not calls:
        return
    x, shapes = subject.inputs[asked.first], {call.weights.shape for call in calls}
    unbatched = all(shape[0] != len(x) for shape in shapes)
    if x.ndim == 2 and x.is_floating_point() and unbatched and len(x) in next(iter(shapes))[2:]:
        raise InputError(
            f"The input has the shape {tuple(x.shape)}, and attention runs along its first axis, "
            "so it has no batch axis. Pass x[None]. If the module takes only one sequence, write "
            "ac.check_masks(lambda x: module(x[0])[None], x[None], …).",
            f"输入的形状是 {tuple(x.shape)}，而注意力是沿着它的第一维做的，所以它没有批次维。"
            "请传入 x[None]。如果模块只接受一个序列，请写成 "
            "ac.check_masks(lambda x: module(x[0])[None], x[None], …)。",
        )
    about_time = asked.causal is not None or asked.real or asked.documents is not None
    if about_time and x.ndim == 4 and any(shape[:3] == x.shape[:3] for shape in shapes):
        raise InputError(
            f"The input has the shape {tuple(x.shape)}, with heads on its second axis, where this "
            "check expects time. For a function of q, k and v, write "
            "ac.check_attention(function, causal=True).",
            f"输入的形状是 {tuple(x.shape)}，第二维是头，而本检查要求第二维是时间。"
            "对于 q、k、v 的函数，请写成 ac.check_attention(function, causal=True)。",
        )


def wrong_input(target: Key) -> InputError:
    return InputError(
        f"causal=True is about the first input, but the input {target!r} attends to that one, as "
        f"a decoder does to its source. Write causal={target!r}.",
        f"causal=True 针对的是第一个输入，但输入 {target!r} 会去看它，就像解码器去看源序列。"
        f"请写成 causal={target!r}。",
    )


def _is_batch(value: object) -> bool:
    return isinstance(value, Tensor) and value.ndim >= 2 and bool(value.numel())


def _input(subject: Subject, name: Any) -> Key:
    """Of a tuple, its first tensor, unless a (name, index) says otherwise."""
    inputs = subject.inputs
    fitting = [key for key in inputs if name == key or (isinstance(key, tuple) and name == key[0])]
    if not isinstance(name, int | str | tuple) or not fitting:
        raise InputError(
            f"There is no input {quoted(name)}. causal and real name one of: {list(inputs)}.",
            f"没有名为 {quoted(name)} 的输入。causal 和 real 应指向其中之一：{list(inputs)}。",
        )
    key = next((each for each in fitting if isinstance(inputs[each], Tensor)), fitting[0])
    if not _is_batch(x := inputs[key]):
        found = tuple(x.shape) if isinstance(x, Tensor) else type(x).__name__
        raise InputError(
            f"The input {key!r} must be a tensor (batch, time, ...), not {found}. For one "
            "sequence, pass x[None].",
            f"输入 {key!r} 应是形状为 (批次, 时间, ...) 的张量，而不是 {found}。"
            "只有一个序列时请传入 x[None]。",
        )
    return key


def _tensor(given: Any) -> Tensor:
    try:
        return torch.as_tensor(given).cpu()
    except (TypeError, ValueError, RuntimeError):
        return torch.empty(0)


def _real(subject: Subject, key: Key, given: Any) -> Tensor:
    """A tokenizer's attention_mask of 1 and 0 serves too."""
    size, real = subject.size(key), _tensor(given)
    real = subject.batch_major(real) if real.shape != size else real
    if real.shape != size or not ((real == 0) | (real == 1)).all() or not real.any():
        raise InputError(
            f"real must be bool of shape {size}: True at real tokens, False at padding. "
            f"It has shape {tuple(real.shape)} and type {real.dtype}.",
            f"real 应是形状为 {size} 的 bool 张量：真实词元为 True，填充为 False。"
            f"收到的形状是 {tuple(real.shape)}，类型是 {real.dtype}。",
        )
    return real.bool()


def _documents(size: tuple[int, int], given: Any) -> Tensor:
    numbers = _tensor(given)
    if numbers.shape != size or (numbers == numbers[:, :1]).all():
        raise InputError(
            f"documents must have the shape {size}, with the number of each position's document, "
            f"and two or more documents in some row. It has the shape {tuple(numbers.shape)}.",
            f"documents 的形状应是 {size}，给出每个位置所属文档的编号，"
            f"且至少有一行含两个以上的文档。收到的形状是 {tuple(numbers.shape)}。",
        )
    return numbers
