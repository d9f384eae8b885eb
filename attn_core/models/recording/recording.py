"""`ac.record`: keep the attention of an unmodified module, and change it at our site."""

import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
from torch import Tensor, nn

from ...attention import RunState, Site
from ...errors import InputError, one_of, quoted, several, whole_number
from ...intervention import MODES, Intervention
from ...intervention.option import Shape
from ...intervention.options import CONFINED
from ...masks import Mask
from ...masks.positions import Extent
from ...picture import open_picture
from ...text.patches import Patches
from ...trace import MAP_NAMES, Trace
from ...trace.future import warn_of, warn_once
from ..base import remarks_on_boxes, remarks_on_words
from ..networks.interfaces import MapSize
from . import stock
from .attending import BLOCKED, Attending
from .calls import Call, trace_of
from .filing import Spot, within
from .grid import Grid, checked_grid, no_grid
from .labels import Labels, with_patches
from .watcher import Watcher

MAX_MEGABYTES = 1024
_PADDING = ("keys", "pooling")
_OVER_PATCHES = ("encoder", "pooling", "cross")  # a decoder's keys are what it writes
_ANY_SIZE = dict.fromkeys(MAP_NAMES, MapSize(10_000, 10_000))  # until the module has run

_OPTIONS = {*CONFINED, "seed"} - {"shift", "stretch"}  # a recording does not see q and k turn


def record(
    module: nn.Module,
    *,
    mask: Any = None,
    layers: Any = None,
    heads: Any = None,
    mute: Any = None,
    tokens: Any = None,
    source_tokens: Any = None,
    grid: Any = None,
    crop: Any = None,
    maps: Mapping[str, str] | None = None,
    only: str | Sequence[str] | None = None,
    last: int | None = None,
    max_megabytes: int = MAX_MEGABYTES,
    **options: Any,
) -> "Recording":
    """`with ac.record(module) as run:` keeps each attention call of the block in `run.calls`.

    `mask`, `layers`, `heads`, `mute` and `options` such as `boost` are those of `model.run`. Their
    words are found in `tokens`, a label for each position, and in an encoder-decoder's
    `source_tokens`. For `box` and `near`, `grid` gives a picture's rows and columns of patches, and
    `crop` the part of it that the module sees. `maps` names the map of the calls under a module
    path. `only` keeps just the calls under some paths, and `last` the newest few.
    """
    if unknown := options.keys() - _OPTIONS:
        raise InputError(
            f"record has no keyword {quoted(min(unknown))}. See help(ac.record).",
            f"record 没有 {quoted(min(unknown))} 这个参数。请查看 help(ac.record)。",
        )
    if maps is not None and not isinstance(maps, Mapping):
        raise InputError(
            f"maps takes a dict such as {{'blocks.*.attention': 'decoder'}}, not {quoted(maps)}.",
            f"maps 应是字典，例如 {{'blocks.*.attention': 'decoder'}}，不能是 {quoted(maps)}。",
        )
    named = {
        str(path): one_of("a map", name, MAP_NAMES, zh="maps 的值")
        for path, name in (maps or {}).items()
    }
    kept = None if only is None else list(map(str, several(only)))
    paths = [path for path, _ in stock.checked_module(module).named_modules()]
    for pattern in (*named, *(kept or ())):
        if not any(within(path, [pattern]) for path in paths):
            raise InputError(
                f"No path of the module fits {quoted(pattern)}. See its named_modules().",
                f"模块中没有与 {quoted(pattern)} 匹配的路径，请查看它的 named_modules()。",
            )
    return Recording(
        module,
        {"mask": mask, "layers": layers, "heads": heads, "mute": mute} | options,
        Labels(tokens, source_tokens),
        checked_grid(grid, crop),
        named,
        kept,
        None if last is None else whole_number("last", last, 1, 10**9),
        whole_number("max_megabytes", max_megabytes, 1, 10**9),
    )


class Recording:
    def __init__(
        self,
        module: nn.Module,
        changes: dict[str, Any],
        labels: Labels,
        grid: Grid | None,
        maps: Mapping[str, str],
        only: list[str] | None,
        last: int | None,
        max_megabytes: int,
    ) -> None:
        self.calls: list[Call] = []
        self._module, self._changes, self._maps = module, changes, maps
        self._only, self._last, self._megabytes = only, last, max_megabytes
        self._sizes: dict[str, MapSize] = {}
        self._change, self._labels = self._intervention(_ANY_SIZE), labels
        if self._change.words:
            labels.check()
        elif self._change.needs_locating and not grid:
            raise no_grid("A mask with box or near", "带有 box 或 near 的掩码")
        self._grid = grid
        # Until a map is reached, its special tokens are not known, and do not matter.
        self._patches = dict.fromkeys(_OVER_PATCHES, Patches(0, *grid)) if grid else {}
        self._exits: ExitStack | None = None
        self._opening: Mask | None = None  # the mask that opened a decoder's future

    def trace(
        self,
        queries: Any = None,
        keys: Any = None,
        item: int = 0,
        *,
        picture: Any = None,
        grid: Any = None,
        crop: Any = None,
    ) -> Trace:
        """One item of the batch, with these labels. `keys` are an encoder-decoder's source.

        A `picture` needs no labels, but a `grid`, here or in `record`.
        """
        if not self.calls:
            raise self._nothing_seen()
        cut = self._grid_of_trace(grid, crop)
        if picture is not None and not cut:
            raise no_grid("picture")
        if cut and (keys is not None or all(call.map == "decoder" for call in self.calls)):
            raise InputError(
                "With a grid, the patches are an encoder's keys, so leave keys out. If a module "
                "reads its patches causally, record it with maps={'*': 'encoder'}.",
                "给出 grid 时，图块就是编码器的键，请去掉 keys。"
                "如果模块按因果顺序读图块，请用 maps={'*': 'encoder'} 记录。",
            )
        changes = self._labels.located(self._change, self._patches, len(self.calls[0].weights))
        change = changes[item % len(changes)] if isinstance(item, int) else changes[0]
        trace = trace_of(
            type(self._module).__name__, self.calls, change, queries, cut or keys, item
        )
        return trace if picture is None else replace(trace, picture=open_picture(picture).preview)

    def __enter__(self) -> "Recording":
        if self._exits:
            raise InputError(
                "This recording is running already. Call ac.record again for another.",
                "这次记录已经在进行。要另做一次记录，请再调用 ac.record。",
            )
        stock.refuse_scripted(self._module)
        named = {where.map for where, _ in self._change.edits if where.map}
        masks = bool(self._change.masks)
        watcher = Watcher(self._module, self._keep, self._maps, masks, self._edit, named)
        with ExitStack() as exits:
            exits.enter_context(stock.uncompiled(self._module))
            exits.enter_context(stock.padding_as_on_the_fast_path(self._module))
            exits.enter_context(watcher)
            self._exits, self._kernels = exits.pop_all(), watcher.kernels
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        exits, self._exits = self._exits, None
        if exits:
            exits.close()
        if error:
            return
        if self._kernels:
            names = ", ".join(sorted(self._kernels))
            raise InputError(
                f"The module attends through {names}, a kernel that cannot be looked into. Switch "
                "it to scaled_dot_product_attention or plain torch for the recording.",
                f"模块通过 {names} 计算注意力，看不到这个内核的内部。"
                "记录时请改用 scaled_dot_product_attention 或普通的 torch 写法。",
            )
        if not self._sizes or (self._only and not self.calls):
            raise self._nothing_seen()
        self._intervention(self._sizes)  # refuses a map, layer or head that never came
        opening, self._opening = self._opening, None
        warn_of(opening)
        located = self._labels.located(self._change, self._patches)
        for remark in (*remarks_on_words(*located), *remarks_on_boxes(located[0])):
            warn_once(remark)

    def __repr__(self) -> str:
        return f"<Recording of {type(self._module).__name__}: {len(self.calls)} calls>"

    def _grid_of_trace(self, grid: Any, crop: Any) -> Grid | None:
        if not (own := self._grid):
            return checked_grid(grid, crop)
        asked = checked_grid(own[:2] if grid is None else grid, own.crop if crop is None else crop)
        if asked != own:
            raise InputError(
                "This grid or crop differs from the recording's. Give both to ac.record alone.",
                "这里的 grid 或 crop 与记录时的不同。请只在 ac.record 中给出它们。",
            )
        return own

    def _intervention(self, sizes: Mapping[str, MapSize]) -> Intervention:
        """A change that names no map is for the first one that the module uses."""
        shape = Shape(sizes, MODES, next(iter(self._sizes or sizes)))
        return Intervention.checked(shape, **self._changes)

    def _edit(self, spot: Spot, step: Attending) -> Attending:
        first, size = not self._sizes, self._sizes.get(spot.map, MapSize(0, 0))
        self._sizes[spot.map] = MapSize(
            max(size.layers, spot.layer + 1), max(size.heads, step.shape[1])
        )
        if first:
            self._change = self._intervention(_ANY_SIZE)
        edits = (edit for edit in self._change.edits if edit.what.stage)
        if any(edit.where.reaches(spot.map, spot.layer) for edit in edits):
            return step.after_edit(*self._at_the_site(spot, step))
        return step

    def _keep(self, spot: Spot, step: Attending) -> None:
        if self._only is None or within(spot.name, self._only):
            self._make_space(4 * math.prod(step.shape))
            weights, allowed = step.weights().detach(), step.seen
            if not step.edited and (step.rescaled or not allowed.any(dim=-1).all()):
                allowed = _as_used(weights, allowed, step.rescaled)
            cells = np.broadcast_to(allowed.cpu().numpy(), step.shape)
            self.calls.append(Call(*spot[:3], weights.float().cpu().numpy(), cells, *spot[4:]))

    def _at_the_site(self, spot: Spot, step: Attending) -> tuple[Tensor, Tensor]:
        """A key that no query may see is taken for padding, which stays masked whatever we open."""
        (batch, _, queries, keys), scores = step.shape, step.scores()
        if not step.over_keys:
            raise InputError(
                f"The softmax in {spot.name or 'the module'} does not run over the keys, so a mask "
                "has no meaning there. ac.check_masks says how to mend that.",
                f"{spot.name or '模块'} 中的 softmax 不是沿着键的方向做的，无法加掩码。可用 "
                "ac.check_masks 查看修正办法。",
            )
        own = (scores > BLOCKED if step.rescaled else step.seen).expand(batch, -1, queries, keys)
        real_keys, start = own.any(dim=(1, 2)), spot.start
        itself = spot.map in ("encoder", "decoder") and start + queries == keys
        real_queries = real_keys if itself else real_keys.new_ones(batch, start + queries)
        down, across = (Extent(n, n, find=lambda _: ()) for n in (start + queries, keys))
        if self._grid and spot.map in _OVER_PATCHES:
            self._patches[spot.map] = self._grid.patches(keys)
        self._change.check(with_patches({spot.map: (down, across)}, self._patches))
        # The module did not zero its padding's rows, so we do not either.
        changes = self._labels.located(self._change, self._patches, batch)
        if self._change.words and not start:
            self._labels.check_count(spot.map, keys, batch)
        state = RunState(*(Intervention(padding=_PADDING, edits=each.edits) for each in changes))
        state.start = start
        site = Site(state, spot.map, spot.layer, real_queries, real_keys)
        weights, allowed = site.weigh(scores, own), state.allowed[spot.map, spot.layer]
        if (allowed & (scores <= BLOCKED)).any():
            raise InputError(
                f"The mask opens cells that {spot.name or 'the module'} had masked, and their "
                "scores cannot be recovered. Begin the mask with own &, as in own & window(2).",
                f"掩码打开了 {spot.name or '模块'} 原本遮住的格子，而它们的得分已无法还原。"
                "请以 own & 开头，例如 own & window(2)。",
            )
        if spot.map == "decoder" and (allowed & ~own).triu(start + 1).any():
            self._opening = self._change.mask(spot.map, spot.layer)
        totals = step.weights().sum(dim=-1, keepdim=True) if step.rescaled else 1
        return weights * totals, allowed

    def _make_space(self, size: int) -> None:
        if self._last:
            del self.calls[: max(0, len(self.calls) + 1 - self._last)]
        if size + sum(call.weights.nbytes for call in self.calls) > self._megabytes * 2**20:
            raise InputError(
                f"The recorded weights would pass {self._megabytes:,} MB. Keep fewer with only= or "
                "last=, use a smaller batch, or raise max_megabytes.",
                f"记录的权重将超过 {self._megabytes:,} MB。请用 only= 或 last= 少保留一些、"
                "减小批次，或调高 max_megabytes。",
            )

    def _nothing_seen(self) -> InputError:
        name = type(self._module).__name__
        if self._sizes and self._only:
            return InputError(
                f"{name} made no attention call under {', '.join(self._only)}. Leave only= out "
                "to see the paths.",
                f"{name} 在 {'、'.join(self._only)} 之下没有注意力调用。去掉 only= "
                "可以看到全部路径。",
            )
        return InputError(
            f"No attention was seen in {name}. Call it inside the with block, in the same thread. "
            "Scripted code, foreign kernels, a softmax written out as exp and sum, and weights "
            "that are mixed across heads after the softmax cannot be seen.",
            f"在 {name} 中没有看到注意力。请在 with 块内、同一线程中调用它。脚本化的代码、"
            "外部内核、用 exp 和求和写出的 softmax，以及在 softmax 后跨头混合的权重，都看不到。",
        )


def _as_used(weights: Tensor, seen: Tensor, rescaled: bool) -> Tensor:
    """A cell may be zeroed after the softmax, and a row that is all -1e9 spreads its weight."""
    return weights > 0 if rescaled else seen | (weights > 0)
