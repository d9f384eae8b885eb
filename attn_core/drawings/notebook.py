"""How a trace shows itself in a notebook."""

import json
from dataclasses import replace
from typing import Any

from ..trace import Trace, main_map
from ..trace.slices import map_slice
from .heatmap import heatmap
from .markup import summary
from .standalone import standalone


def bundle(trace: Trace) -> dict[str, Any]:
    """The main map's last layer, under the prediction. Plotly's viewer is preferred where it is."""
    name = main_map(trace.maps)
    drawn = heatmap(map_slice(trace, name, len(trace[name].weights) - 1))
    drawn = replace(
        drawn, title=str(trace.prediction), subtitle=f"{drawn.title} · {drawn.subtitle}"
    )
    figure = json.loads(standalone(drawn).plotly().to_json())
    return {"application/vnd.plotly.v1+json": figure, "text/html": summary(trace)}
