"""The page's settings, and which of its views follows."""

from dataclasses import replace

from attn_core.analysis.corpus import as_classifier
from attn_core.tables import account
from attn_core.tables.labels import are_two_sided
from attn_core.trace import main_map

from ...controls import fields, files, maps, results
from ...controls.layout import caption, refusal, row, stack
from ...controls.nodes import Again, Field, Parts, el
from ...shared.store import BILSTM, CLASSIFIER
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...strings import language, t
from . import changes, class_words, comparison, predictions, source, surveys
from .changes import Change
from .comparison import NONE
from .listing import Listing, Variant

VIEWS = ("predictions", "masks", "words")  # released links call the comparison "masks"
_CLOSE_ROW = actions.forget("flips")


def scene(request: Request, models: Models) -> Parts:
    upload = files.opened(request, models.session)
    yield "top", source.top(request, models.session, upload)
    if upload is None:
        return

    view = fields.segments(request, "view", t("view"), VIEWS, VIEWS[0], lambda v: t(f"dataset.{v}"))
    compares, dataset = view.value == "masks", upload.dataset
    two_labels = dataset is not None and are_two_sided(filter(None, dataset.labels))
    models = replace(models, neutral=models.neutral and not two_labels)
    chosen = _models(request, models, compares)
    model = chosen.value[0]
    neutral = [maps.neutral_switch(models, each, barred=two_labels) for each in chosen.value]
    changed = _changes(request, models, chosen.value, compares)
    groups = comparison.split_by(request, upload)
    labels = {name: as_classifier(models[name]).labels for name in chosen.value}
    differ = len(set(labels.values())) > 1
    matchings = {
        name: source.Matching(request, dataset, known, models.title(name) * differ)
        for name, known in labels.items()
        if dataset
    }
    matching = matchings.get(model)
    overrides = files.overrides(upload, labels=True)
    unsure = dataset is None or len(dataset.table.label_candidates) > 1
    reading = not unsure and fields.menu("reading", t("file.reading"), overrides)
    reads_pairs = any(models[each].can_judge_pairs for each in chosen.value)
    menus = el("div.row.end", reading, matching and matching.menu)
    switch = next(filter(None, neutral), None)
    settings = stack(
        row(view, chosen, groups if compares else changed, switch, menus),
        compares and changed,
        upload.problem and refusal(upload.problem),
        files.how_it_was_read(upload),
        dataset and list(map(caption, account.pairing(dataset, reads_pairs, language()))),
        unsure and overrides,
        list({labels[name]: each.account for name, each in matchings.items()}.values()),
    )
    yield "settings", settings
    if not matching:
        return

    variants = _variants(models, chosen.value, changed.value)
    listing = Listing(request, models, upload, variants, several_models=len(chosen.value) > 1)
    found = surveys.advance(listing, words=not compares)
    masked = [(run, run.trace()) for run in listing.runs(0) if "mask" in run.options]
    warned = [(results.future(it), results.blind(models[run.model], it)) for run, it in masked]
    yield "status", stack(surveys.status(request, upload, found, models[model].max_tokens), warned)
    if surveys.running(request, found):
        yield "survey", Again(0)
    elif all(survey.done for survey in found):
        if view.value == "predictions":
            yield from predictions.parts(listing, found[0], matching.truths)
        elif compares:
            truths = {name: each.truths for name, each in matchings.items()}
            yield from comparison.parts(listing, found, truths, groups.value)
        else:
            yield "words", class_words.cards(found[0])


def _models(request: Request, models: Models, compares: bool) -> Field[list[str]]:
    """A comparison may have a second one. Of a visitor's two, it begins with both."""
    yours = models.yours(lambda model: model.can_classify)
    offered = [*yours, CLASSIFIER, BILSTM]
    resets = actions.forget(*changes.names_of(*range(1, changes.MOST + 1)), "flips")
    first = fields.choice(request, "model", t("model"), offered, offered[0], models.title, resets)
    if not compares:
        return Field([first.value], first.node)
    others = [name for name in offered if name != first.value]
    names = {NONE: t("dataset.model2.none")}
    names |= {name: t("dataset.model2.and", model=models.title(name)) for name in others}
    default = others[0] if {first.value, others[0]} <= set(yours) else NONE
    second = fields.choice(
        request, "model2", t("dataset.model2"), list(names), default, names.__getitem__, _CLOSE_ROW
    )
    return Field([first.value, *{second.value} - {NONE}], row(first, second))


def _changes(
    request: Request, models: Models, chosen: list[str], compares: bool
) -> Field[list[Change]]:
    # A mask that suits a pooling map suits the others too, but not the other way round.
    model = next((each for each in chosen if list(models[each].maps) == ["pooling"]), chosen[0])
    if not compares:
        only = Change(request, models, model, 1)
        return Field([only], only.controls(t("dataset.mask")))
    count = request.number("changes", 1, changes.MOST, 2)
    made = [Change(request, models, model, number) for number in range(1, count + 1)]
    labels = [t("dataset.baseline"), *(t("dataset.change", number=n) for n in range(1, count))]
    add, remove = (actions.move("changes", range(1, changes.MOST + 1), count, by) for by in (1, -1))
    buttons = row(
        fields.button(t("dataset.change.add"), add, "plain", disabled=count == changes.MOST),
        fields.button(t("dataset.change.remove"), remove, "plain", disabled=count == 1),
        key="count",
    )
    shared = len(chosen) > 1 and list(models[model].maps) == ["pooling"]
    why = shared and caption(t("dataset.pooling_only", model=models.title(model)))
    return Field(made, stack(list(map(Change.controls, made, labels)), why, buttons, key="changes"))


def _variants(models: Models, chosen: list[str], made: list[Change]) -> list[Variant]:
    titles = [each.title for each in made]
    titles = [f"{it} ({at + 1})" if it in titles[:at] else it for at, it in enumerate(titles)]
    return [
        Variant(model, change, title, change.options(main_map(models[model].maps)))
        for model in chosen
        for change, title in zip(made, titles, strict=True)
    ]
