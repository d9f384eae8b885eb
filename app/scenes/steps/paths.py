"""What Step by step can follow: one map of one model, with the stages around it."""

from typing import NamedTuple

from ...models import YOURS, Models
from ...store import BILSTM, CLASSIFIER, TRANSLATOR
from ...strings import t
from .stages import BILSTM_STAGES, Stage
from .transformer import Transformer


class Path(NamedTuple):
    model: str
    map_name: str

    def stages(self, models: Models) -> list[Stage]:
        if self.model == BILSTM:
            return list(BILSTM_STAGES)
        model = models[self.model]
        network = Transformer(self.map_name, model.block(self.map_name), self.model == YOURS)
        return list(network.stages(pools="pooling" in model.maps))


PATHS = {
    "encoder": Path(CLASSIFIER, "encoder"),
    "source": Path(TRANSLATOR, "encoder"),
    "decoder": Path(TRANSLATOR, "decoder"),
    "cross": Path(TRANSLATOR, "cross"),
    "bilstm": Path(BILSTM, "pooling"),
}


def offered(models: Models) -> dict[str, Path]:
    if (yours := models.yours) is None or not yours.can_intervene:
        return PATHS
    names = [name for name in yours.maps if yours.output_projection(name, 0) is not None]
    return {f"{YOURS}-{name}": Path(YOURS, name) for name in names} | PATHS


def title(name: str) -> str:
    if name in PATHS:
        return t(f"path.{name}")
    return t("path.yours", map=t(f"map.{name.removeprefix(f'{YOURS}-')}"))
