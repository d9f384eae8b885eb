"""Classify the file a slice of time at once. The browser asks for each next slice."""

import json
import time
from collections.abc import Sequence

from attn_core import InputError
from attn_core.analysis.corpus import Survey
from attn_core.drawings.wording import run_in_words
from attn_core.intervention import Intervention
from attn_core.tables import account

from ...controls import fields
from ...controls.layout import caption, notice, progress, row
from ...controls.nodes import Node
from ...shared import turns
from ...state import actions
from ...state.request import Request
from ...state.upload import Upload
from ...strings import language, t
from .listing import Listing, Variant

SLICE_SECONDS = 0.5


def advance(listing: Listing, words: bool) -> list[Survey]:
    """A survey for each variant. With `words`, it also finds what draws attention."""
    request, upload, models, found = listing.request, listing.upload, listing.models, []
    with turns.holding(upload.surveying):
        for variant in listing.variants:
            loaded = models.ready(variant.model, long=True)
            key = models.identity(variant.model), json.dumps(variant.options, sort_keys=True)
            if key not in upload.surveys or words > upload.surveys[key].has_words:
                change, pairs = _intervention(listing, variant), upload.pairs_for(loaded)
                upload.surveys[key] = Survey(loaded, upload.texts, change, pairs, words)
            found.append(upload.surveys[key])
        deadline = time.monotonic() + SLICE_SECONDS
        while running(request, found) and time.monotonic() < deadline:
            min(found, key=lambda survey: survey.done).advance()
    return found


def _intervention(listing: Listing, variant: Variant) -> Intervention:
    try:
        return listing.models[variant.model].intervention(**variant.options)
    except InputError as error:
        if not listing.several_models:
            raise
        name = listing.name_of(variant)
        raise InputError(f"{name}: {error}", f"{name}：{error.zh}") from None


def run_of(survey: Survey) -> str:
    """For a saved figure."""
    return run_in_words(*survey.model_and_changes(language()), language())


def running(request: Request, found: Sequence[Survey]) -> bool:
    return not request.flag("paused") and not all(survey.finished for survey in found)


def status(request: Request, upload: Upload, found: Sequence[Survey], max_tokens: int) -> Node:
    done, count = min(survey.done for survey in found), len(upload.texts)
    if running(request, found):
        bar = progress(t("dataset.progress", done=done, count=count), done / count)
        return row(bar, fields.button(t("cancel"), actions.put({"paused": 1})))
    if done < count:
        said = t("dataset.cancelled", done=done, count=count) if done else t("dataset.not_begun")
        warning = notice(said, "warning")
        return row(warning, fields.button(t("dataset.resume"), actions.forget("paused")))
    cut, unknown = found[0].cut, account.unknown(*found[0].mostly_unknown, count, language())
    lacking = int(found[0].lacks_words.sum())  # a comparison has a column for them
    return row(
        [notice(each, "warning") for each in unknown],
        len(found) == 1 and lacking and caption(t("dataset.without_words", count=lacking)),
        cut and caption(t("dataset.cut", count=cut, tokens=max_tokens)),
    )
