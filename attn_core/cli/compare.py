"""attn-lab compare"""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .. import plot
from ..analysis.comparison import report
from ..analysis.comparison.table import checked_groups, table
from ..analysis.corpus import as_classifier
from ..assets import BUNDLED
from ..drawings import export
from ..errors import InputError
from ..tables import columns
from . import inputs, terminal

if TYPE_CHECKING:
    import pandas as pd

    from ..tables.table import Dataset


def run(options: Namespace) -> None:
    inputs.check_outputs(options.out, (*report.SUFFIXES, *export.SUFFIXES), options.width_cm)
    dataset, groups = inputs.dataset(options, labelled=True), None
    if options.by:
        checked_groups(groups := dataset.cells(columns.chosen(dataset.table.columns, options.by)))
    frame = _compared(options, dataset, groups)
    try:
        said = frame.attrs["summary"]
        if options.json:
            rows = json.loads(frame.to_json(orient="records", double_precision=15))
            terminal.show(json.dumps({"summary": said, "rows": rows}))
        else:
            header, rows = report.readable(frame, options.language)
            cells = [[" ".join(cell.split()) for cell in row] for row in (header, *rows)]
            terminal.show(*terminal.aligned(cells), "", said, report.notes(frame, options.language))
    finally:  # the files are wanted even if nobody reads on, as under `| head`
        for path in options.out:
            drawn = path.suffix.lower() in export.SUFFIXES
            saved = plot.intervals(frame, language=options.language) if drawn else frame
            inputs.save(saved, [path], options)


def _compared(options: Namespace, dataset: Dataset, groups: list[str] | None) -> pd.DataFrame:
    from ..analysis.comparison import running  # imports torch
    from ..models.bundled.folder import seed_folders, training_of

    names, changes = inputs.compared(options)
    folders = {n: [] if n in BUNDLED else seed_folders(Path(n).expanduser()) for n in names}
    for name, trained in folders.items():
        if len(set(map(training_of, trained))) > 1:
            raise InputError(f"The seeds in {name} are not one training. Train them again.")
    seeds: dict[str, Sequence[str | Path]] = {
        name: found or [name] for name, found in folders.items()
    }
    running.check_size(sum(map(len, seeds.values())), len(changes))

    plans: dict[str, running.Plan] = {}
    truths = {}
    for name, sources in seeds.items():
        first, *_ = models = [inputs.model(options, source) for source in sources]
        asked = {key: inputs.intervention(flags, first) for key, flags in changes}
        plans |= running.planned({name: models}, asked)
        terminal.remark(*[f"{name}:"] * (len(names) > 1))
        inputs.pairs(dataset, first)
        inputs.remark_on_unknown(first, dataset.texts)
        if not any(found := inputs.true_labels(dataset, first, options)):
            raise InputError(
                f"None of the file's labels is one of {name}'s. Match them with --label-map, "
                "or train a model on them."
            )
        known = as_classifier(first).labels
        truths[name] = np.array([known.index(each) if each else -1 for each in found])
    with terminal.runs() as progress:
        entries = running.predicted(plans, truths, dataset.texts, dataset.pairs, progress)
    return report.described(table(entries, groups), options.language)
