"""What a visitor can ask for besides another address. A link can do none of it."""

from collections.abc import Mapping, Sequence

from attn_core.picture import is_picture_name

from ..controls import files, pictures, your_model
from ..state import actions
from ..state.actions import Action
from ..state.request import WITH_A_PICTURE, Request
from ..state.session import Session
from ..state.upload import is_trace
from .navigation import PAGES


def carry_out(command: Sequence[str], request: Request, session: Session) -> Action:
    """Returns the change of address that follows from it. One that fits nothing does nothing."""
    match command:
        case ["retry"]:
            session.refused = {}
        case ["download"]:
            your_model.download(request)
        # The file that the address names already keeps its settings, as after a restart.
        case ["open", reference] if is_trace(reference):
            if reference != request.get("trace"):
                return actions.go("trace") | actions.START_OVER | actions.put({"trace": reference})
        case ["open", reference] if request.page in WITH_A_PICTURE:  # whatever its name
            return {} if reference == request.get("picture") else pictures.choosing(reference)
        case ["open", reference] if is_picture_name(reference):
            return actions.go("pictures") | pictures.choosing(reference)
        case ["open", reference] if request.page == "trace":
            return actions.go("dataset") | actions.put(files.CLOSE["put"] | {"file": reference})
        case ["open", reference] if reference != request.get("file") or request.flag("example"):
            return _reading(request, session, files.CLOSE["put"] | {"file": reference})
        case ["open", _] if not request.get("file_sentence"):
            return _reading(request, session, {})
        case ["remove", reference]:
            session.remove(reference)
            if reference == request.get("trace"):  # blank, or the page would show the newest other
                return actions.START_OVER | actions.put({"trace": ""})
            if reference == request.get("picture"):
                return pictures.choosing(None)
            return files.CLOSE if reference == request.get("file") else {}
        case ["reread", name, picked] if upload := files.opened(request, session):
            return _reading(request, session, files.overruled(upload, name, picked))
        case ["sentence", number] if number.isdecimal() and len(number) < 10:
            return files.to_sentence(files.opened(request, session), int(number))
    return {}


def _reading(request: Request, session: Session, values: Mapping[str, object]) -> Action:
    """Another file, or another way to read it. A page about a sentence goes to its first."""
    changed = actions.put(values)
    if PAGES[request.page].has_sentence:
        upload = files.opened(request.with_values(changed["put"]), session)
        changed["put"] |= files.to_sentence(upload, 1)["put"]
    return changed
