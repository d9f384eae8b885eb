"""What needs care in torch's own modules."""

import inspect
import re
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn

from ...errors import InputError, quoted


def checked_module(module: object) -> nn.Module:
    if not isinstance(module, nn.Module):
        raise InputError(
            f"This takes a torch.nn.Module, not {quoted(module)}. Put a function into a "
            "module's forward.",
            f"这里需要 torch.nn.Module，不能是 {quoted(module)}。函数请放进模块的 forward 里。",
        )
    return module


def uncompiled(module: nn.Module) -> AbstractContextManager[object]:
    """In this block, what `torch.compile` made runs as its plain Python, which can be watched."""
    marks = ("_orig_mod", "_compiled_call_impl")
    if any(getattr(each, mark, None) is not None for each in module.modules() for mark in marks):
        return torch.compiler.set_stance("force_eager")
    return nullcontext()


def refuse_scripted(module: nn.Module) -> None:
    for path, each in module.named_modules():
        name = path or type(each).__name__
        scripted = isinstance(each, torch.jit.ScriptModule)
        if scripted and re.search("softmax|attention", str(getattr(each, "inlined_graph", ""))):
            raise InputError(
                f"{name} is TorchScript, so its attention cannot be seen. Use the module from "
                "before torch.jit.script or torch.jit.trace.",
                f"{name} 是 TorchScript，看不到其中的注意力。请使用 torch.jit.script 或 trace "
                "之前的模块。",
            )


@contextmanager
def padding_as_on_the_fast_path(module: nn.Module) -> Iterator[None]:
    """A watched `nn.TransformerEncoder` leaves its fast path, on which padding comes out as 0."""
    thread = threading.get_ident()

    def emptied(
        encoder: nn.TransformerEncoder, arguments: Any, keywords: Any, output: Tensor
    ) -> Tensor:
        given = inspect.signature(encoder.forward).bind(*arguments, **keywords).arguments
        padding = given.get("src_key_padding_mask")
        if threading.get_ident() != thread or padding is None or given.get("mask") is not None:
            return output
        if not _skips_padding(encoder, given["src"], padding.bool()):
            return output
        nothing = torch.zeros_like(output[0, 0])
        return output.where(
            ~padding.bool()[..., None], encoder.norm(nothing) if encoder.norm else nothing
        )

    with ExitStack() as hooks:
        for each in module.modules():
            if type(each).forward is nn.TransformerEncoder.forward and each.use_nested_tensor:
                hooks.enter_context(each.register_forward_hook(emptied, with_kwargs=True))
        yield


def _skips_padding(encoder: nn.TransformerEncoder, source: Tensor, padding: Tensor) -> bool:
    first = encoder.layers[0]
    learns = torch.is_grad_enabled() and any(
        each.requires_grad for each in (source, *first.parameters())
    )
    return (
        torch.backends.mha.get_fastpath_enabled()
        and not (first.training or learns or torch.is_autocast_enabled())
        and source.ndim == 3
        and source.device.type in ("cpu", "cuda")
        and not (padding[:, :-1] & ~padding[:, 1:]).any()  # it stands at the end
    )
