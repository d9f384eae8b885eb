"""Classify the file a slice of time at once. The browser asks for each next slice."""

import time
from collections.abc import Sequence

from attn_core.analysis.corpus import Survey
from attn_core.tables import account

from ...controls import fields
from ...controls.layout import caption, notice, progress, row
from ...controls.nodes import Node
from ...shared import turns
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...state.upload import Upload
from ...strings import language, t

SLICE_SECONDS = 0.5


def advance(
    request: Request, upload: Upload, models: Models, model: str, masks: Sequence[str]
) -> list[Survey]:
    """A survey for each mask."""
    loaded, found = models.ready(model, long=True), []
    with turns.holding(upload.surveying):
        for mask in masks:
            intervention = loaded.intervention(mask=None if mask == "own" else mask)
            key = models.identity(model), mask
            if key not in upload.surveys:
                pairs = upload.pairs_for(loaded)
                upload.surveys[key] = Survey(loaded, upload.texts, intervention, pairs)
            found.append(upload.surveys[key])
        deadline = time.monotonic() + SLICE_SECONDS
        while running(request, found) and time.monotonic() < deadline:
            min(found, key=lambda survey: survey.done).advance()
    return found


def running(request: Request, found: Sequence[Survey]) -> bool:
    return not request.flag("paused") and not all(survey.finished for survey in found)


def status(request: Request, upload: Upload, found: Sequence[Survey], max_tokens: int) -> Node:
    done, count = min(survey.done for survey in found), len(upload.texts)
    if running(request, found):
        bar = progress(t("dataset.progress", done=done, count=count), done / count)
        return row(bar, fields.button(t("cancel"), actions.put({"paused": 1})))
    if done < count:
        warning = notice(t("dataset.cancelled", done=done, count=count), "warning")
        return row(warning, fields.button(t("dataset.resume"), actions.forget("paused")))
    cut, unknown = found[0].cut, account.unknown(*found[0].mostly_unknown, count, language())
    return row(
        [notice(each, "warning") for each in unknown],
        cut and caption(t("dataset.cut", count=cut, tokens=max_tokens)),
    )
