"""What a network's head is, and what its outputs are called."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from torch import nn

from ...errors import InputError

Labels = Sequence[str] | Mapping[Any, str] | None


def is_named(network: nn.Module, ending: str) -> bool:
    return any(re.search(f"({ending})$", each.__name__) for each in type(network).__mro__)


def labels_of(network: Any, given: Labels) -> tuple[str, ...]:
    labels = [str(network.config.id2label[index]) for index in range(network.config.num_labels)]
    counts = Counter(labels)  # ImageNet has two classes called crane
    labels = [f"{each} ({at})" if counts[each] > 1 else each for at, each in enumerate(labels)]
    labels = ["original", "replaced"] if is_named(network, "ElectraForPreTraining") else labels
    names: list[str] = []  # unless `given` has one of these forms
    if given is None or isinstance(given, list | tuple):
        names = labels if given is None else list(given)
    elif isinstance(given, Mapping) and all(k in labels or k in range(len(labels)) for k in given):
        names = [given.get(label, given.get(index, label)) for index, label in enumerate(labels)]
    if len(set(map(str, names))) != len(names) or len(names) != len(labels):
        raise InputError(
            f"labels needs {len(labels)} different names, for: {', '.join(labels):.200}.",
            f"需要 {len(labels)} 个不同的标签名，依次对应：{', '.join(labels):.200}。",
        )
    return tuple(map(str, names))


def has_fresh_head(network: Any) -> bool:
    """Whether the head's biases, unlike the body's, are still exactly 0, as a new layer's are."""
    if network.config.num_labels == 1:  # a ranking loss never moves the bias of a single score
        return False
    body = {id(parameter) for parameter in network.base_model.parameters()}
    biases = [
        (id(p) in body, bool(p.any()))
        for key, p in network.named_parameters()
        if key.endswith("bias")
    ]
    return (True, True) in biases and (False, False) in biases and (False, True) not in biases
