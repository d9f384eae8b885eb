"""What a training keeps beside its model's folder until the model is saved."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..models.bundled.classifier import Classifier
from ..models.bundled.folder import CARD, save_model
from ..saving import writing

_CHECKPOINT = "checkpoint-{}.pt"
_SPARE = 2**14  # bytes, for the card and what the config gains


class Unfinished:
    """Each `identity` has its own checkpoint, so that a mistyped flag costs no earlier work."""

    def __init__(self, out: Path, identity: str) -> None:
        real = out.resolve() if out.is_symlink() else out  # on the model's own disk
        self.out, self.folder = out, real.with_name(f"{real.name[:60]}.unfinished")
        self.checkpoint = self.folder / _CHECKPOINT.format(identity)

    def checkpoints(self) -> list[Path]:
        return list(self.folder.glob(_CHECKPOINT.format("*")))

    @contextmanager
    def reserving_space(self, model: Classifier) -> Iterator[None]:
        """Saves the untrained model, which is as large as the trained one.

        That shows at once whether it can be done, and keeps the space from being taken.
        """
        space = self.folder / "room-for-the-model"
        try:
            with writing(self.out):
                self._remove_halves()
                shutil.rmtree(space, ignore_errors=True)
                save_model(model, space)
                (space / CARD).write_bytes(b" " * _SPARE)
            yield
        finally:
            shutil.rmtree(space, ignore_errors=True)
            with suppress(OSError):
                self.folder.rmdir()  # only if it is empty

    def remove(self) -> None:
        with suppress(OSError):  # the model is saved, and nothing here is worth an error
            for path in self.checkpoints():
                path.unlink()
            self.folder.rmdir()

    def _remove_halves(self) -> None:
        """Of a run that was killed while it wrote."""
        for path in self.folder.glob(f".{_CHECKPOINT.format('*')}.*.part"):
            path.unlink(missing_ok=True)
