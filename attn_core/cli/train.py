"""attn-lab train"""

import shlex
from argparse import Namespace
from collections import Counter

from ..errors import listed
from ..saving import check_replaceable, replacing_folder
from ..tables import account
from . import inputs, terminal

_FEW = 10  # training texts in a class
_ROUGH = 100  # dev texts


def run(options: Namespace) -> None:
    dataset = inputs.dataset(options, labelled=True)
    rows = [row for row in zip(dataset.texts, dataset.labels, strict=True) if row[1]]
    if unlabelled := len(dataset.texts) - len(rows):
        terminal.remark(f"Rows without a label, left out: {unlabelled:,}.")
    terminal.remark(*account.pairing(dataset, used=False))

    from ..models.bundled.folder import CARD, FILES, load_folder, save_model  # imports torch
    from ..training import custom
    from ..training.baselines import BagOfWords
    from ..training.metrics import accuracy, scored

    check_replaceable(options.out, FILES, options.overwrite)
    splits = custom.split([text for text, _ in rows], [str(n) for _, n in rows], options.seed)
    sizes = Counter(row.label for row in splits.train)
    terminal.remark(
        f"{len(splits.labels)} classes: {listed(splits.labels)}. "
        f"Training on {len(splits.train):,} texts, and holding out {len(splits.dev):,} for dev."
    )
    if small := [name for index, name in enumerate(splits.labels) if sizes[index] < _FEW]:
        terminal.remark(f"Fewer than {_FEW} texts are seldom enough for a class: {listed(small)}.")
    recipe = custom.Recipe(options.network, options.scratch, options.epochs, options.seed)
    model, schedule = custom.starting_model(splits, recipe), custom.schedule_for(splits, recipe)
    inputs.remark_on_unknown(model, dataset.texts)
    baseline = BagOfWords(splits.train)

    form = "{percentage:3.0f}%|{bar}| {elapsed}, at most {remaining} to go"
    with terminal.progress(1, bar_format=form, smoothing=0, leave=False) as bar:

        def report(scores: list[float]) -> None:
            bar.clear()
            terminal.remark(f"Epoch {len(scores)} of {schedule.epochs}: dev {scores[-1]:.1f} %")

        scores = custom.train(
            model, splits, baseline, schedule, lambda to: bar.update(to - bar.n), report
        )
    if len(scores) < schedule.epochs:
        terminal.remark("Stopped early: dev no longer improves.")

    with replacing_folder(options.out, FILES, options.overwrite) as folder:
        save_model(model, folder)
        reached = accuracy(*scored(load_folder(folder), splits.dev))  # type: ignore[arg-type]
        figures = [
            f"Dev accuracy: {reached:.1f} % on {len(splits.dev):,} held-out texts.",
            f"Bag-of-words baseline (TF-IDF, linear SVM): {baseline.accuracy(splits.dev):.1f} %.",
            "Dev also chose the best epoch, so score other texts for an unbiased figure."
            + " It is small, so both figures are rough." * (len(splits.dev) < _ROUGH),
        ]
        about = f"{recipe}, trained on {len(splits.train):,} texts of {options.file.name}."
        card = "\n\n".join([f"# {options.out.name}", about, *figures]) + "\n"
        (folder / CARD).write_text(card, encoding="utf-8", errors="replace")
    terminal.show(
        *figures,
        f"Saved {options.out}. Open it under Your model in the app, or try:",
        f"  attn-lab evaluate FILE --model {shlex.quote(str(options.out))}",
    )
