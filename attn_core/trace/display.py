"""How a trace shows itself in a notebook.

Drawings are made from traces, so a trace cannot import them. The package's root plugs them in.
"""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayed:
    html_of: ClassVar[Callable[[Any], str]]

    def _repr_html_(self) -> str:
        return Displayed.html_of(self)

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return {"text/html": self._repr_html_()}
