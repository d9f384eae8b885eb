"""The model that a visitor brings: choosing it, opening it, and saying what it is."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from attn_core import InputError
from attn_core.assets import SMOLVLM, VIT

from ..shared import hosting, store
from ..shared.store import Source
from ..state import actions
from ..state.actions import Action
from ..state.models import Models, Opened
from ..state.request import OWN_MODELS, OWN_VALUES, SHARED, Request
from ..state.session import Session
from ..strings import language, t
from . import experiments, fields, results
from .layout import caption, fold, notice, progress, refusal, row, stack
from .nodes import Again, Node, Part, el

if TYPE_CHECKING:
    from attn_core.models.base import Model

_FIRST, _SECOND = OWN_MODELS
_SHOW = actions.reveal("opening")  # the header's menu is in reach from anywhere on a page
# The size of each download in MB, and what it is for.
SUGGESTED = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": (270, "chat"),
    "Qwen/Qwen2.5-0.5B-Instruct": (990, "chat.chinese"),
    SMOLVLM: (520, "chat.pictures"),
    VIT: (350, "pictures"),
    "openai-community/gpt2": (550, "next_token"),
    "google-bert/bert-base-chinese": (410, "blanks"),
    "distilbert/distilbert-base-cased-distilled-squad": (260, "spans"),
    "dslim/bert-base-NER": (430, "names"),
}


def chooser(request: Request, outdated: Action) -> Node | None:
    if (allowed := hosting.allowed_models()) == ():
        return None
    first, second = (_inputs(request, name, allowed) for name in OWN_MODELS)
    opened = any(map(request.get, OWN_MODELS))
    form = el(
        "form.stack",
        first,
        fold("second", t("yours.second"), second, opened=bool(request.get(_SECOND))),
        el("button.primary", t("yours.use")),
        opened and fields.button(t("yours.close"), _switching(outdated), "item"),
        action=_switching(outdated) | actions.command("retry") | _SHOW,
    )
    return fields.menu(
        "your-model", t("yours.open"), form, allowed is None and suggestions(outdated)
    )


def _inputs(request: Request, model: str, allowed: Sequence[str] | None) -> list[Node]:
    if allowed is not None:
        listed = [el("option", name, selected=name == request.get(model)) for name in allowed]
        none = model == _SECOND and el("option", t("yours.none"), value="")
        return [el("label", t("yours.listed"), el("select", none, listed, name=model))]
    boxes = []
    for name, word in zip(OWN_MODELS[model], ("name", "tokenizer", "labels"), strict=True):
        example = t("yours.second.example" if name == _SECOND else f"yours.{word}.example")
        box = el("input", name=name, value=request.get(name), placeholder=example)
        boxes.append(el("label", t("yours.other" if name == _SECOND else f"yours.{word}"), box))
    return boxes


def suggestions(outdated: Action, purpose: str = "") -> Node | None:
    """Those that this server allows. A click chooses one; downloading it takes another."""
    allowed = hosting.allowed_models()
    buttons = [
        el(
            "button.item",
            el("b", name),
            el("span", t("yours.size", megabytes=megabytes)),
            el("span", t(f"yours.for.{use}")),
            type="button",
            action=_switching(outdated)
            | actions.into(_FIRST, name)
            | actions.command("retry")
            | _SHOW,
        )
        for name, (megabytes, use) in SUGGESTED.items()
        if use.startswith(purpose) and (allowed is None or name in allowed)
    ]
    mirror = allowed is None and caption(t("yours.mirror"))
    return el("div.suggested", buttons, mirror) if buttons else None


def offer(
    name: str, label: str, outdated: Action = actions.START_OVER, style: str = "plain"
) -> Node | None:
    """A button that downloads and opens a published model, if this server allows it."""
    if (allowed := hosting.allowed_models()) is not None and name not in allowed:
        return None
    action = _switching(outdated) | actions.into(_FIRST, name) | actions.command("download") | _SHOW
    return fields.button(label, action, style, title=name)


def download_button(name: str, outdated: Action) -> Node | None:
    """For one of those that are suggested."""
    size = t("yours.size", megabytes=SUGGESTED[name][0])
    label = t(
        "yours.use_named" if store.is_here(Source(name)) else "yours.download_named",
        name=name,
        size=size,
    )
    return offer(name, label, outdated, "primary")


def chosen(request: Request, name: str) -> Source | None:
    """Where the visitor's model of this name comes from. Raises if this server forbids it."""
    given, tokenizer, labels = (request.get(value).strip() for value in OWN_MODELS[name])
    if not given:
        return None
    names = tuple(each.strip() for each in labels.replace("，", ",").split(",")) if labels else None
    source, allowed = Source(given, tokenizer or None, names), hosting.allowed_models()
    if allowed is not None and source not in map(Source, allowed):
        raise InputError(
            "This server offers only the models that its operator listed.",
            "这台服务器只提供管理员列出的模型。",
        )
    return source.as_it_is_now()


def download(request: Request) -> None:
    for name in OWN_MODELS:
        with suppress(InputError):  # the page says that it is not allowed
            if source := chosen(request, name):
                store.fetch(source)


def opening(
    request: Request, session: Session, uses_bundled: bool
) -> Generator[tuple[str, Part], None, dict[str, Opened]]:
    """Opens the visitor's models, or says why not, and that the page goes on without them."""
    opened, said, absent = {}, list[Any](), []
    stand_in = uses_bundled and request.get("experiment") not in experiments.EXPERIMENTS
    for name in OWN_MODELS:
        source = None
        try:
            if not (source := chosen(request, name)):
                continue
            if model := store.opened(source):
                opened[name] = Opened(source, model)
                continue
            refused, error = session.refused.get(name, (None, None))
            if error and refused == source:  # do not try again on every keystroke
                raise error.detached()
            if (fetch := store.fetches.get(source)) and not fetch.finished:
                said.append(_downloading(source, fetch))
                yield "download", Again(500)
            elif store.is_here(source):
                yield "opening", stack(said, progress(t("loading")), key="opening")
                opened[name] = Opened(source, store.bring(source))
                yield "opening", stack(said)
                continue
            else:
                said.append(_missing(request, source))
        except InputError as error:
            session.refused[name] = source, error.detached()
            said.append(refusal(error))
        absent.append(request.get(name).strip()[:200])
    if absent:
        meanwhile = "yours.without" if opened else "yours.meanwhile"
        notices = stand_in and [notice(t(meanwhile, name=each), "warning") for each in absent]
        yield "opening", stack(said, notices, key="opening")
    return opened


def about(models: Models, fits: Callable[[Model], bool]) -> Iterator[Node]:
    """What each model is and its limits, and the box for a second text."""
    second_text = None
    unfit = "yours.unfit.other" if models.yours(fits) else "yours.unfit"
    for name, (_, model) in models.opened.items():
        if not model.can_read_text:
            link = fields.link(t("yours.to_pictures"), "pictures", {}, _shared(models.request))
            said = t("yours.of_pictures", name=model.name)
            yield el("div.prose.notice.warning", said, " ", link, key=f"yours-{name}")
            continue
        heads = sum(size.layers * size.heads for size in model.maps.values())
        said = t(
            "yours.about",
            name=model.name,
            task=t(f"task.{model.task}"),
            tokens=model.max_tokens,
            megabytes=max(1, 4 * heads * model.max_tokens**2 / 1e6),
        )
        said += (
            f" {t('yours.sees')}" * model.can_see
            + f" {t('yours.chats')}" * model.can_chat
            + f" {t('yours.asks')}" * model.needs_passage
        )
        said += f" {t('yours.mask', token=model.mask_token)}" if model.mask_token else ""
        said += f" {t('yours.turns')}" * model.can_turn
        if size := model.cache_size:
            said += f" {t('yours.groups', group=size.group, **size._asdict())}" * (size.group > 1)
            said += f" {t('yours.cache', count=size.bytes(1))}"
        if rule := model.trained_under.changes(language()):
            said += f" {t('yours.trained_under', rule=' · '.join(rule))}"
            said += f" {t('yours.own_mask')}" * bool(model.trained_under.masks)
        if model.can_judge_pairs or models.inputs(name):  # a link may give any model a pair
            second_text = t("yours.passage" if model.needs_passage else "yours.pair")
        yield stack(
            caption(said),
            not fits(model) and notice(t(unfit, name=model.name), "warning"),
            cautions(model),
            bool(model.without_attention) and caption(t("yours.hybrid")),
            key="yours" if name == _FIRST else f"yours-{name}",
        )
    if second_text:
        yield fields.text_box("pair", second_text)


def cautions(model: Model) -> list[Any]:
    untrained = model.untrained_head and notice(t("yours.untrained_head"), "warning")
    return [results.read_only(model), untrained]


def _shared(request: Request) -> dict[str, str]:
    return {name: value for name, value in request.values.items() if name in SHARED}


def _switching(outdated: Action) -> Action:
    """`outdated` drops the page's values that meant another model, such as layers and masks."""
    return outdated | actions.put(dict.fromkeys(["pair", *OWN_VALUES]) | outdated.get("put", {}))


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
