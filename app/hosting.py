"""Which models visitors may open. On a shared server, a path or an id is not theirs to choose."""

import ipaddress
from collections.abc import Sequence

_allowed: tuple[str, ...] | None = None


def configure(host: str, listed: Sequence[str], shared: bool = False) -> None:
    """A list of models marks a server as shared even on loopback, as it is behind a proxy."""
    global _allowed
    _allowed = tuple(listed) if shared or listed or not _is_loopback(host) else None


def allowed_models() -> tuple[str, ...] | None:
    """Besides the bundled ones. None means any."""
    return _allowed


def is_private() -> bool:
    return _allowed is None


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
