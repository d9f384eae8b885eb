"""Each page's scene, and the parts that all pages have."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from attn_core import InputError

from ..controls import fields, files, terms, your_model
from ..controls.layout import notice, refusal, row, stack
from ..controls.sentence import EXAMPLES, is_blank, sentence_box, text_of
from ..models import Models
from ..nodes import Parts
from ..state.desk import Desk
from ..state.request import MAX_VALUE, Request
from ..strings import LANGUAGES, STRINGS, speaking, t
from . import overview, trace
from .ask import scene as ask
from .classify import scene as classify
from .compare import scene as compare
from .course import contents, strip
from .dataset import scene as dataset
from .hand import scene as hand
from .heads import scene as heads
from .steps import scene as steps
from .train import scene as train
from .translate import scene as translate

# The names are the pages' URLs.
OF_A_SENTENCE: dict[str, Callable[[Request, Models], Parts]] = {
    "overview": overview.scene,
    "compare": compare.scene,
    "steps": steps.scene,
    "classify": classify.scene,
    "translate": translate.scene,
    "heads": heads.scene,
}
WITHOUT_A_SENTENCE: dict[str, Callable[[Request, Models, Desk], Parts]] = {
    "lessons": contents.scene,
    "hand": hand.scene,
    "train": train.scene,
    "ask": ask.scene,
    "dataset": dataset.scene,
    "trace": trace.scene,
}
PAGES = (*OF_A_SENTENCE, *WITHOUT_A_SENTENCE)
# By page and language: the texts that a page starts with. An action puts them into the address.
STARTING = {
    page: {code: {"text": EXAMPLES[code][0]} for code in LANGUAGES} for page in OF_A_SENTENCE
}
STARTING["ask"] = {
    code: {name: STRINGS[f"ask.{name}.example"][index] for name in ("passage", "question")}
    for index, code in enumerate(LANGUAGES)
}


def show(request: Request, desk: Desk) -> Parts:
    with speaking(request.language):
        scene = partial(_page_or_refusal, desk=desk)
        yield from strip.beside(request, scene(request), scene)


def _page_or_refusal(request: Request, desk: Desk) -> Parts:
    try:
        yield from _page(request, desk)
    except InputError as error:
        yield "problem", refusal(error)


def _page(request: Request, desk: Desk) -> Parts:
    languages = fields.segments(
        request, "lang", "Language / 语言", list(LANGUAGES), request.language, LANGUAGES.__getitem__
    )
    yield (
        "header",
        row(
            fields.undo_and_redo(), terms.menu(request.page), your_model.chooser(request), languages
        ),
    )
    if request.page in OF_A_SENTENCE:
        yield "sentence", sentence_box()
    if any(len(value) > MAX_VALUE for value in request.values.values()):
        raise InputError(
            f"The page takes up to {MAX_VALUE:,} characters in a box. Open longer texts as a file.",
            f"每个输入框最多 {MAX_VALUE:,} 个字符。更长的文本请作为文件打开。",
        )
    yield from your_model.opening(request, desk)
    upload = files.opened(request, desk)
    texts = upload if upload and upload.texts else None
    models = replace(your_model.models_of(request, desk), file=texts)
    if request.page in WITHOUT_A_SENTENCE:
        yield from WITHOUT_A_SENTENCE[request.page](request, models, desk)
        return

    yield "file", row(files.menu(request, desk, upload))
    yield "under-sentence", stack(files.stepper(request, upload), your_model.about(models))
    if is_blank(text_of(request)):
        yield "problem", notice(t("sentence.prompt"))
    else:
        yield from OF_A_SENTENCE[request.page](request, models)
