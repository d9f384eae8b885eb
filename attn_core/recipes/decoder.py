"""The decoder: one language model for English and Chinese, trained from scratch."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import tokenizers
import torch
from safetensors.torch import save
from tokenizers import decoders, processors
from torch import Tensor, nn
from torch.nn import functional as F

from .. import annotated_decoder as net
from ..analysis.perplexity import perplexity
from ..assets import model_folder
from ..models.catalogue import load
from ..saving import write_whole
from ..text.tokenizer import SPACE, splitter
from ..training.loop import Objective, Schedule, fit
from . import corpora

START = "<s>"  # id 0. It begins every text
CHARACTERS = 3000  # rarer ones are spelled as bytes
REVIEW_CHARACTERS = 40  # longer Chinese reviews would outweigh all the English
REPEATED = 0.1  # the share of sentences that repeat an earlier one, which teaches it to look back
TEST_TEXTS, TEST_SENTENCES = 50, 10  # for each language, and in each text

Row = list[int]


def sentences(data: Path, split: str) -> dict[str, list[str]]:
    """By kind. A text for training is a run of sentences of one kind."""
    pairs = corpora.translation(data)[split] + corpora.opinions(split)
    reviews = [row.text for row in corpora.chinese_sentiment(data)[split]]
    reviews = [text for text in reviews if len(text) <= REVIEW_CHARACTERS and text[-1] in "。！"]
    return {
        # A word has other pieces without a space before it, as at the start of a prompt.
        "en": [(" " if at % 3 else "\n") + pair.en for at, pair in enumerate(pairs)],
        "zh": [pair.zh for pair in pairs] + reviews,
        "both": [f" {en} {zh}" if at % 2 else f" {zh} {en}" for at, (zh, en) in enumerate(pairs)],
    }


def vocabulary(texts: Sequence[str]) -> tokenizers.Tokenizer:
    pieces = tokenizers.Tokenizer(tokenizers.models.BPE(byte_fallback=True))
    pieces.pre_tokenizer = splitter()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=net.VOCABULARY,
        special_tokens=[START, *(f"<0x{byte:02X}>" for byte in range(256))],
        limit_alphabet=CHARACTERS,
        show_progress=False,
    )
    pieces.train_from_iterator(texts, trainer)
    plain = tokenizers.Tokenizer(pieces.model)  # or the bytes' names would be found in typed text
    plain.pre_tokenizer = splitter()
    plain.add_special_tokens([START])
    plain.post_processor = processors.TemplateProcessing(f"{START} $A", None, [(START, 0)])
    steps = [decoders.Replace(SPACE, " "), decoders.ByteFallback(), decoders.Fuse()]
    plain.decoder = decoders.Sequence(steps)
    return plain


def encoded(pieces: tokenizers.Tokenizer, texts: Sequence[str]) -> list[tuple[Row, Row]]:
    """Each as it begins a text, without a space, and as it follows another."""
    forms = ([text.lstrip() for text in texts], texts)
    ids = ([it.ids for it in pieces.encode_batch(each, add_special_tokens=False)] for each in forms)
    return list(zip(*ids, strict=True))


def packed(
    forms: Sequence[tuple[Row, Row]], chance: random.Random, repeated: float = 0.0
) -> Iterator[Row]:
    """Texts of the full length, from sentences in a random order."""
    row, used = [0], list[Row]()
    for first, later in chance.sample(forms, len(forms)):
        if used and chance.random() < repeated:
            row += chance.choice(used)
        row += later if used else first
        used.append(later)
        if len(row) >= net.POSITIONS:
            yield row[: net.POSITIONS]
            row, used = [0], []


def surprise(network: nn.Module, rows: Sequence[Row]) -> Tensor:
    ids = torch.tensor(rows, device=next(network.parameters()).device)
    return F.cross_entropy(network(ids[:, :-1])[0].flatten(0, 1), ids[:, 1:].flatten())


def trained(
    kinds: Sequence[Sequence[tuple[Row, Row]]],
    dev: Sequence[Sequence[tuple[Row, Row]]],
    checkpoint: Path,
    epochs: int,
) -> net.Decoder:
    network = net.Decoder()
    nn.init.normal_(network.embed_tokens.weight, std=0.02)
    network.to("cuda" if torch.cuda.is_available() else "cpu")
    held_out = [list(packed(forms, random.Random(0))) for forms in dev]

    def examples(_: int, chance: random.Random) -> list[Row]:
        return [row for forms in kinds for row in packed(forms, chance, REPEATED)]

    @torch.no_grad()
    def dev_score() -> float:
        return -math.exp(sum(float(surprise(network, rows)) for rows in held_out) / len(held_out))

    objective = Objective(network, examples, len, lambda rows: surprise(network, rows), dev_score)
    schedule = Schedule(epochs, 6e-3, 8, 0.02, weight_decay=0.1, batches_per_step=2, muon=True)
    fit(objective, schedule, checkpoint)
    return network.cpu()


def rotary_decoder(data: Path, work: Path, folder: Path, epochs: int = 2) -> None:
    train, dev = (sentences(data, split) for split in ("train", "dev"))
    # Ties between merges are broken at random, so a resumed run must reuse its vocabulary.
    if not (path := work / "tokenizer.json").exists():
        write_whole(path, vocabulary(train["en"] + train["zh"]).to_str().encode())
    pieces = tokenizers.Tokenizer.from_file(str(path))
    kinds, held_out = ([encoded(pieces, it) for it in each.values()] for each in (train, dev))
    save_as_llama(trained(kinds, held_out, work / "checkpoint.pt", epochs), pieces, folder)


def save_as_llama(network: net.Decoder, pieces: tokenizers.Tokenizer, folder: Path) -> None:
    from transformers import LlamaConfig, PreTrainedTokenizerFast

    config = {
        "architectures": ["LlamaForCausalLM"],
        "vocab_size": net.VOCABULARY,
        "max_position_embeddings": net.POSITIONS,
        "num_hidden_layers": net.LAYERS,
        "hidden_size": net.WIDTH,
        "intermediate_size": net.HIDDEN,
        "num_attention_heads": net.HEADS,
        "num_key_value_heads": net.KEY_HEADS,
        "rms_norm_eps": net.EPSILON,
        "rope_parameters": {"rope_type": "default", "rope_theta": net.BASE},
        "tie_word_embeddings": True,
        "bos_token_id": 0,
        "eos_token_id": None,  # its texts are cut, and never end
    }
    LlamaConfig.from_dict(config).save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_object=pieces, bos_token=START).save_pretrained(folder)
    write_whole(folder / "tokenizer.json", pieces.to_str().encode())  # without the indentation
    weights = {f"model.{name}": each.half() for name, each in network.state_dict().items()}
    write_whole(folder / "model.safetensors", save(weights, {"format": "pt"}))


def figures(name: str, data: Path, restrictions: Mapping[str, Any]) -> dict[str, Any]:
    """Perplexities on texts of test sentences, in a random order and without repeats."""
    model, (train, test) = load(name), (sentences(data, split) for split in ("train", "test"))
    pieces = tokenizers.Tokenizer.from_file(str(model_folder(name) / "tokenizer.json"))
    texts, baseline = {}, {}
    for language in ("en", "zh"):
        drawn = random.Random(0).sample(test[language], TEST_TEXTS * TEST_SENTENCES)
        runs = (drawn[at::TEST_TEXTS] for at in range(TEST_TEXTS))
        texts[language] = ["".join(run).lstrip() for run in runs]
        seen, asked = (
            torch.tensor([id_ for row in pieces.encode_batch(each) for id_ in row.ids[1:]])
            for each in (train[language], texts[language])
        )
        counts = seen.bincount(minlength=net.VOCABULARY) + 1
        baseline[language] = round(math.exp(-(counts / counts.sum())[asked].log().mean()), 1)

    def scores(options: Any) -> dict[str, float]:
        return {key: round(perplexity(model, each, **options), 1) for key, each in texts.items()}

    costs = {key: {"options": each, "scores": scores(each)} for key, each in restrictions.items()}
    return {"costs": costs, "baseline": baseline}
