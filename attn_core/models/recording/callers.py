"""Where in the module a call is made, read from Python's stack. So the module needs no hooks."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import NamedTuple

import torch
from torch import Tensor, nn

_NOT_THE_USERS = (str(Path(torch.__file__).parent), str(Path(__file__).parents[2]))
_HEAD_COUNTS = ("num_heads", "n_heads", "n_head", "nhead", "heads", "h", "num_attention_heads")
_NO_SEQUENCE = re.compile("pos|bias|mask|resid|rot|freq|cond|time|emb|alibi|prev", re.IGNORECASE)
_CALL = nn.Module._call_impl.__code__


class Caller(NamedTuple):
    path: str  # as in `named_modules`. Empty for the module itself
    module: nn.Module
    line: str  # "file:number" of the nearest code that is neither torch's nor ours
    outermost: FrameType  # the same for all calls of one forward pass


class Callers:
    def __init__(self, module: nn.Module) -> None:
        self._known = {id(each): (path, each) for path, each in module.named_modules()}

    def here(self) -> Caller | None:
        """None outside the module."""
        if not (inside := list(self._frames())):
            return None
        passes = [frame for frame, *_ in inside if frame.f_code.co_name == "forward"]
        frame: FrameType | None = inside[0][0]
        while frame and frame.f_code.co_filename.startswith(_NOT_THE_USERS):
            frame = frame.f_back
        line = f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else ""
        return Caller(*inside[0][1:], line, passes[-1] if passes else inside[-1][0])

    def heads_within(self, batch: int) -> int:
        """Code that folds its heads into the batch names their number, and has a smaller input."""
        for module, given in self._calls():
            sizes = [size for each in given.values() for size in each.shape[:2]]
            for count in (getattr(module, name, None) for name in _HEAD_COUNTS):
                if isinstance(count, int) and count > 0 and batch / count in sizes:
                    return count
        return 1

    def has_two_sequences(self) -> bool:
        """Whether the nearest module that was given sequences got one for its queries alone."""
        for _, given in self._calls():
            found = [
                each
                for name, each in given.items()
                if each.ndim == 3 and each.is_floating_point() and not _NO_SEQUENCE.search(name)
            ]
            # Of three that differ, each may be a projection of one.
            if len(found) in (1, 2) or (len(found) > 2 and found[1] is found[2]):
                return found[0] is not found[:2][-1] and len(found[0]) == len(found[1])
        return False

    def _calls(self) -> Iterator[tuple[nn.Module, dict[str, Tensor]]]:
        """Each module with the tensors that it was given, by name, from the inside out."""
        for frame, _, module in self._frames():
            local = frame.f_locals
            if frame.f_code is _CALL:  # forward may have put other tensors under their names
                names = getattr(getattr(module.forward, "__code__", None), "co_varnames", ())[1:]
                given = dict(zip(names, local["args"], strict=False)) | local["kwargs"]
            elif frame.f_back and frame.f_back.f_code.co_filename != _CALL.co_filename:
                given = {name: local.get(name) for name in frame.f_code.co_varnames[1:3]}
            else:
                continue
            yield module, {name: each for name, each in given.items() if isinstance(each, Tensor)}

    def _frames(self) -> Iterator[tuple[FrameType, str, nn.Module]]:
        """Those of the module's methods, from the inside out."""
        frame = inspect.currentframe()
        while frame := frame and frame.f_back:
            code = frame.f_code
            if code.co_argcount and (
                found := self._known.get(id(frame.f_locals.get(code.co_varnames[0])))
            ):
                yield frame, *found
