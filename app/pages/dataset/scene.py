"""The page's settings, and which of its views follows."""

from dataclasses import replace

from attn_core import InputError, masks
from attn_core.analysis.corpus import as_classifier
from attn_core.tables import account
from attn_core.tables.labels import are_two_sided
from attn_core.trace import main_map

from ...controls import fields, files, maps, mask_presets, results
from ...controls.layout import caption, refusal, row, stack
from ...controls.nodes import Again, Field, Parts, el
from ...shared.store import BILSTM, CLASSIFIER
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...strings import language, t
from . import class_words, flips, predictions, source, surveys
from .listing import Listing

VIEWS = ("predictions", "masks", "words")


def scene(request: Request, models: Models) -> Parts:
    upload = files.opened(request, models.session)
    yield "top", source.top(request, models.session, upload)
    if upload is None:
        return

    view = fields.segments(request, "view", t("view"), VIEWS, VIEWS[0], lambda v: t(f"dataset.{v}"))
    offered = [*models.yours(lambda model: model.can_classify), CLASSIFIER, BILSTM]
    resets = actions.forget("mask1", "mask2")
    chosen = fields.choice(request, "model", t("model"), offered, offered[0], models.title, resets)
    model, dataset = chosen.value, upload.dataset
    two_labels = dataset is not None and are_two_sided(filter(None, dataset.labels))
    models = replace(models, neutral=models.neutral and not two_labels)
    neutral = maps.neutral_switch(models, model, barred=two_labels)
    boxes = [_mask(request, models, model, n) for n in ((1, 2) if view.value == "masks" else (1,))]
    labels = as_classifier(models[model]).labels
    matching = dataset and source.Matching(request, dataset, labels)
    overrides = files.overrides(upload, labels=True)
    unsure = dataset is None or len(dataset.table.label_candidates) > 1
    reading = not unsure and fields.menu("reading", t("file.reading"), overrides)
    reads_pairs = models[model].can_judge_pairs
    settings = stack(
        row(view, chosen, boxes, neutral, el("div.row.end", reading, matching and matching.menu)),
        upload.problem and refusal(upload.problem),
        files.how_it_was_read(upload),
        dataset and list(map(caption, account.pairing(dataset, reads_pairs, language()))),
        unsure and overrides,
        matching and matching.account,
    )
    yield "settings", settings
    if not matching:
        return

    expressions = [box.value for box in boxes]
    found = surveys.advance(request, upload, models, model, expressions)
    listing = Listing(request, models, model, upload, expressions)
    masked = [run.trace() for run in listing.runs(0) if "mask" in run.options]
    warned = [(results.future(each), results.blind(models[model], each)) for each in masked]
    yield "status", stack(surveys.status(request, upload, found, models[model].max_tokens), warned)
    if surveys.running(request, found):
        yield "survey", Again(0)
    elif all(survey.done for survey in found):
        if view.value == "predictions":
            yield from predictions.parts(listing, found[0], matching.truths)
        elif view.value == "masks":
            yield from flips.parts(listing, found, matching.truths)
        else:
            yield "words", class_words.cards(found[0])


def _mask(request: Request, models: Models, model: str, number: int) -> Field[str]:
    """One of the presets, or any expression that is typed in."""
    map_names, name = models[model].maps, f"mask{number}"
    menu = "ruled encoder" if "encoder" in map_names else main_map(map_names)
    second = "own & hide(0)" if menu == "pooling" else "own & causal"
    default = "own" if number == 1 else second
    expression = request.get(name).strip() or default
    try:
        mask = masks.parse(expression)
    except InputError:
        mask = None  # the survey refuses it, once the controls are shown
    presets = menu != "pooling" and mask_presets.chooser(name, mask, (), menu)
    box = fields.text_box(name, t(f"dataset.{name}"), default, style="code.medium")
    return Field(expression, fields.labelled(t(f"dataset.{name}"), presets, box))
