"""Train a classifier on a user's own texts and labels."""

import hashlib
import math
import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

import torch

from ..analysis.corpus import check_fit
from ..assets import model_folder
from ..errors import InputError, listed
from ..models.bundled.classifier import Classifier
from ..models.bundled.folder import load_folder
from . import focus
from .baselines import BagOfWords
from .labelled import Labelled, key
from .loop import Schedule, fit
from .metrics import best_calibration, scored
from .stretches import with_stretches
from .vocabulary import extended

MIN_ROWS, MIN_ROWS_A_CLASS = 20, 2
DEV_SHARE, MOST_DEV_ROWS = 0.1, 5000
FEWEST_STEPS, MOST_EPOCHS = 300, 30  # a small file gets more epochs
SMALL_FILE, SMALL_BATCH = 1000, 16  # texts
FOCUS_TEXTS = 100

SCHEDULES = {
    "transformer": Schedule(3, rate=2.5e-4, batch_size=64, patience=2),
    "bilstm": Schedule(8, rate=3e-3, batch_size=64, patience=3),
}


@dataclass(frozen=True)
class Recipe:
    network: str = "transformer"  # a key of SCHEDULES
    scratch: bool = False
    epochs: int | None = None
    seed: int = 0
    under: Mapping[str, Any] = field(default_factory=dict, repr=False)  # mask, hard or even

    def __str__(self) -> str:
        start = "random weights" if self.scratch else f"the bundled {self.network}-classifier"
        return f"A {self.network} classifier from {start}, with seed {self.seed}"


@dataclass(frozen=True)
class Splits:
    labels: tuple[str, ...]
    train: list[Labelled]
    dev: list[Labelled]


def split(texts: Sequence[str], labels: Sequence[str], seed: int = 0) -> Splits:
    """Each class gives dev its share. Copies of a text stay on one side, or dev would flatter."""
    names = _classes(labels)
    numbers = {name: number for number, name in enumerate(names)}
    copies: dict[str, list[Labelled]] = defaultdict(list)
    for text, label in zip(texts, labels, strict=True):
        copies[key(text) or text].append(Labelled(text, numbers[label]))
    if len(copies) < MIN_ROWS:
        raise InputError(
            f"Training needs at least {MIN_ROWS} different labelled texts, and the file has "
            f"{len(copies)}. Add more; some hundreds for each class work well.",
            f"训练至少需要 {MIN_ROWS} 条不同的带标签文本，而文件里只有 {len(copies)} 条。"
            "请再添加一些；每个类别有几百条时效果较好。",
        )
    by_class = defaultdict(list)
    for rows in copies.values():
        by_class[rows[0].label].append(rows)
    share, chance = min(DEV_SHARE, MOST_DEV_ROWS / len(copies)), random.Random(seed)
    splits = Splits(names, [], [])
    for groups in by_class.values():
        chance.shuffle(groups)
        held = max(1, round(share * len(groups))) if len(groups) >= MIN_ROWS_A_CLASS else 0
        splits.dev.extend(row for rows in groups[:held] for row in rows)
        splits.train.extend(row for rows in groups[held:] for row in rows)
    if not splits.dev or len({row.label for row in splits.train}) < 2:
        raise InputError(
            "Too many texts are copies of each other. Add different texts to each class.",
            "彼此重复的文本太多。请给每个类别添加不同的文本。",
        )
    return splits


def _classes(labels: Sequence[str]) -> tuple[str, ...]:
    counts = Counter(labels)
    if len(counts) < 2:
        raise InputError(
            f"Training needs at least two classes, and the file has only {listed(list(counts))}. "
            "Add texts of another class, or choose another --label-column.",
            f"训练至少需要两个类别，而文件里只有 {listed(list(counts))}。"
            "请添加其他类别的文本，或用 --label-column 另选一列。",
        )
    if len(counts) > max(10, len(labels) / MIN_ROWS_A_CLASS):
        raise InputError(
            f"The label column has {len(counts):,} different values in {len(labels):,} rows, too "
            "many to be classes. Choose another --label-column, or add rows.",
            f"标签列在 {len(labels):,} 行中有 {len(counts):,} 个不同的值，太多了，不能当作类别。"
            "请用 --label-column 另选一列，或增加行数。",
        )
    numeric = all(label.isdecimal() for label in counts)
    return tuple(sorted(counts, key=lambda label: (len(label) * numeric, label)))


def starting_model(splits: Splits, recipe: Recipe) -> Classifier:
    """The bundled classifier of that kind, with a larger vocabulary and a new last layer."""
    torch.manual_seed(recipe.seed)
    bundled = cast(Classifier, load_folder(model_folder(f"{recipe.network}-classifier")))
    rule = bundled.intervention(**recipe.under)
    if rule.words:
        raise InputError(
            "A model cannot be trained under a mask that names words. Use positions, or take "
            "those words out of the file.",
            "不能在含有词的掩码下训练模型。请改用位置，或把这些词从文件中去掉。",
        )
    check_fit(bundled, (row.text for row in splits.train), rule)
    tokenizer, embedding = extended(
        bundled.tokenizer,
        bundled.network.embedding.weight,
        (row.text for row in splits.train),
        bundled.max_tokens,
    )
    sizes = replace(bundled.network.sizes, vocabulary=len(tokenizer))
    fresh = type(bundled.network)(sizes, len(splits.labels))
    fresh.trained_under = rule
    if recipe.scratch:
        torch.nn.init.normal_(fresh.embedding.weight, std=0.1)
        if recipe.network == "transformer":
            torch.nn.init.normal_(fresh.get_parameter("positions"), std=0.02)
    else:
        body = {
            name: weights
            for name, weights in bundled.network.state_dict().items()
            if not name.startswith("classifier.")
        }
        fresh.load_state_dict(fresh.state_dict() | body | {"embedding.weight": embedding})
    return Classifier(name=fresh.kind, network=fresh, tokenizer=tokenizer, labels=splits.labels)


def schedule_for(splits: Splits, recipe: Recipe) -> Schedule:
    schedule = SCHEDULES[recipe.network]
    size = SMALL_BATCH if len(splits.train) < SMALL_FILE else schedule.batch_size
    steps = math.ceil(2 * len(splits.train) / size)  # each text, and a stretch of it
    enough = min(MOST_EPOCHS, max(schedule.epochs, math.ceil(FEWEST_STEPS / steps)))
    return replace(
        schedule,
        epochs=recipe.epochs or enough,
        batch_size=size,
        patience=max(schedule.patience or 0, enough // 3),
        seed=recipe.seed,
    )


def identity(model: Classifier, splits: Splits, recipe: Recipe, schedule: Schedule) -> str:
    """Equal for two runs only if one may go on from the other's checkpoint.

    It hashes reprs, so a renamed class or field would leave every stored checkpoint unfound.
    """
    settings = (recipe, schedule, model.network.sizes, splits.labels, len(splits.train))
    digest = hashlib.sha256(model.tokenizer.pieces.to_str().encode())
    for part in (settings, *model.trained_under.changes(), *splits.train, *splits.dev):
        digest.update(ascii(part).encode())
    return digest.hexdigest()[:16]


def train(
    model: Classifier, splits: Splits, baseline: BagOfWords, schedule: Schedule, **options: Any
) -> list[float]:
    """Leaves the model at its best epoch, calibrated. Takes and returns what `fit` does."""
    scores = fit(with_stretches(model, splits.train, splits.dev, baseline), schedule, **options)
    # A small dev split without a mistake would ask for ever more confidence.
    model.calibration = max(1.0, best_calibration(scored(model, splits.dev)))
    if "encoder" in model.maps:
        texts = [row.text for row in splits.dev[:: max(1, len(splits.dev) // FOCUS_TEXTS)]]
        model.focus["encoder"] = focus.telling_head(model, "encoder", texts)
    return scores
