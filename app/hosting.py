"""Which models visitors may open. On a shared server, a path or an id is not theirs to choose."""

import ipaddress
from collections.abc import Sequence

_allowed: tuple[str, ...] | None = None


def configure(host: str, listed: Sequence[str]) -> None:
    global _allowed
    _allowed = None if is_private(host, listed) else tuple(listed)


def allowed_models() -> tuple[str, ...] | None:
    """Besides the bundled ones. None means any."""
    return _allowed


def is_private(host: str, listed: Sequence[str]) -> bool:
    """A list of models marks a server as shared even on loopback, as it is behind a proxy."""
    try:
        return not listed and (host == "localhost" or ipaddress.ip_address(host).is_loopback)
    except ValueError:
        return False
