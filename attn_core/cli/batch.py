"""attn-lab batch"""

from __future__ import annotations

import os
import stat
import sys
from argparse import Namespace
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..analysis import corpus
from ..errors import InputError, quoted
from ..saving import check_writable, replacing
from ..tables import columns, spreadsheets
from ..tables.table import Dataset
from . import batch_pictures, inputs, picture_files, terminal

if TYPE_CHECKING:
    from ..models.base import Model

Result = tuple[list[Any], bool]  # a text's cells, and whether it was cut


def run(options: Namespace) -> None:
    if out := options.out:
        if out.suffix.lower() not in spreadsheets.SUFFIXES:
            raise InputError(f"--out {quoted(out.name)} must end in .csv or .xlsx.")
        check_writable(out)
    workbook = bool(out) and out.suffix.lower() == ".xlsx"
    on_screen = not out and sys.stdout.isatty()
    # Only the model tells whether a folder's pictures are meant. A file of texts is checked first.
    may_be_pictures = options.file.is_dir() or picture_files.is_picture(options.file)
    model = inputs.model(options) if may_be_pictures else None
    if model and not model.can_read_text:
        header, rows = batch_pictures.table(model, options, on_screen)
    else:
        header, rows = _of_texts(model, options, workbook, on_screen)
    with closing(rows):  # which ends the bar's line, so that an error gets one of its own
        if on_screen:
            for line in spreadsheets.csv_lines(header, rows):
                terminal.show(line.removesuffix("\r\n"))
        elif out is None:
            spreadsheets.write_csv(sys.stdout.buffer, header, rows, mark=_goes_to_a_file())
        else:
            with replacing(out) as file:
                if workbook:
                    spreadsheets.write_xlsx(file, header, rows, via=Path(file.name).parent)
                else:
                    spreadsheets.write_csv(file, header, rows)
            terminal.remark(f"Saved {out}")


def _of_texts(
    model: Model | None, options: Namespace, workbook: bool, on_screen: bool
) -> tuple[list[str], Generator[list[Any], None, None]]:
    dataset = inputs.dataset(options)
    kept = [columns.chosen(dataset.table.columns, name) for name in options.keep]
    if workbook and not all(map(spreadsheets.fits_a_sheet, (dataset.texts, dataset.pairs or []))):
        raise InputError("A text is longer than an Excel cell holds. Use a .csv for --out.")
    model = model or inputs.model(options)
    if not model.can_read_text:
        raise InputError(
            f"{model.name} reads pictures, and {options.file} holds texts. Give a folder of "
            "pictures, or use a model of text."
        )
    predict = _classified if model.can_classify else _written
    pairs = inputs.pairs(dataset, model)
    inputs.remark_on_unknown(model, dataset.texts)
    names, results = predict(model, dataset, pairs, options)
    header = ["text", *["pair"] * bool(pairs), *names]
    for name in (dataset.table.columns[index] for index in kept):
        header.append(f"file_{name}" if name in header else name)
    read = [dataset.texts, *filter(None, [pairs])]
    return header, _rows(read, results, list(map(dataset.cells, kept)), on_screen)


def _rows(
    read: list[list[str]], results: Iterator[Result], kept: list[list[str]], on_screen: bool
) -> Generator[list[Any], None, None]:
    """The columns that the model read, its results, and the kept columns."""
    too_long = 0
    # A bar would be drawn between rows that go to the same screen.
    with terminal.progress(len(read[0]), unit=" texts", smoothing=0, disable=on_screen) as bar:
        for at, (cells, cut) in enumerate(results):
            yield [*(each[at] for each in read), *cells, *(each[at] for each in kept)]
            too_long += cut
            bar.update()
    if too_long:
        terminal.remark(f"Texts too long for the model, of which it read the start: {too_long:,}.")


def _classified(
    model: Model, dataset: Dataset, pairs: list[str] | None, options: Namespace
) -> tuple[list[str], Iterator[Result]]:
    model.check(direction=options.direction, max_new_tokens=options.max_new_tokens)
    labels = corpus.as_classifier(model).labels
    intervention = model.intervention(**inputs.intervention(options, model))
    corpus.check_fit(model, dataset.texts, intervention)
    inputs.remark_on_words(model, dataset.texts, intervention)
    truths = inputs.true_labels(dataset, model, options) if dataset.label_column else None

    def results() -> Iterator[Result]:
        batches = corpus.verdicts(model, dataset.texts, intervention, pairs=pairs)
        for verdict in corpus.in_order(batches):
            shares = [round(share, 4) for share in verdict.outputs.tolist()]
            best = int(verdict.outputs.argmax())
            cells: list[Any] = [labels[best], shares[best], verdict.top_words]
            if truths:
                truth = truths[verdict.index]
                cells += [truth or dataset.labels[verdict.index], truth and truth == labels[best]]
            yield [*cells, *shares], verdict.cut

    names = ["prediction", "probability", "top_words", *(["label", "correct"] if truths else [])]
    return [*names, *(f"p_{label}" for label in labels)], results()


def _written(
    model: Model, dataset: Dataset, pairs: list[str] | None, options: Namespace
) -> tuple[list[str], Iterator[Result]]:
    """Any other model, a text at a time: its output, its next token or its score."""
    asked = {"direction": options.direction, "max_new_tokens": options.max_new_tokens}
    asked |= inputs.intervention(options, model)
    if not model.can_predict:
        raise InputError(f"{model.name} predicts nothing. Use a model with a trained output layer.")
    # A wrong option is refused before any row is written.
    model.run("a", pair="a" if pairs else None, **asked)

    def results() -> Iterator[Result]:
        for at, text in enumerate(dataset.texts):
            trace = model.run(text, pair=(pairs and pairs[at].strip()) or None, **asked)
            found = trace.prediction
            yield [found.text or found.label or found.score], trace.source.cut

    return ["prediction"], results()


def _goes_to_a_file() -> bool:
    """Excel may open it, and needs the byte order mark. A pipe's reader would trip on it."""
    with suppress(OSError):
        found = os.fstat(sys.stdout.fileno())
        return stat.S_ISREG(found.st_mode) and found.st_size == 0
    return False
