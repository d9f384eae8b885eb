"""The model that a visitor brings: choosing it, opening it, and saying what it is."""

from attn_core import InputError

from .. import hosting, store
from ..models import Models
from ..nodes import Again, Node, Parts, el
from ..state import actions
from ..state.desk import Desk
from ..state.request import Request
from ..store import Source
from ..strings import t
from . import fields
from .layout import aside, notice, progress, refusal, row, stack

_FIELDS = {"own": "name", "tokenizer": "tokenizer", "labels": "labels"}  # in the address, in words
# Layers, heads and masks meant another model.
_SWITCH = actions.START_OVER | actions.forget("pair", *_FIELDS)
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
        request.get("own") and fields.button(t("yours.close"), _SWITCH, "item"),
        action=_SWITCH | actions.command("retry"),
    )
    return fields.menu("your-model", t("yours.open"), form, allowed is None and suggestions())


def suggestions(purpose: str = "") -> Node | None:
    """Those that this server allows. A click chooses one; downloading it takes another."""
    allowed = hosting.allowed_models()
    buttons = [
        el(
            "button.item",
            el("b", name),
            el("span", t("yours.size", megabytes=megabytes)),
            el("span", t(f"yours.for.{use}")),
            type="button",
            action=_SWITCH | actions.into("own", name) | actions.command("retry"),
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
    action = _SWITCH | actions.into("own", name) | actions.command("download")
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
    """Opens the visitor's model, or says why not. Until it is open, the bundled ones go on."""
    source = None
    try:
        if not (source := chosen(request)) or store.opened(source):
            return
        if desk.refused and desk.refused[0] == source:  # do not try again on every keystroke
            raise desk.refused[1].detached()
        if (fetch := store.fetches.get(source)) and not fetch.finished:
            yield "opening", _downloading(fetch)
            yield "download", Again(500)
        elif store.is_here(source):
            yield "opening", progress(t("loading"))
            store.bring(source)
            yield "opening", stack()
        else:
            missing = notice(t("yours.missing", name=" + ".join(filter(None, source[:2]))))
            failed = fetch and fetch.problem and refusal(fetch.problem)
            label = t("yours.again" if failed else "yours.download")
            button = fields.button(label, actions.command("download"), "primary")
            yield "opening", row(failed or missing, button)
    except InputError as error:
        desk.refused = source, error.detached()
        yield "opening", refusal(error)


def models_of(request: Request, desk: Desk) -> Models:
    try:
        source = chosen(request)
    except InputError:
        source = None
    yours = store.opened(source) if source else None
    neutral = request.flag("neutral", default=True)
    return Models(request, source, yours, desk.drafts, neutral, desk.open_file)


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
    return stack(
        aside(said + (f" {t('yours.mask', token=model.mask_token)}" if model.mask_token else "")),
        not model.can_intervene and notice(t("yours.read_only"), "warning"),
        model.untrained_head and notice(t("yours.untrained_head"), "warning"),
        bool(model.without_attention) and aside(t("yours.hybrid")),
        model.can_judge_pairs
        and fields.text_box("pair", t("yours.passage" if model.needs_passage else "yours.pair")),
        key="yours",
    )


def _downloading(fetch: store.Fetch) -> Node:
    if not fetch.size:
        return progress(t("yours.connecting"), 0)
    said = t("yours.progress", done=fetch.done / 1e6, size=fetch.size / 1e6)
    return progress(said, fetch.done / fetch.size)
