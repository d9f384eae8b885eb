"""What Step by step can follow: one map of one model, with the stages around it."""

from typing import NamedTuple

from ...shared.store import BILSTM, CLASSIFIER, DECODER, TRANSLATOR
from ...state.models import Models, is_yours
from ...strings import t
from .decoder import RotaryDecoder
from .stages import BILSTM_STAGES, Stage
from .transformer import Transformer


class Path(NamedTuple):
    model: str
    map_name: str

    def stages(self, models: Models, layer: int = 0) -> list[Stage]:
        if self.model == BILSTM:
            return list(BILSTM_STAGES)
        model = models[self.model]
        kind, size = RotaryDecoder if self.model == DECODER else Transformer, model.cache_size
        network = kind(
            self.map_name,
            model.block(self.map_name),
            is_yours(self.model),
            turns=model.rotary(self.map_name, layer) is not None,
            key_heads=size.key_heads if size and size.group > 1 else 0,
        )
        return list(network.stages(pools="pooling" in model.maps))


PATHS = {
    "encoder": Path(CLASSIFIER, "encoder"),
    "source": Path(TRANSLATOR, "encoder"),
    "decoder": Path(TRANSLATOR, "decoder"),
    "cross": Path(TRANSLATOR, "cross"),
    "bilstm": Path(BILSTM, "pooling"),
    "rotary": Path(DECODER, "decoder"),
}


def offered(models: Models) -> dict[str, Path]:
    return {
        f"{model}-{name}": Path(model, name)
        for model in models.yours(lambda model: model.can_intervene)
        for name in models[model].maps
        if models[model].output_projection(name, 0) is not None
    } | PATHS


def title(models: Models, name: str) -> str:
    if name in PATHS:
        return t(f"path.{name}")
    model, _, map_name = name.partition("-")
    said = "path.named" if len(models.yours()) > 1 else "path.yours"
    return t(said, model=models.title(model), map=t(f"map.{map_name}"))
