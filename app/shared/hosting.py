"""Which models visitors may open. On a shared server, a path or an id is not theirs to choose."""

import ipaddress
from collections.abc import Sequence
from urllib.parse import urlsplit

_allowed: tuple[str, ...] | None = None
_host = "127.0.0.1"


def configure(host: str, listed: Sequence[str], shared: bool = False) -> None:
    """A list of models marks a server as shared even on loopback, as it is behind a proxy."""
    global _allowed, _host
    _host = host
    _allowed = tuple(listed) if shared or listed or not _is_loopback(host) else None


def allowed_models() -> tuple[str, ...] | None:
    """Besides the bundled ones. None means any."""
    return _allowed


def is_our_page(host: str, origin: str | None) -> bool:
    """Any site's script may call us, but the browser says whose it is.

    A private server answers only under its own names. Else a web page could reach it under that
    page's name, and open folders.
    """
    try:
        named = urlsplit(f"//{host}").hostname in ("localhost", "127.0.0.1", "::1", _host)
        return (named or _allowed is not None) and (
            origin is None or urlsplit(origin).netloc == host
        )
    except ValueError:
        return False


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
