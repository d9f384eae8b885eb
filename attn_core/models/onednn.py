"""Linear layers through oneDNN, which on AMD processors can be twice as fast as the default."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

_MANY = 32  # tokens
_HAS_ONEDNN = (
    torch.backends.mkldnn.is_available() and "512" in torch.backends.cpu.get_cpu_capability()
)


def multiplied(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear`, without a gradient. For a few tokens, the change of layout costs more."""
    if _HAS_ONEDNN and x.is_cpu and weight.is_contiguous() and x.shape[:-1].numel() >= _MANY:
        return F.linear(x.to_mkldnn(), weight, bias).to_dense()
    return F.linear(x, weight, bias)


class FastLinear(TorchFunctionMode):
    """Within its `with` block, every linear layer is `multiplied`."""

    def __torch_function__(
        self, function: Any, types: Any, arguments: Any = (), keywords: Any = None
    ) -> Any:
        if function is F.linear and not keywords:
            return multiplied(*arguments)
        return function(*arguments, **keywords or {})
