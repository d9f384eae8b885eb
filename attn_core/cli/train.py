"""attn-lab train"""

from __future__ import annotations

import hashlib
import shlex
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError, listed
from ..saving import WriteError, check_replaceable, replacing_folder
from ..tables import account
from . import inputs, terminal

if TYPE_CHECKING:
    from ..training.custom import Recipe
    from ..training.unfinished import Unfinished

_FEW = 10  # training texts in a class
_ROUGH = 100  # dev texts


def run(options: Namespace) -> None:
    dataset = inputs.dataset(options, labelled=True)
    rows = [row for row in zip(dataset.texts, dataset.labels, strict=True) if row[1]]
    if unlabelled := len(dataset.texts) - len(rows):
        terminal.remark(f"Rows without a label, left out: {unlabelled:,}.")
    terminal.remark(*account.pairing(dataset, used=False))

    from ..models.bundled.folder import SEED, our_files, seed_folders, training_of  # imports torch
    from ..training.custom import Recipe

    under = {name: getattr(options, name) for name in ("mask", "hard", "even")}
    recipe = Recipe(options.network, options.scratch, options.epochs, options.seed, under)
    texts, labels = [text for text, _ in rows], [str(label) for _, label in rows]
    out = shlex.quote(str(options.out))
    if options.seeds == 1:
        check_replaceable(options.out, our_files, options.overwrite)
        terminal.show(
            *_trained(options, options.out, recipe, texts, labels),
            f"Saved {options.out}. Open it under Your model in the app, or try:",
            f"  attn-lab evaluate FILE --model {out}",
        )
        return
    if our_files(options.out) or options.out.is_file():
        raise InputError(f"{options.out} is taken. Several seeds need a folder of their own.")
    folders = {
        at: options.out / SEED.format(at)
        for at in range(options.seed, options.seed + options.seeds)
    }
    for other in set(seed_folders(options.out)) - set(folders.values()):
        if training_of(other) != _stamp(recipe, texts, labels).encode():
            raise InputError(f"{other} is of another training. Remove it, or give a new folder.")
    for seed, folder in folders.items():
        figures = _trained(options, folder, replace(recipe, seed=seed), texts, labels)
        terminal.show(f"Seed {seed}, in {folder}", *figures[:2])
    terminal.show(
        "For the mean and the spread over these seeds, score other texts:",
        f"  attn-lab compare FILE --model {out}",
    )


def _trained(
    options: Namespace, out: Path, recipe: Recipe, texts: list[str], labels: list[str]
) -> list[str]:
    """Trains and saves one model. Returns its figures, in words."""
    from ..models.bundled.folder import CARD, load_folder, our_files, save_model, training_of
    from ..training import custom
    from ..training.baselines import BagOfWords
    from ..training.metrics import accuracy, scored
    from ..training.unfinished import Unfinished

    splits = custom.split(texts, labels, recipe.seed)
    sizes = Counter(row.label for row in splits.train)
    terminal.remark(
        f"{len(splits.labels)} classes: {listed(splits.labels)}. "
        f"Training on {len(splits.train):,} texts, and holding out {len(splits.dev):,} for dev."
    )
    if small := [name for index, name in enumerate(splits.labels) if sizes[index] < _FEW]:
        terminal.remark(f"Fewer than {_FEW} texts are seldom enough for a class: {listed(small)}.")
    model, schedule = custom.starting_model(splits, recipe), custom.schedule_for(splits, recipe)
    stamp = _stamp(recipe, texts, labels)
    if options.seeds > 1 and training_of(out) == stamp.encode():
        return ["It was trained already, on the same data with the same settings."]
    check_replaceable(out, our_files, options.overwrite)
    inputs.remark_on_unknown(model, texts)
    work = Unfinished(out, custom.identity(model, splits, recipe, schedule))
    if work.checkpoints() and not work.checkpoint.exists():
        terminal.remark(
            f"The training in {work.folder} had other data or settings, so this one starts from "
            "the beginning. That one is deleted once this model is saved."
        )

    with _saying_what_is_kept(work):
        with work.reserving_space(model):
            baseline = BagOfWords(splits.train)
            with _reporting(work, schedule.epochs) as callbacks:
                scores = custom.train(
                    model, splits, baseline, schedule, checkpoint=work.checkpoint, **callbacks
                )
        if len(scores) < schedule.epochs:
            terminal.remark("Stopped early: dev no longer improves.")

        with replacing_folder(out, our_files, options.overwrite) as folder:
            save_model(model, folder)
            reached = accuracy(*scored(load_folder(folder), splits.dev))  # type: ignore[arg-type]
            figures = _figures(reached, baseline.accuracy(splits.dev), len(splits.dev))
            about = f"{recipe}, trained on {len(splits.train):,} texts of {options.file.name}."
            rule = [f"Its own rule: {each}" for each in model.trained_under.changes()]
            card = "\n\n".join([f"# {out.name}", about, *rule, *figures, stamp]) + "\n"
            (folder / CARD).write_text(card, encoding="utf-8", errors="replace")
    work.remove()
    return figures


def _stamp(recipe: Recipe, texts: list[str], labels: list[str]) -> str:
    """The same for every seed."""
    from ..models.bundled.folder import TRAINING

    settings = replace(recipe, seed=0), recipe.under, texts, labels
    return TRAINING + hashlib.sha256(ascii(settings).encode()).hexdigest()[:16]


def _figures(reached: float, baseline: float, texts: int) -> list[str]:
    return [
        f"Dev accuracy: {reached:.1f} % on {texts:,} held-out texts.",
        f"Bag-of-words baseline (TF-IDF, linear SVM): {baseline:.1f} %.",
        "Dev also chose the best epoch, so score other texts for an unbiased figure."
        + " It is small, so both figures are rough." * (texts < _ROUGH),
    ]


@contextmanager
def _reporting(work: Unfinished, epochs: int) -> Iterator[dict[str, Any]]:
    """The loop's callbacks, as its keywords."""
    form, warned = "{percentage:3.0f}%|{bar}| {elapsed}, at most {remaining} to go", False

    def say(line: str) -> None:
        bar.clear()
        terminal.remark(line)

    def stepped(done: float) -> None:
        bar.initial = bar.initial or done  # the pace is this run's, not counting a resumed share
        bar.update(done - bar.n)

    def scored(scores: list[float]) -> None:
        say(f"Epoch {len(scores)} of {epochs}: dev {scores[-1]:.1f} %")

    def resumed(scores: list[float]) -> None:
        say(f"Resuming from {work.folder}, with {len(scores)} of {epochs} epochs finished.")

    def unsaved(error: WriteError) -> None:
        nonlocal warned
        if not warned:
            say(f"{error} The model's space is reserved, but an interruption may now lose work.")
        warned = True

    with terminal.progress(1, bar_format=form, smoothing=0, leave=False) as bar:
        yield {"stepped": stepped, "scored": scored, "resumed": resumed, "unsaved": unsaved}


@contextmanager
def _saying_what_is_kept(work: Unfinished) -> Iterator[None]:
    kept = f"The training is kept in {work.folder}: run the same command to resume."
    try:
        yield
    except KeyboardInterrupt:
        if work.checkpoint.exists():
            terminal.remark(f"Stopped. {kept}")
        raise
    except WriteError as error:
        if not work.checkpoint.exists():
            raise
        raise InputError(f"{error} {kept}") from error
