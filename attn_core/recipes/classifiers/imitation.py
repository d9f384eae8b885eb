"""More sentences of a kind, written by a small language model tuned on a few thousand of them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn import functional as F

from ...saving import write_whole
from ...training.labelled import key
from ...training.loop import Objective, Schedule, fast_precision, fit

REPOSITORY, REVISION = "distilbert/distilgpt2", "2290a62682d06624634c1f46a6ad5be0f47f38aa"
LONGEST, BATCH = 26, 384  # tokens; sentences that are written at once
CHOICES = 200  # each token is drawn from this many of the likeliest


def imitations(texts: Sequence[str], count: int, work: Path) -> list[str]:
    """`count` new sentences. They are kept in `work`."""
    path = work / "imitations.json"
    if not path.exists():
        torch.manual_seed(0)
        tokenizer = transformers.AutoTokenizer.from_pretrained(REPOSITORY, revision=REVISION)
        network = transformers.AutoModelForCausalLM.from_pretrained(REPOSITORY, revision=REVISION)
        end = tokenizer.eos_token_id
        _tune(network, [[end, *tokenizer.encode(text)[:60], end] for text in texts])
        known, written = set(map(key, texts)), dict[str, str]()
        while len(written) < count:
            found = map(str.strip, tokenizer.batch_decode(_sample(network, end)))
            written |= {key(text): text for text in found if key(text) not in known and " " in text}
        write_whole(path, json.dumps(list(written.values())[:count]).encode())
    return list(json.loads(path.read_text(encoding="utf-8")))


def _tune(network: Any, rows: list[list[int]]) -> None:
    network.transformer.wte.requires_grad_(False)  # so that it keeps the words that these rows lack

    def loss(batch: Sequence[list[int]]) -> Tensor:
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, batch)), True, -100)
        logits = network(ids[:, :-1].clamp(min=0)).logits
        return F.cross_entropy(logits.flatten(0, 1).float(), ids[:, 1:].flatten())

    fit(
        Objective(network, lambda *_: rows, len, loss, lambda: 0.0),
        Schedule(1, 2e-4, batch_size=32),
    )


@torch.no_grad()
def _sample(network: Any, end: int) -> list[list[int]]:
    """Those of a batch that end in time. A finished one leaves the batch, which halves the work."""
    written, cache, finished = torch.full((BATCH, 1), end), None, []
    with fast_precision():
        while len(written) and written.shape[1] <= LONGEST:
            output = network(written[:, -1:], past_key_values=cache, use_cache=True)
            best = output.logits[:, -1].float().topk(CHOICES)
            drawn = best.indices.gather(1, best.values.softmax(dim=-1).multinomial(1))
            going = drawn[:, 0] != end
            finished += written[~going, 1:].tolist()
            written, cache = torch.cat([written, drawn], dim=1)[going], output.past_key_values
            cache.batch_select_indices(going.nonzero()[:, 0])
    return finished
