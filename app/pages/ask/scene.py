"""The prompt, and the answer as it is written."""

from __future__ import annotations

from typing import TYPE_CHECKING

from attn_core import InputError
from attn_core.picture import Picture
from attn_core.text.chat import NEW_TOKENS, Prompt, chat_of

from ...controls import fields, maps, pictures, your_model
from ...controls.layout import caption, card, heading, line, notice, row, stack
from ...controls.nodes import Node, Parts, el
from ...controls.sentence_map import masked_sentences, sentence_map
from ...shared import turns
from ...state import actions
from ...state.models import Models
from ...state.request import MAX_LINKED, Request
from ...strings import t, worded
from .answer import words
from .regions import regions
from .sources import sources

if TYPE_CHECKING:
    from attn_core.models.base import Model

MOST_NEW_TOKENS = 10 * NEW_TOKENS
# What a new prompt or another model outdates.
OF_AN_ANSWER = ("asked", "new", "pick", "masked", "region", "method", "row", "column")
OTHER_MODEL = actions.forget(*OF_AN_ANSWER, "layer", "head")  # what was typed suits any model
# In either language, since SmolVLM knows only English. A long answer's probability would be tiny.
_ABOUT = "What is in this picture? Answer in one word."
_ASK = actions.put(dict.fromkeys(OF_AN_ANSWER) | {"asked": 1}) | actions.reveal("written")


def scene(request: Request, models: Models) -> Parts:
    if not (answering := models.yours(lambda model: model.can_answer)):
        unfit = next((each.model for each in models.opened.values()), None)
        yield "prompt", _boxes(request, None, _needs(request, unfit))
        return
    model = models[name := answering[0]]
    # A link that asks, and names no picture, is about its passage.
    default = pictures.NONE if request.flag("asked") else pictures.FIRST
    chosen = (
        pictures.chooser(request, models.session, default, optional=True) if model.can_see else None
    )
    about = request.get("picture", default) if model.can_see else None
    yield "prompt", _boxes(request, model, chosen.node if chosen else None, about)
    picture = chosen.value if chosen else None
    if picture and not request.flag("asked"):
        yield "answer", pictures.preview(picture)
    if not request.flag("asked") or (picture is None and about not in (None, pictures.NONE)):
        return
    prompt, target = _prompt(request, model, picture), request.get("answer").strip() or None
    most = request.number("new", 1, MOST_NEW_TOKENS, NEW_TOKENS)
    if not models.known_answer(name, prompt, target, most):
        cancel = fields.button(t("cancel"), actions.forget("asked"))
        reading = t("ask.reading", tokens=_length(model, prompt))
        yield "answer", card("written", row(el("label.progress", reading, el("progress")), cancel))
    with turns.writing(lambda text, tokens: turns.show("answer", _so_far(text, tokens))):
        answer = models.answer(name, prompt, target, most)

    shown = len(answer.ids) if target else min(most, len(answer.ids))
    can_go_on = shown < MOST_NEW_TOKENS and (shown < len(answer.ids) or not answer.is_whole)
    more = fields.button(t("ask.more"), actions.put({"new": shown + NEW_TOKENS}), "plain")
    picked = words(request, answer, shown)
    remarks = [notice(worded(each), "warning") for each in answer.trace.remarks if each.step < most]
    head = row(heading(t("ask.written")), can_go_on and more)
    yield "answer", card("written", head, picked, caption(t("ask.pick")), remarks)
    if answer.patches:
        yield from regions(request, models, name, answer, answer.patches, picked.value)
        return
    top, trace = yield from sources(request, models, name, answer, picked.value)
    layer_head = maps.layer_head_of(request, models, name, answer.map.name)
    drawn = sentence_map(request, trace, answer.map.name, layer_head.value, top)
    yield "map", stack(row(layer_head), masked_sentences(trace), drawn)


def _needs(request: Request, unfit: Model | None) -> Node:
    """How to get a model that answers. Of one that is named but not open, the page has spoken."""
    said = t("ask.unfit", name=unfit.name) if unfit else t("ask.needs_model")
    says = unfit is not None or not request.get("own").strip()
    offered = says and your_model.suggestions(OTHER_MODEL, "chat")
    return stack(line(t("ask.about")), says and notice(said), offered, key="needs")


def _boxes(
    request: Request, model: Model | None, above: Node | None, picture: str | None = None
) -> Node:
    """A passage can be pasted before there is a model to ask. A `picture` takes its place."""
    pinned = {"picture": picture} if picture else {}
    asking = _ASK | actions.put(_ASK["put"] | pinned)
    sees = picture not in (None, pictures.NONE)

    def box(name: str, default: str = "", lines: bool = False) -> Node:
        label = t("ask.question" if name == "about" else f"ask.{name}")
        stale = actions.put(dict.fromkeys(OF_AN_ANSWER) | pinned)
        field = fields.text_box(
            name,
            label,
            default,
            also=stale,
            style=name,
            lines=lines,
            on_enter=asking if model else None,
        )
        return el("div.titled", el("span", label), field, key=f"box-{name}")

    length = 0 if sees else len(request.get("passage"))
    return stack(
        heading(t("ask.title.picture" if sees else "ask.title"), _limit(model) if model else ""),
        above,
        not sees and box("passage", t("ask.passage.example"), lines=True),
        length >= MAX_LINKED and caption(t("ask.link", most=MAX_LINKED)),
        length == MAX_LINKED and notice(t("ask.link.cut", most=MAX_LINKED), "warning"),
        el(
            "div.row.asking",
            box("about", _ABOUT) if sees else box("question", t("ask.question.example")),
            fields.button(t("ask.ask"), asking, "primary", key="ask", disabled=not model),
        ),
        model and el("div.row.asking", model.can_chat and box("system"), box("answer")),
        key="prompt",
    )


def _limit(model: Model) -> str:
    tokens = getattr(model, "max_chat_tokens", 0) if model.can_chat else model.max_tokens
    return t("ask.limit", name=model.name, tokens=tokens)


def _prompt(request: Request, model: Model, picture: Picture | None) -> Prompt:
    parts = (request.get(name, t(f"ask.{name}.example")) for name in ("passage", "question"))
    text = "\n\n".join(filter(None, map(str.strip, parts)))
    text = request.get("about", _ABOUT).strip() if picture else text
    if not text:
        raise InputError("Type a question first.", "请先输入问题。")
    return chat_of(text, request.get("system"), picture) if model.can_chat else text


def _length(model: Model, prompt: Prompt) -> int:
    if (read := model.read(prompt)).axis.cut:
        raise InputError(
            f"{model.name} reads {model.max_tokens:,} tokens here, so the question would be cut "
            "off. Shorten the passage, or use a chat model.",
            f"{model.name} 在这里只读 {model.max_tokens:,} 个词元，问题会被截掉。"
            "请缩短文章，或改用对话模型。",
        )
    return len(read.ids)


def _so_far(text: str, tokens: int) -> Node:
    stop = fields.button(t("stop"), actions.put({"new": tokens}), key="stop")
    return card("written", row(heading(t("ask.written")), stop), el("div.output.typed", text))
