"""The model that a visitor brings: choosing it, opening it, and saying what it is."""

from attn_core import InputError

from .. import hosting, store
from ..models import YOURS, Models
from ..nodes import Again, Node, Parts, el
from ..state import actions
from ..state.actions import Action
from ..state.desk import Desk
from ..state.request import Request
from ..store import Source
from ..strings import t
from . import experiments, fields, results
from .layout import aside, notice, progress, refusal, row, stack

_FIELDS = {"own": "name", "tokenizer": "tokenizer", "labels": "labels"}  # in the address, in words
_SWITCH = actions.START_OVER | actions.forget("pair", *_FIELDS)
_WITHOUT_BUNDLED_RESULTS = ("lessons", "hand", "train", "ask", "trace")  # pages
_SHOW = actions.reveal("opening")  # the header's menu is in reach from anywhere on a page
# On Ask, what a new prompt or another model outdates.
OF_AN_ANSWER = ("asked", "new", "pick", "masked", "method", "row", "column")
# The size of each download in MB, and what it is for.
SUGGESTED = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": (270, "chat"),
    "Qwen/Qwen2.5-0.5B-Instruct": (990, "chat.chinese"),
    "openai-community/gpt2": (550, "next_token"),
    "google-bert/bert-base-chinese": (410, "blanks"),
    "distilbert/distilbert-base-cased-distilled-squad": (260, "spans"),
    "dslim/bert-base-NER": (430, "names"),
}


def chooser(request: Request) -> Node | None:
    if (allowed := hosting.allowed_models()) == ():
        return None
    if allowed is None:
        inputs = [
            el(
                "label",
                t(f"yours.{word}"),
                el(
                    "input",
                    name=name,
                    value=request.get(name),
                    placeholder=t(f"yours.{word}.example"),
                ),
            )
            for name, word in _FIELDS.items()
        ]
    else:
        listed = [el("option", name, selected=name == request.get("own")) for name in allowed]
        inputs = [el("label", t("yours.listed"), el("select", listed, name="own"))]
    form = el(
        "form.stack",
        inputs,
        el("button.primary", t("yours.use")),
        request.get("own") and fields.button(t("yours.close"), _switch(request), "item"),
        action=_switch(request) | actions.command("retry") | _SHOW,
    )
    return fields.menu(
        "your-model", t("yours.open"), form, allowed is None and suggestions(request)
    )


def suggestions(request: Request, purpose: str = "") -> Node | None:
    """Those that this server allows. A click chooses one; downloading it takes another."""
    allowed = hosting.allowed_models()
    buttons = [
        el(
            "button.item",
            el("b", name),
            el("span", t("yours.size", megabytes=megabytes)),
            el("span", t(f"yours.for.{use}")),
            type="button",
            action=_switch(request) | actions.into("own", name) | actions.command("retry") | _SHOW,
        )
        for name, (megabytes, use) in SUGGESTED.items()
        if use.startswith(purpose) and (allowed is None or name in allowed)
    ]
    mirror = allowed is None and aside(t("yours.mirror"))
    return el("div.suggested", buttons, mirror) if buttons else None


def offer(name: str, label: str) -> Node | None:
    """A button that downloads and opens a published model, if this server allows it."""
    if (allowed := hosting.allowed_models()) is not None and name not in allowed:
        return None
    action = _SWITCH | actions.into("own", name) | actions.command("download") | _SHOW
    return fields.button(label, action, "plain", title=name)


def chosen(request: Request) -> Source | None:
    """Raises if this server does not offer it."""
    name, tokenizer, labels = (request.get(field).strip() for field in _FIELDS)
    if not name:
        return None
    names = tuple(each.strip() for each in labels.replace("，", ",").split(",")) if labels else None
    source, allowed = Source(name, tokenizer or None, names), hosting.allowed_models()
    if allowed is not None and source not in map(Source, allowed):
        raise InputError(
            "This server offers only the models that its operator listed.",
            "这台服务器只提供管理员列出的模型。",
        )
    return source.as_it_is_now()


def opening(request: Request, desk: Desk) -> Parts:
    """Opens the visitor's model, or says why not, and that the bundled ones go on meanwhile."""
    source = None
    try:
        if not (source := chosen(request)) or store.opened(source):
            return
        if refused := _refused(source, desk):  # do not try again on every keystroke
            raise refused.detached()
        if fetch := _under_way(source):
            yield "opening", _not_open(request, _downloading(source, fetch))
            yield "download", Again(500)
        elif store.is_here(source):
            yield "opening", stack(progress(t("loading")), key="opening")
            store.bring(source)
            yield "opening", stack()
        else:
            yield "opening", _not_open(request, _missing(request, source))
    except InputError as error:
        desk.refused = source, error.detached()
        yield "opening", _not_open(request, refusal(error))


def models_of(request: Request, desk: Desk) -> Models:
    """They lack the visitor's model only where `opening` has said so."""
    try:
        source = chosen(request)
    except InputError:
        source = None
    yours = store.opened(source) if source else None
    if source and yours is None and _can_be_opened(source, desk):
        # Since `opening`, others' models have pushed it out, or its folder has changed.
        yours = store.bring(source)
    neutral = request.flag("neutral", default=True)
    return Models(request, source, yours, desk.drafts, neutral)


def about(models: Models) -> Node | None:
    """What the model is, its limits, and the box that only it has."""
    if (model := models.yours) is None:
        return None
    heads = sum(size.layers * size.heads for size in model.maps.values())
    said = t(
        "yours.about",
        name=model.name,
        task=t(f"task.{model.task}"),
        tokens=model.max_tokens,
        megabytes=max(1, 4 * heads * model.max_tokens**2 / 1e6),
    )
    said += f" {t('yours.chats')}" * model.can_chat + f" {t('yours.asks')}" * model.needs_passage
    # These two pages have no menu of models, which would name the one that stands in.
    needs = {"translate": model.can_show_decoding, "steps": model.can_intervene}
    fits = needs.get(models.request.page, True)
    return stack(
        aside(said + (f" {t('yours.mask', token=model.mask_token)}" if model.mask_token else "")),
        not fits and notice(t("yours.unfit", name=model.name), "warning"),
        results.read_only(model),
        model.untrained_head and notice(t("yours.untrained_head"), "warning"),
        bool(model.without_attention) and aside(t("yours.hybrid")),
        (model.can_judge_pairs or bool(models.inputs(YOURS)))  # a link may give any model a pair
        and fields.text_box("pair", t("yours.passage" if model.needs_passage else "yours.pair")),
        key="yours",
    )


def _switch(request: Request) -> Action:
    """Layers, heads and masks meant another model. What was typed on Ask suits any."""
    if request.page != "ask":
        return _SWITCH
    return actions.forget("pair", *_FIELDS, *OF_AN_ANSWER, "layer", "head")


def _refused(source: Source, desk: Desk) -> InputError | None:
    refused = desk.refused
    return refused[1] if refused and refused[0] == source else None


def _under_way(source: Source) -> store.Fetch | None:
    return fetch if (fetch := store.fetches.get(source)) and not fetch.finished else None


def _can_be_opened(source: Source, desk: Desk) -> bool:
    return not _refused(source, desk) and not _under_way(source) and store.is_here(source)


def _not_open(request: Request, why: Node) -> Node:
    waits = request.get("experiment") in experiments.EXPERIMENTS
    stand_in = not waits and request.page not in _WITHOUT_BUNDLED_RESULTS
    said = t("yours.meanwhile", name=request.get("own").strip()[:200])
    return stack(why, stand_in and notice(said, "warning"), key="opening")


def _missing(request: Request, source: Source) -> Node:
    missing = notice(t("yours.missing", name=" + ".join(filter(None, source[:2]))))
    failed = (fetch := store.fetches.get(source)) and fetch.problem and refusal(fetch.problem)
    label = t("yours.again" if failed else "yours.download")
    action = actions.command("download") | experiments.showing(request.get("experiment"))
    return row(failed or missing, fields.button(label, action, "primary"))


def _downloading(source: Source, fetch: store.Fetch) -> Node:
    if not fetch.size:
        return progress(t("yours.connecting"), 0)
    said = t("yours.progress", name=source.name, done=fetch.done / 1e6, size=fetch.size / 1e6)
    return progress(said, fetch.done / fetch.size)
