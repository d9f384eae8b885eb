"""From the flags that commands share to a dataset, a model, the options of a run, and files."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..analysis import corpus
from ..assets import SMOLVLM, VIT
from ..drawings.paper import check_width
from ..errors import InputError, listed, quoted
from ..intervention.options import OPTIONS
from ..picture import Picture
from ..saving import check_writable
from ..tables import account
from ..tables.charsets import decode, encoding_of
from ..tables.delimited import SEPARATORS
from ..tables.formats import Choices, read_bytes
from ..tables.grid import Unsure
from ..tables.labels import label_key, match_labels, polarity
from ..tables.table import Dataset, read_dataset
from ..text.chat import NEW_TOKENS, Prompt, chat_of, is_chat
from ..text.tokens import Axis
from ..trace import main_map
from . import picture_files
from .arguments import change_flags
from .terminal import remark

if TYPE_CHECKING:
    from ..intervention import Intervention
    from ..models.base import Model


BASELINE = "own"  # what the unchanged model is called among the changes
_MOST_INPUT = 2**20  # bytes; far more than any model reads
_WITH_PICTURES = ("explain", "panels", "importance", "effects", "batch", "model")


def subject(options: Namespace, model: Model) -> Prompt | Picture:
    """TEXT, as that model reads it."""
    if model.can_read_text:
        return prompt(options, model)
    why = f"is for a model that chats, and {model.name} reads only the picture that TEXT names"
    refuse(options, ("picture", "chat", "system"), why)
    return picture_files.opened(options.text)


def prompt(options: Namespace, model: Model) -> Prompt:
    picture, system = options.picture, getattr(options, "system", None)
    if picture is None:
        remark_on_picture(options.text, model)
    elif not model.can_see:
        raise InputError(f"{model.name} reads no pictures. Use --model {SMOLVLM}.")
    elif picture == options.text == "-":
        raise InputError("Standard input can hold TEXT or --picture, not both. Name one of them.")
    else:
        picture = picture_files.opened(picture)
    chats = getattr(options, "chat", False) or system is not None or picture
    return chat_of(_text(options), system, picture) if chats else _text(options)


def new_tokens(options: Namespace, subject: Prompt | Picture, model: Model) -> int | None:
    """A chat is answered, unless --max-new-tokens says otherwise."""
    if is_chat(subject) and model.can_chat and options.max_new_tokens is None:
        return min(NEW_TOKENS, model.max_tokens)
    return options.max_new_tokens


def remark_on_picture(text: str, model: Model) -> None:
    if model.can_read_text and picture_files.is_picture(text):
        cure = "give it as --picture, and a question as TEXT"
        remark(
            f"{model.name} reads the name {quoted(text)} as a text. To look at that picture, "
            f"{cure if model.can_see else f'use --model {VIT}'}."
        )


def refuse(options: Namespace, names: Sequence[str], why: str) -> None:
    """Those flags would do nothing."""
    for name in names:
        if (value := getattr(options, name, None)) is not False and value not in (None, []):
            raise InputError(f"--{name.replace('_', '-')} {why}. Leave it out.")


def _text(options: Namespace) -> str:
    if options.text != "-" or options.command == "importance":  # which has always read it as text
        return options.text
    content = sys.stdin.buffer.read(_MOST_INPUT + 1)
    if len(content) > _MOST_INPUT:
        raise InputError("The input is larger than 1 MB. For a file of texts, use attn-lab batch.")
    try:
        return decode(content, encoding_of(content)).strip()
    except Unsure as error:  # no flag names the encoding of a pipe
        raise InputError("The input's encoding is unclear. Send it as UTF-8.") from error


def check_outputs(
    paths: Sequence[Path], suffixes: Sequence[str], width_cm: float | None = None
) -> None:
    """Before the work, so that none is wasted."""
    check_width(width_cm, "--width-cm")
    for path in paths:
        if path.suffix.lower() not in suffixes:
            raise InputError(f"--out {quoted(path.name)} must end in one of {', '.join(suffixes)}.")
        check_writable(path)


def save(figure: Any, paths: Sequence[Path], options: Namespace) -> None:
    from .. import plot  # most commands draw nothing

    for path in paths:
        plot.save(figure, path, width_cm=options.width_cm, language=options.language)
        remark(f"Saved {path}")


def compared(options: Namespace) -> tuple[list[str], list[tuple[str, Namespace]]]:
    """The models, and each change's name and flags. The first is no change at all."""
    changes = [(BASELINE, change_flags([])), *(options.changes or [])]
    names = options.model or ["transformer-classifier"]
    for given in (names, [name for name, _ in changes]):
        if twice := next((name for name in given if given.count(name) > 1), None):
            own = " The unchanged model always comes first." * (twice == BASELINE)
            raise InputError(f"{quoted(twice)} is given twice. Keep one.{own}")
    return names, changes


def remark_on_reading(source: Axis) -> None:
    if source.cut:
        read = source.characters_read
        remark(f"The text is too long: only its first {read:,} characters were read.")
    if source.mostly_unknown:
        remark(
            "Most tokens of the text are unknown to the model, so its result means little: "
            "is it a model for this language?"
        )


def remark_on_unknown(model: Model, texts: Sequence[str]) -> None:
    remark(*account.unknown(*corpus.mostly_unknown(model, texts), len(texts)))


def remark_on_words(model: Model, texts: Sequence[str], change: Intervention) -> None:
    if lacking := corpus.without_words(model, texts, change):
        remark(f"Texts with none of the words that were named: {lacking:,} of {len(texts):,}.")


def pairs(found: Dataset, model: Model) -> list[str] | None:
    """Each text's second sentence, if the model reads one. Says whether it does."""
    remark(*account.pairing(found, model.can_judge_pairs))
    return found.pairs if model.can_judge_pairs else None


def dataset(options: Namespace, labelled: bool = False) -> Dataset:
    """Says on standard error how the file was read."""
    has_pictures, has_texts = picture_files.pictures_and_texts(options.file)
    cure = f"To classify pictures, use attn-lab batch with --model {VIT}."
    if has_pictures and not has_texts:
        raise InputError(f"This needs texts, and {options.file} holds only pictures. {cure}")
    if has_pictures:
        remark(f"The folder is read for its texts, not for its pictures. {cure}")
    choices = Choices(
        options.encoding,
        SEPARATORS.get(options.separator, options.separator),
        options.sheet,
        options.header,
        options.text_column,
        options.label_column,
        options.pair_column,
    )
    try:
        found = read_dataset(read_bytes(options.file), options.file.name, choices)
    except Unsure as error:
        flag = "text-column" if error.choice == "text" else error.choice
        raise InputError(f"{error} Use --{flag}.") from error
    if labelled:
        check_labels(found)
    remark(*account.reading(found))
    return found


def check_labels(found: Dataset) -> None:
    table = found.table
    if len(table.label_candidates) > 1:
        raise InputError(
            f"The labels could be in {listed(table.label_candidates)}. "
            "Choose one with --label-column."
        )
    if not any(found.labels):
        raise InputError(
            f"Found no labels in the file's columns, {listed(table.columns)}. "
            "Add a column called label, or choose one with --label-column."
        )


def true_labels(found: Dataset, model: Model, options: Namespace) -> list[str | None]:
    """Each row's label as the model calls it. Says how they were matched."""
    known = corpus.as_classifier(model).labels
    ours, told = set(filter(None, found.labels)), set(options.label_map)
    if len({label_key(label) for label, _ in told}) < len(told):
        raise InputError("--label-map matches one of your labels twice. Keep one of the two.")
    matched = match_labels(ours, known, dict(told), found.labels_in_doubt)
    remark(*account.matching(found, matched))
    if None in matched.values():
        remark(f"The model's labels are {listed(known)}. --label-map matches by hand.")
    if model.offers_neutral and any(
        polarity(o) == 0 for o, theirs in matched.items() if not theirs
    ):
        remark("Add --neutral to give the model its third class, as the app does.")
    return [matched[label] if label else None for label in found.labels]


def model(options: Namespace, name: str | Path | None = None) -> Model:
    """By default, that of --model."""
    from ..models.catalogue import load  # imports torch, so files are checked first

    asked = ("neutral", "max_tokens", "tokenizer", "labels")
    found = load(name or options.model, **{each: getattr(options, each) for each in asked})
    if not found.can_read_text and options.command not in _WITH_PICTURES:
        raise InputError(
            f"{found.name} reads only pictures, and {options.command} needs a model that reads "
            f"text. For this model, use one of: {', '.join(_WITH_PICTURES)}."
        )
    return found


def intervention(options: Namespace, model: Model) -> dict[str, Any]:
    """As keywords of `run`."""
    main = main_map(model.maps)
    return {keyword: option.from_flags(options, main) for keyword, option in OPTIONS.items()}
