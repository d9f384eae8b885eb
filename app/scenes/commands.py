"""What a visitor can ask for besides another address. A link can do none of it."""

from collections.abc import Sequence
from contextlib import suppress

from attn_core import InputError

from .. import store
from ..controls import files, your_model
from ..state.actions import Action
from ..state.desk import Desk
from ..state.request import Request
from .dataset import source


def carry_out(command: Sequence[str], request: Request, desk: Desk) -> Action:
    """Returns the change of address that follows from it. One that fits nothing does nothing."""
    upload = source.current(request, desk) if request.page == "dataset" else None
    match command:
        case ["retry"]:
            desk.refused = None
        case ["download"]:
            with suppress(InputError):  # the page says that it is not allowed
                if model := your_model.chosen(request):
                    store.fetch(model)
        case ["sentence", "previous" | "next" as way]:
            return desk.go_to(desk.sentence + (1 if way == "next" else -1))
        case ["sentence", number] if number.isdecimal() and len(number) < 10:
            return desk.go_to(int(number))
        case ["reread-sentences", name, picked] if desk.stepped:
            return desk.step_through(files.overruled(desk.stepped, name, picked))
        case ["close-sentences"]:
            desk.stepped, desk.sentences, desk.problem = None, [], None
        case ["dismiss"]:
            desk.problem = None
        case ["reread-dataset", name, picked] if upload:
            again = files.overruled(upload, name, picked)
            setattr(desk, "example" if upload is desk.example else "dataset", again)
            return source.other_file(example=request.flag("example"))
        case ["cancel" | "resume" as wish] if upload:
            upload.cancelled = wish == "cancel"
        case ["close-dataset"]:
            desk.dataset = desk.example = None
    return {}
