"""From a request to all that is shown: the page's scene, and the parts that every page has."""

from functools import partial

from attn_core import InputError

from ..controls import fields, files, terms, your_model
from ..controls.layout import notice, refusal, row, stack
from ..controls.nodes import Again, Parts
from ..controls.sentence import EXAMPLES, is_blank, sentence_box, text_of
from ..state.models import Models
from ..state.request import MAX_VALUE, Request
from ..state.session import Session
from ..strings import LANGUAGES, STRINGS, in_language, t
from .lessons import strip
from .navigation import PAGES

# By page and language: the texts that a page starts with. An action puts them into the address.
STARTING = {
    page.name: {
        code: {name: STRINGS.say(key, code) for name, key in page.starts_with.items()}
        | ({"text": EXAMPLES[code][0]} if page.has_sentence else {})
        for code in LANGUAGES
    }
    for page in PAGES.values()
}


def show(request: Request, session: Session) -> Parts:
    slots, scene = PAGES[request.page].slots, partial(parts_of, session=session)
    with in_language(request.language):
        for name, part in strip.beside(request, scene(request), scene):
            if not isinstance(part, slots.get(name, Again)):
                kind = type(part).__name__
                raise LookupError(
                    f"{request.page} has no slot for the {kind} {name!r} in its layout."
                )
            yield name, part


def parts_of(request: Request, session: Session) -> Parts:
    """Without a lesson's strip."""
    try:
        yield from _page(request, session)
    except InputError as error:
        yield "problem", refusal(error)


def _page(request: Request, session: Session) -> Parts:
    page = PAGES[request.page]
    languages = fields.segments(
        request, "lang", "Language / 语言", list(LANGUAGES), request.language, LANGUAGES.__getitem__
    )
    explained = page.terms and terms.menu(page.terms.split())
    chooser = your_model.chooser(request, page.on_other_model)
    yield "header", row(fields.undo_and_redo(), explained, chooser, languages)
    if page.has_sentence:
        yield "sentence", sentence_box()
    if any(len(value) > MAX_VALUE for value in request.values.values()):
        raise InputError(
            f"The page takes up to {MAX_VALUE:,} characters in a box. Open longer texts as a file.",
            f"每个输入框最多 {MAX_VALUE:,} 个字符。更长的文本请作为文件打开。",
        )
    opened = yield from your_model.opening(request, session, page.uses_bundled)
    upload = files.opened(request, session)
    texts = upload if upload and upload.texts else None
    models = Models(request, session, opened, request.flag("neutral", default=True), texts)
    if page.has_sentence:
        yield "file", row(files.menu(request, session, upload))
        about = your_model.about(models, page.fits)
        yield "under-sentence", stack(files.stepper(request, upload), about)
    if page.has_sentence and is_blank(text_of(request)):
        yield "problem", notice(t("sentence.prompt"))
    else:
        yield from page.scene(request, models)
