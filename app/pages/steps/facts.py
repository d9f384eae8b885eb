"""What a lesson can check on this page."""

from typing import Any

from .inspection import Inspection
from .stages import Stage


def of_stage(path: str, stage: Stage, inspection: Inspection) -> dict[str, Any]:
    """`inspection` has the request, the trace, and the map, layer and head that are shown."""
    shape = dict(zip(("rows", "columns"), inspection.shape(stage.values[-1]), strict=False))
    return {"path": path, "stage": stage.name} | shape
